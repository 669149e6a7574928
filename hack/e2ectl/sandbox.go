package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/kaos-acceptance/kaos-acceptance/internal/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
	"github.com/kaos-acceptance/kaos-acceptance/support/target"
)

const stopTimeout = 30 * time.Second

// stateFile is a file in .sandbox. The server holds "lock" for as long as it lives, which makes "pid" safe to signal.
func stateFile(name string) string { return filepath.Join(checkout.Root(), ".sandbox", name) }

func sandboxCommand(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errUsage
	}
	var noOperator bool
	if err := parse(args[1:], func(flags *flag.FlagSet) { flags.BoolVar(&noOperator, "no-operator", false, "") }); err != nil {
		return err
	}
	switch args[0] {
	case "up":
		return sandboxUp(ctx, args[1:])
	case "serve": // what "up" leaves running
		return sandboxServe(ctx, noOperator)
	case "down":
		return sandboxDown(ctx)
	}
	return errUsage
}

func sandboxRunning() bool {
	lock := flock.New(stateFile("lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryLock()
	return err == nil && !free
}

// sandboxUp relays the server's output until the server closes it, which it does once it is up.
func sandboxUp(ctx context.Context, flags []string) error {
	if sandboxRunning() {
		fmt.Printf("A sandbox is already up, with the settings it was started with. To use it: . %s\n", shell.Quote(stateFile("env")))
		return nil
	}
	self, err := os.Executable()
	if err := errors.Join(err, os.RemoveAll(stateFile("env"))); err != nil {
		return err
	}
	server := exec.Command(self, append([]string{"sandbox", "serve"}, flags...)...)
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
	fmt.Printf("To use it: . %s\n", shell.Quote(stateFile("env")))
	return nil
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
	if err := writeEnv(starting, running, noOperator); err != nil {
		return err
	}
	fmt.Printf("The sandbox is up; %s\n", running.Components)
	_, _ = os.Stdout.Close(), os.Stderr.Close()

	select {
	case <-ctx.Done():
		return nil
	case <-running.Done():
		return report.WriteFile(stateFile("failure"), fmt.Appendln(nil, running.Failure()))
	}
}

// startSandbox starts the sandbox that the settings describe, with E2E_CHART installed unless noOperator is set.
func startSandbox(ctx context.Context, noOperator bool) (*sandbox.Sandbox, error) {
	s, err := settings.Load()
	if err != nil {
		return nil, err
	}
	options := target.SandboxOptions(s, os.Stdout)
	options.NoOperator = options.NoOperator || noOperator
	running, err := sandbox.Start(ctx, options)
	if err != nil || s.Chart == "" || noOperator {
		return running, err
	}
	release := target.Release{
		Access: target.Access{Kubeconfig: running.Kubeconfig}, Chart: s.Chart, ValuesFile: s.HelmValues, Set: running.ChartValues, Out: os.Stdout,
	}
	if err := release.Install(ctx); err != nil {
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
	for _, name := range []string{"env", "pid", "failure", "lock", ""} {
		_ = os.Remove(stateFile(name)) // only what "up" wrote
	}
	return nil
}
