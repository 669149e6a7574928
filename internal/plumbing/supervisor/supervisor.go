// Package supervisor starts child processes that cannot outlive their owner.
//
// Each child joins the process group of a watchdog that reads a pipe from the
// owner. The pipe closes however the owner ends, SIGKILL included, and the
// watchdog then kills the group. The child joins before it executes, so there
// is no moment at which it is unsupervised.
package supervisor

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const watchdogScript = `trap '' HUP INT TERM; read -r _; kill -s KILL 0`

// A Group is a process group that dies with its owner.
type Group struct {
	watchdog *exec.Cmd
	lifeline io.Closer
	once     sync.Once
}

// NewGroup starts the watchdog of an empty group.
func NewGroup() (*Group, error) {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, "kaos-acceptance-watchdog")
	watchdog.Env = []string{}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, fmt.Errorf("starting a watchdog: %w", err)
	}
	return &Group{watchdog: watchdog, lifeline: lifeline}, nil
}

// ID is the process group id that members join.
func (g *Group) ID() int { return g.watchdog.Process.Pid }

// Kill ends every member of the group.
func (g *Group) Kill() {
	g.once.Do(func() {
		_ = g.lifeline.Close()
		_ = g.watchdog.Wait() // it kills itself with the rest
	})
}

// Watch supervises a member that something else started, and whose exit code arrives on exit.
func (g *Group) Watch(exit <-chan int) *Process {
	p := &Process{group: g, done: make(chan struct{})}
	go func() {
		p.code = <-exit
		g.Kill() // as in a container, the main process takes its children with it
		close(p.done)
	}()
	return p
}

// A Process is the main member of a Group.
type Process struct {
	group *Group
	done  chan struct{}
	code  int
}

// Start runs cmd in a new Group.
func Start(cmd *exec.Cmd) (*Process, error) {
	group, err := NewGroup()
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group.ID()}
	cmd.WaitDelay = time.Second // a background grandchild may hold the output open
	if err := StartAsBatch(cmd); err != nil {
		group.Kill()
		return nil, err
	}
	exit := make(chan int, 1)
	go func() {
		_ = cmd.Wait() // the exit code says it all
		code := cmd.ProcessState.ExitCode()
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			code = 128 + int(status.Signal())
		}
		exit <- code
	}()
	return group.Watch(exit), nil
}

// Group is the id of the process's group.
func (p *Process) Group() int { return p.group.ID() }

// Done closes once the process and its group have ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// ExitCode waits for the end. A signal gives 128 plus its number.
func (p *Process) ExitCode() int {
	<-p.done
	return p.code
}

// Signal sends sig to the process and its children.
func (p *Process) Signal(sig syscall.Signal) {
	select {
	case <-p.done:
	default:
		_ = syscall.Kill(-p.group.ID(), sig)
	}
}

// Stop sends sig, and kills the group when ctx ends first.
func (p *Process) Stop(ctx context.Context, sig syscall.Signal) {
	p.Signal(sig)
	select {
	case <-p.done:
	case <-ctx.Done():
		p.Kill()
	}
}

// Kill ends the process and its children at once.
func (p *Process) Kill() {
	p.group.Kill()
	<-p.done
}
