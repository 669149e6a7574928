package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	utilexec "k8s.io/utils/exec"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

func (p *pod) serveExec(w http.ResponseWriter, r *http.Request) {
	options, err := remotecommand.NewOptions(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	remotecommand.ServeExec(w, r, p, p.Name, string(p.UID), r.PathValue("container"), r.URL.Query()["command"], options,
		streamIdleTimeout, streamCreationTimeout, remotecommand.SupportedStreamingProtocols)
}

func (p *pod) running(name string) (isolation.Running, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.containerNamed(name)
	if c == nil || c.status.State.Running == nil {
		return nil, fmt.Errorf("container %q is not running", name)
	}
	return c.running, nil
}

// ExecInContainer runs one command of kubectl exec, which ends with the pod at the latest.
func (p *pod) ExecInContainer(_ context.Context, _, _, name string, words []string, in io.Reader, out, errOut io.WriteCloser,
	tty bool, resize <-chan remotecommand.TerminalSize, _ time.Duration,
) error {
	container, err := p.running(name)
	if err != nil {
		return err
	}
	cmd := container.Command(words)
	var code int
	if tty {
		code, err = p.runOnTerminal(container, cmd, in, out, resize)
	} else {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, errOut
		code, err = runUntil(p.alive, cmd)
	}
	if code != 0 {
		return utilexec.CodeExitError{Err: fmt.Errorf("exit status %d", code), Code: code}
	}
	return err
}

// execute runs a probe's command.
func (p *pod) execute(ctx context.Context, name string, words []string) (int, error) {
	container, err := p.running(name)
	if err != nil {
		return 0, err
	}
	return runUntil(ctx, container.Command(words))
}

// runUntil gives a command's exit status, and kills it if ctx ends first.
func runUntil(ctx context.Context, cmd *exec.Cmd) (int, error) {
	process, err := supervisor.Start(cmd)
	if err != nil {
		return 0, err
	}
	cancelKill := context.AfterFunc(ctx, process.Kill)
	defer cancelKill()
	return process.ExitCode(), nil
}

// runOnTerminal needs no watchdog: when the terminal closes, its processes get SIGHUP.
func (p *pod) runOnTerminal(container isolation.Running, cmd *exec.Cmd, in io.Reader, out io.Writer, resize <-chan remotecommand.TerminalSize) (int, error) {
	terminal, inner, err := container.OpenTerminal()
	if err != nil {
		return 0, err
	}
	defer terminal.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = inner, inner, inner
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := errors.Join(cmd.Start(), inner.Close()); err != nil {
		return 0, err
	}
	cancelKill := context.AfterFunc(p.alive, func() { _ = cmd.Process.Kill() })
	defer cancelKill()
	go func() {
		for size := range resize {
			_ = pty.Setsize(terminal, &pty.Winsize{Rows: size.Height, Cols: size.Width})
		}
	}()
	if in != nil {
		go func() { _, _ = io.Copy(terminal, in) }()
	}
	_, _ = io.Copy(out, terminal) // it ends with an error once the command has
	if exit, failed := errors.AsType[*exec.ExitError](cmd.Wait()); failed {
		return max(1, exit.ExitCode()), nil // it is -1 after a signal
	}
	return 0, nil
}
