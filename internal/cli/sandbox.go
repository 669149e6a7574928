package cli

import (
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
	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
	"github.com/kaos-acceptance/kaos-acceptance/support/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

const stopTimeout = 30 * time.Second

// stateFile is a file in .sandbox. The server holds "lock" for as long as it lives, which makes "pid" safe to signal.
func stateFile(name string) string { return filepath.Join(checkout.Root(), ".sandbox", name) }

func sandboxCommand() *cobra.Command {
	var noOperator bool
	cmd := &cobra.Command{Use: "sandbox", Short: "Start, stop or look at a sandbox that stays up", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return badInput(errors.New("sandbox needs one of up, down and status"))
	}}
	add := func(use, short string, run func(context.Context) error) {
		cmd.AddCommand(&cobra.Command{
			Use: use, Short: short, Hidden: short == "", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd.Context()) },
		})
	}
	add("up", "Start it, and write .sandbox/env", func(ctx context.Context) error { return sandboxUp(ctx, noOperator) })
	add("serve", "", func(ctx context.Context) error { return sandboxServe(ctx, noOperator) }) // what "up" leaves running
	add("down", "Stop it", sandboxDown)
	add("status", "Say whether it is up, and what it runs", func(context.Context) error { return sandboxStatus() })
	cmd.PersistentFlags().BoolVar(&noOperator, "no-operator", false, "start it with no KAOS on it, to try an installation")
	return cmd
}

// describeSandbox reads what the server has written of itself.
func describeSandbox() (description sandbox.Description, err error) {
	text, err := os.ReadFile(stateFile("description"))
	if err != nil || json.Unmarshal(text, &description) != nil {
		return description, errors.New("a sandbox is still starting here, or another release started it; wait, or run sandbox down")
	}
	return description, nil
}

func sandboxStatus() error {
	if !sandboxRunning() {
		failure, _ := os.ReadFile(stateFile("failure"))
		fmt.Printf("No sandbox is up.\n%s", failure)
		return errRed
	}
	description, err := describeSandbox()
	if err != nil {
		return err
	}
	fmt.Printf("The sandbox is up; %s\n", description.Components)
	for _, name := range slices.Sorted(maps.Keys(description.Settings)) {
		fmt.Printf("%s: %s\n", name, description.Settings[name])
	}
	for _, warning := range description.Warnings() {
		fmt.Println("WARNING:", warning)
	}
	fmt.Printf("To use it: . %s\n", shell.Quote(stateFile("env")))
	return nil
}

// startedWith adds the settings that only this command obeys to those of the sandbox itself.
func startedWith(s settings.Settings, noOperator bool) map[string]string {
	given := target.SandboxOptions(s, nil).Fingerprints()
	for name, source := range map[string]string{"E2E_CHART": s.Chart, "HELM_VALUES_FILE": s.HelmValues} {
		if source != "" {
			given[name] = redact.Text(source) + " (" + tools.Digest(source) + ")"
		}
	}
	if noOperator {
		given["--no-operator"] = "set"
	}
	return given
}

func sandboxRunning() bool {
	lock := flock.New(stateFile("lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryLock()
	return err == nil && !free
}

// sandboxUp relays the server's output until the server closes it, which it does once it is up.
func sandboxUp(ctx context.Context, noOperator bool) error {
	s, err := loadSettings()
	if err := errors.Join(err, target.SandboxOptions(s, nil).Check()); err != nil {
		return badInput(err)
	}
	if sandboxRunning() {
		description, err := describeSandbox()
		if err != nil {
			return err
		} else if err := target.CheckSandbox(description.Settings, startedWith(s, noOperator)); err != nil {
			return badInput(err)
		}
		return sandboxStatus()
	}
	self, err := os.Executable()
	if err := errors.Join(err, os.RemoveAll(stateFile("env")), os.RemoveAll(stateFile("description"))); err != nil {
		return err
	}
	server := exec.Command(self, "sandbox", "serve", fmt.Sprint("--no-operator=", noOperator))
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, stdinErr := server.StdinPipe()
	output, stdoutErr := server.StdoutPipe()
	server.Stderr = server.Stdout
	if err := errors.Join(stdinErr, stdoutErr, server.Start()); err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = lifeline.Close() })
	_, _ = io.Copy(os.Stdout, output)
	if _, err := os.Stat(stateFile("env")); err != nil {
		return errors.New("the sandbox is not up")
	}
	return sandboxStatus()
}

