package run

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2/ginkgo/command"
	ginkgorun "github.com/onsi/ginkgo/v2/ginkgo/run"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/progress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// The program starts itself as Ginkgo's command, which starts it, through a link, as each process of a compiled suite.
// Ginkgo takes only a name in .test for that.
const (
	ginkgoRole   = "kaos-acceptance-ginkgo"
	workerRole   = "acceptance.test"
	planVariable = "E2E_INTERNAL_PLAN"
)

// An assignment is the content of the plan file.
type assignment struct {
	Request
	Plan selection.Plan
	// Folder is where a scenario's path starts.
	Folder string
}

// PlayRole does not return if this process is one that Do started.
func PlayRole() {
	switch filepath.Base(os.Args[0]) {
	case ginkgoRole:
		go endWithCommand(filepath.Dir(os.Args[len(os.Args)-1]))
		command.Program{Name: "ginkgo", DefaultCommand: ginkgorun.BuildRunCommand()}.RunAndExit(os.Args)
	case workerRole:
		// It mostly waits. Idle threads and frequent collections would take time from the target.
		runtime.GOMAXPROCS(max(1, runtime.NumCPU()/2))
		debug.SetGCPercent(300)
		testing.Init() // Ginkgo passes go test's flags
		flag.Parse()
		var a assignment
		text, err := os.ReadFile(os.Getenv(planVariable))
		err = errors.Join(err, json.Unmarshal(text, &a), os.Chdir(a.Folder))
		if tools.Folder = a.Settings.Cache; !suite.Work(a.Plan, errors.Join(err, a.load())) {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// endWithCommand interrupts the run when the pipe from the user's command closes, as it does even on SIGKILL.
func endWithCommand(scratch string) {
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = os.RemoveAll(scratch)
	_ = syscall.Kill(0, syscall.SIGINT)
	time.Sleep(supervisor.OrphanGrace)
	_ = syscall.Kill(0, syscall.SIGKILL)
}

func startWorkers(ctx context.Context, a assignment, flags []string, display *meter) (succeeded bool, err error) {
	scratch, err := os.MkdirTemp("", "kaos-run-")
	if err != nil {
		return false, fmt.Errorf("%w; set TMPDIR to a writable folder", err)
	}
	defer os.RemoveAll(scratch)
	in := func(name string) string { return filepath.Join(scratch, name) }
	self, selfErr := os.Executable()
	plan, planErr := json.Marshal(a)
	events, eventsErr := os.Create(in("progress"))
	log, logErr := os.Create(in("ginkgo.log"))
	if err := errors.Join(selfErr, planErr, eventsErr, logErr, os.Symlink(self, in(workerRole)), os.WriteFile(in("plan"), plan, 0o600)); err != nil {
		return false, err
	}
	defer events.Close()
	defer log.Close()

	ginkgo := &exec.Cmd{Path: self, Args: slices.Concat([]string{ginkgoRole}, flags, []string{in(workerRole)}), Stdout: log, Stderr: log}
	if display.besideGinkgo {
		ginkgo.Stdout, ginkgo.Stderr = display.out, display.out
	}
	// The job summary is the caller's to write, since a run may be one of many.
	ginkgo.Env = append(os.Environ(), progress.Variable+"="+in("progress"), planVariable+"="+in("plan"), "E2E_WORKDIR="+checkout.Root(), "GITHUB_STEP_SUMMARY=")
	ginkgo.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that each signal reaches the run once, from here
	done, err := start(ctx, ginkgo)
	if err != nil {
		return false, err
	}
	progress.Follow(events, done, display.show, display.tick)
	if !display.finish() && ctx.Err() == nil {
		return false, fmt.Errorf("the run ended without a verdict. Ginkgo's output ends:\n%s", redact.Text(supervisor.Tail(in("ginkgo.log"))))
	}
	return ginkgo.ProcessState.Success(), nil
}

// A signalled is the cause of a context that a signal has ended.
type signalled struct{ os.Signal }

func (s signalled) Error() string { return "stopped by the signal " + s.String() }

// UntilSignal gives a context that ends at Ctrl-C or SIGTERM.
func UntilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() { cancel(signalled{<-signals}) }()
	return ctx
}

// start passes each Ctrl-C on, so that a second one skips the cleanup as it does with Ginkgo.
// Any other end of the context leaves the run only a few seconds.
func start(ctx context.Context, ginkgo *exec.Cmd) (<-chan struct{}, error) {
	lifeline, err := ginkgo.StdinPipe()
	if err := errors.Join(err, context.Cause(ctx)); err != nil {
		return nil, err
	} else if err := supervisor.StartAsBatch(ginkgo); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		_ = ginkgo.Wait() // its state says it all
		close(done)
	}()
	go func() {
		for ; ; ctx = UntilSignal() {
			select {
			case <-done:
				return
			case <-ctx.Done():
			}
			if errors.Is(context.Cause(ctx), signalled{os.Interrupt}) {
				_ = syscall.Kill(-ginkgo.Process.Pid, syscall.SIGINT)
			} else {
				_ = lifeline.Close()
			}
		}
	}()
	return done, nil
}
