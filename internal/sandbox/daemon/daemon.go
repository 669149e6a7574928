// Package daemon starts sandboxes for others to run specs on, and keeps one up between commands.
package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/owned"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

const stopTimeout = 30 * time.Second

// stateFile is a file in .sandbox. The server holds "lock" for as long as it lives, which makes "pid" safe to signal.
func stateFile(name string) string { return filepath.Join(checkout.Root(), ".sandbox", name) }

// stateNames are all the files that a sandbox has there. The folder may hold the user's too.
var stateNames = []string{"env", "description", "pid", "failure", "lock"}

// printNoneIsUp adds why the last sandbox ended, if it failed.
func printNoneIsUp() {
	stdout.Println("No sandbox is up.")
	if owned.Has(stateFile(""), "failure") {
		failure, _ := os.ReadFile(stateFile("failure"))
		stdout.Print(string(failure))
	}
}

// describe reads what the server has written of itself.
func describe() (description sandbox.Description, err error) {
	text, err := os.ReadFile(stateFile("description"))
	if err != nil || json.Unmarshal(text, &description) != nil {
		return description, errors.New("a sandbox is still starting here, or another release started it; wait, or run sandbox down")
	}
	return description, nil
}

// Status prints what the sandbox runs, and is red if none is up.
func Status() error {
	if !isUp() {
		printNoneIsUp()
		return run.ErrRed
	}
	description, err := describe()
	if err != nil {
		return err
	}
	stdout.Printf("The sandbox is up (isolation: %s); %s\n", cmp.Or(description.Isolation, settings.NoIsolation), description.Components)
	for _, name := range slices.Sorted(maps.Keys(description.Settings)) {
		stdout.Printf("%s: %s\n", name, description.Settings[name])
	}
	for _, warning := range description.Warnings() {
		stdout.Println("WARNING:", warning)
	}
	stdout.Printf("To use it: . %s\n", shell.Quote(stateFile("env")))
	return nil
}

func isUp() bool {
	lock := flock.New(stateFile("lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryLock()
	if err != nil || free {
		return false
	}
	// The lock may be another program's. Ours is listed from the start, and described once the sandbox is up.
	description, _ := describe()
	return owned.Has(stateFile(""), "lock") || description.Dir != ""
}

// Up starts a process that runs Serve. It relays that server's output until the server closes it, which it does once it is up.
func Up(ctx context.Context, s settings.Settings, noOperator bool) error {
	if err := target.SandboxOptions(s, nil).Check(); err != nil {
		return run.BadInput(err)
	}
	if isUp() {
		description, err := describe()
		if err != nil {
			return err
		} else if err := target.CheckSandbox(description.Settings, StartedWith(s, noOperator)); err != nil {
			return run.BadInput(err)
		}
		return Status()
	}
	if err := owned.Claim(stateFile(""), stateNames...); err != nil {
		return run.BadInput(err)
	}
	self, err := os.Executable()
	if err := errors.Join(err, os.RemoveAll(stateFile("env")), os.RemoveAll(stateFile("description"))); err != nil {
		return err
	}
	server := exec.Command(self, "sandbox", "serve", fmt.Sprint("--no-operator=", noOperator))
	server.Env = append(os.Environ(), "E2E_WORKDIR="+checkout.Root())
	for _, setting := range settings.All {
		server.Env = append(server.Env, setting.Variable+"="+s.Variables()[setting.Variable])
	}
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, stdinErr := server.StdinPipe()
	output, stdoutErr := server.StdoutPipe()
	server.Stderr = server.Stdout
	if err := errors.Join(stdinErr, stdoutErr, server.Start()); err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = lifeline.Close() })
	_, _ = io.Copy(stdout.Writer, output)
	if _, err := os.Stat(stateFile("env")); err != nil {
		return errors.New("the sandbox is not up")
	}
	return Status()
}

// Serve keeps a sandbox up until the context ends.
func Serve(ctx context.Context, s settings.Settings, noOperator bool) error {
	signal.Ignore(syscall.SIGPIPE) // "up" may go first
	lock := flock.New(stateFile("lock"))
	if err := owned.Claim(stateFile(""), stateNames...); err != nil {
		return err
	}
	if held, err := lock.TryLock(); !held {
		return errors.Join(errors.New("another sandbox is starting here"), err)
	}
	defer lock.Close()
	if err := textfile.Write(stateFile("pid"), []byte(strconv.Itoa(os.Getpid()))); err != nil {
		return err
	}

	starting, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(supervisor.Lifeline(), cancel) // a start ends with the command that asked for it
	start := Start
	if noOperator {
		start = startBare
	}
	running, err := start(starting, s, os.Stdout, func(o *sandbox.Options) { o.NoOperator = o.NoOperator || noOperator })
	if err != nil {
		return err
	}
	defer running.Stop()
	defer os.Remove(stateFile("env"))
	description := sandbox.Description{Components: running.Components, Dir: running.Dir, Isolation: running.Isolation, Settings: StartedWith(s, noOperator)}
	description.Settings["E2E_ISOLATION"] = string(running.Isolation)
	if err := errors.Join(textfile.WriteJSON(stateFile("description"), description), writeEnv(starting, running, noOperator)); err != nil {
		return err
	}
	_, _ = os.Stdout.Close(), os.Stderr.Close()

	select {
	case <-ctx.Done():
		return nil
	case <-running.Done():
		return textfile.Write(stateFile("failure"), fmt.Appendln(nil, running.Failure()))
	}
}

func writeEnv(ctx context.Context, running *sandbox.Sandbox, noOperator bool) error {
	cache, err := tools.Open(os.Stdout)
	if err != nil {
		return err
	}
	kubectl, err := cache.Install(ctx, "kubectl")
	if err != nil {
		return err
	}
	external := "1"
	if noOperator {
		external = "0"
	}
	return textfile.WritePrivate(stateFile("env"), fmt.Appendf(nil,
		"export KUBECONFIG=%s\nexport GATEWAY_URL=%s\nexport OPERATOR_MANAGED_EXTERNALLY=%s\nexport PATH=%s:\"$PATH\"\n",
		shell.Quote(running.Kubeconfig), running.GatewayURL, external, shell.Quote(kubectl.BinDir())))
}

// Down stops it, if it is up.
func Down(ctx context.Context) error {
	if isUp() {
		text, err := os.ReadFile(stateFile("pid"))
		pid, _ := strconv.Atoi(string(text))
		if pid <= 1 {
			return errors.Join(fmt.Errorf("%s names no process", stateFile("pid")), err)
		}
		if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, stopTimeout)
		defer cancel()
		lock := flock.New(stateFile("lock"))
		defer lock.Close()
		if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
			return fmt.Errorf("process %d has not stopped; kill it, and the sandbox ends with it", pid)
		}
		for _, name := range stateNames {
			_ = os.Remove(stateFile(name)) // not all were made
		}
		stdout.Println("The sandbox is down. In a shell that sourced its env: unset KUBECONFIG GATEWAY_URL OPERATOR_MANAGED_EXTERNALLY")
	} else {
		printNoneIsUp()
	}
	owned.Clear(stateFile(""))
	return nil
}