func sandboxServe(ctx context.Context, noOperator bool) error {
	signal.Ignore(syscall.SIGPIPE) // "up" may go first
	lock := flock.New(stateFile("lock"))
	if err := os.MkdirAll(stateFile(""), 0o755); err != nil {
		return err
	}
	if held, err := lock.TryLock(); !held {
		return errors.Join(errors.New("another sandbox is starting here"), err)
	}
	defer lock.Close()
	if err := report.WriteFile(stateFile("pid"), []byte(strconv.Itoa(os.Getpid()))); err != nil {
		return err
	}

	starting, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() { // a start ends with the command that asked for it
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	running, err := startSandbox(starting, noOperator)
	if err != nil {
		return err
	}
	defer running.Stop()
	defer os.Remove(stateFile("env"))
	s, _ := settings.Load() // read a moment ago
	description, _ := json.Marshal(sandbox.Description{Components: running.Components, Dir: running.Dir, Settings: startedWith(s, noOperator)})
	if err := errors.Join(report.WriteFile(stateFile("description"), description), writeEnv(starting, running, noOperator)); err != nil {
		return err
	}
	_, _ = os.Stdout.Close(), os.Stderr.Close()

	select {
	case <-ctx.Done():
		return nil
	case <-running.Done():
		return report.WriteFile(stateFile("failure"), fmt.Appendln(nil, running.Failure()))
	}
}

// startSandbox starts the sandbox that the settings describe, with their chart installed unless noOperator is set.
func startSandbox(ctx context.Context, noOperator bool, changes ...func(*sandbox.Options)) (*sandbox.Sandbox, error) {
	s, err := loadSettings()
	if err != nil {
		return nil, err
	}
	return startSandboxFor(ctx, s, noOperator, changes...)
}

func startSandboxFor(ctx context.Context, s settings.Settings, noOperator bool, changes ...func(*sandbox.Options)) (*sandbox.Sandbox, error) {
	timeouts.Set(true, s.TimeoutScale)
	options := target.SandboxOptions(s, os.Stdout)
	options.NoOperator = options.NoOperator || noOperator
	for _, change := range changes {
		change(&options)
	}
	running, err := sandbox.Start(ctx, options)
	if err != nil || !s.NamesChart() || noOperator {
		return running, err
	}
	if err := target.NewRelease(s, target.Access{Kubeconfig: running.Kubeconfig}, running.ChartValues, os.Stdout).Install(ctx); err != nil {
		running.Stop()
		return nil, err
	}
	return running, nil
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
	external := map[bool]string{false: "1", true: "0"}[noOperator]
	return report.WriteFile(stateFile("env"), fmt.Appendf(nil,
		"export KUBECONFIG=%s\nexport GATEWAY_URL=%s\nexport OPERATOR_MANAGED_EXTERNALLY=%s\nexport PATH=%s:\"$PATH\"\n",
		shell.Quote(running.Kubeconfig), running.GatewayURL, external, shell.Quote(kubectl.BinDir())))
}

func sandboxDown(ctx context.Context) error {
	if sandboxRunning() {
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
		fmt.Println("The sandbox is down. In a shell that sourced its env: unset KUBECONFIG GATEWAY_URL OPERATOR_MANAGED_EXTERNALLY")
	} else {
		failure, _ := os.ReadFile(stateFile("failure"))
		fmt.Printf("No sandbox is up.\n%s", failure)
	}
	for _, name := range []string{"env", "description", "pid", "failure", "lock", ""} {
		_ = os.Remove(stateFile(name)) // only what "up" wrote
	}
	return nil
}
