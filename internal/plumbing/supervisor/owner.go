package supervisor

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const ownerPollInterval = 250 * time.Millisecond

// OrphanGrace is how long a run may clean up after the command that started it has gone.
const OrphanGrace = 6 * time.Second

// EndWithOwner interrupts this process once the command that the user started is gone.
// Ginkgo passes no signal on, so its processes would run on, and the sandbox with them.
// That command is the parent, or one that E2E_OWNER_PIDS names, such as make.
func EndWithOwner() {
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	parent, owners := os.Getppid(), strings.Fields(os.Getenv("E2E_OWNER_PIDS"))
	for os.Getppid() == parent && !slices.ContainsFunc(owners, isGone) {
		time.Sleep(ownerPollInterval)
	}
	if len(interrupted) == 0 { // a second interrupt would skip the cleanup
		_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
	}
	time.Sleep(OrphanGrace)
	os.Exit(1)
}

func isGone(pid string) bool {
	id, err := strconv.Atoi(pid)
	return err == nil && errors.Is(syscall.Kill(id, 0), syscall.ESRCH)
}
