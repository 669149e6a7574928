package suite

import (
	"os"
	"strconv"
	"syscall"
	"time"
)

const (
	ownerPollInterval = 250 * time.Millisecond
	orphanGrace       = 5 * time.Second
)

// endWithOwner interrupts this process once the command that the user started is gone.
// Ginkgo's processes would otherwise run on, and the sandbox with them.
// That command is the parent, or the process that E2E_OWNER_PID names, such as make.
func endWithOwner() {
	parent := os.Getppid()
	owner, _ := strconv.Atoi(os.Getenv("E2E_OWNER_PID"))
	for os.Getppid() == parent && (owner <= 0 || syscall.Kill(owner, 0) != syscall.ESRCH) { //nolint:errorlint // a bare errno
		time.Sleep(ownerPollInterval)
	}
	_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
	time.Sleep(orphanGrace)
	os.Exit(1)
}
