package supervisor

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const ownerPollInterval = 250 * time.Millisecond

// orphanGrace is how long a run may clean up after the command that started it has gone.
const orphanGrace = 6 * time.Second

// Lifeline gives a context that ends when our own command closes the pipe on standard input, as it does even on SIGKILL.
func Lifeline() context.Context {
	return until(func() { _, _ = io.Copy(io.Discard, os.Stdin) })
}

// Parent is Lifeline for a process that another's command starts, which gives it no pipe. It cannot take Lifeline's place:
// it misses a parent that died before this call, and a parent that lives on cannot end it.
// It also ends with each process that E2E_OWNER_PIDS names, such as make.
func Parent() context.Context {
	parent := os.Getppid()
	owners := strings.Fields(os.Getenv("E2E_OWNER_PIDS"))
	return until(func() {
		for os.Getppid() == parent && !slices.ContainsFunc(owners, isGone) {
			time.Sleep(ownerPollInterval)
		}
	})
}

func until(wait func()) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		wait()
		cancel()
	}()
	return ctx
}

func isGone(pid string) bool {
	id, err := strconv.Atoi(pid)
	return err == nil && errors.Is(syscall.Kill(id, 0), syscall.ESRCH)
}

// EndWith waits for the owner to go. Then it interrupts a process, or with 0 this one's group, and kills it after a grace.
func EndWith(owner context.Context, pid int) {
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	<-owner.Done()
	if len(interrupted) == 0 { // a second interrupt would skip the cleanup
		_ = syscall.Kill(pid, syscall.SIGINT)
	}
	time.Sleep(orphanGrace)
	_ = syscall.Kill(pid, syscall.SIGKILL)
}
