// Package launch runs the specs in parallel from one binary. The binary starts itself as
// Ginkgo's command, which in turn starts it, through a link, as the compiled suite.
package launch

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
	"syscall"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2/ginkgo/command"
	"github.com/onsi/ginkgo/v2/ginkgo/run"

	"github.com/kaos-acceptance/kaos-acceptance/internal/progress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
)

// The names under which the binary plays its other roles. Ginkgo takes only a name in .test for a compiled suite.
const (
	ginkgoRole = "kaos-acceptance-ginkgo"
	suiteRole  = "acceptance.test"
)

// PlayRole does not return if this process is one that Run started.
func PlayRole(runSuite func() bool) {
	switch filepath.Base(os.Args[0]) {
	case ginkgoRole:
		go endWithCommand(filepath.Dir(os.Args[len(os.Args)-1]))
		command.Program{Name: "ginkgo", DefaultCommand: run.BuildRunCommand()}.RunAndExit(os.Args)
	case suiteRole:
		// A suite's process mostly waits. Idle threads and frequent collections would take time from the target.
		runtime.GOMAXPROCS(max(1, runtime.NumCPU()/2))
		debug.SetGCPercent(300)
		testing.Init() // Ginkgo passes go test's flags
		if flag.Parse(); runSuite() {
			os.Exit(0)
		}
		os.Exit(1)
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

// Options describe one run.
type Options struct {
	// Flags are Ginkgo's.
	Flags []string
	Plan  selection.Plan
	// Specs is how many are chosen.
	Specs int
	// ShowGinkgo passes Ginkgo's own output on.
	ShowGinkgo bool
	Out        *os.File
}

// Run shows a run's progress and its last words, and reports whether it was green.
func Run(ctx context.Context, options Options) (green bool, err error) {
	scratch, err := os.MkdirTemp("", "kaos-run-")
	if err != nil {
		return false, fmt.Errorf("%w; set TMPDIR to a writable folder", err)
	}
	defer os.RemoveAll(scratch)
	in := func(name string) string { return filepath.Join(scratch, name) }
	self, selfErr := os.Executable()
	plan, _ := json.Marshal(options.Plan) // strings always marshal
	events, eventsErr := os.Create(in("progress"))
	log, logErr := os.Create(in("ginkgo.log"))
	if err := errors.Join(selfErr, eventsErr, logErr, os.Symlink(self, in(suiteRole)), os.WriteFile(in("plan"), plan, 0o600)); err != nil {
		return false, err
	}
	defer events.Close()
	defer log.Close()

	ginkgo := &exec.Cmd{Path: self, Args: append(append([]string{ginkgoRole}, options.Flags...), in(suiteRole)), Stdout: log, Stderr: log}
	if options.ShowGinkgo {
		ginkgo.Stdout, ginkgo.Stderr = options.Out, options.Out
	}
	ginkgo.Env = append(os.Environ(), progress.Variable+"="+in("progress"), selection.PlanVariable+"="+in("plan"))
	ginkgo.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that each signal reaches the run once, from here
	done, err := start(ctx, ginkgo)
	if err != nil {
		return false, err
	}
	display := newMeter(options)
	progress.Follow(events, done, display.show, display.tick)
	if !display.finish() && ctx.Err() == nil {
		return false, fmt.Errorf("the run ended without a verdict. Ginkgo's output ends:\n%s", redact.Text(supervisor.Tail(in("ginkgo.log"))))
	}
	return ginkgo.ProcessState.Success() && ctx.Err() == nil, nil
}

// start passes each Ctrl-C on, so that a second one skips the cleanup as it does with Ginkgo.
func start(ctx context.Context, ginkgo *exec.Cmd) (<-chan struct{}, error) {
	signals, done := make(chan os.Signal, 4), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	lifeline, err := ginkgo.StdinPipe()
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	} else if err := supervisor.StartAsBatch(ginkgo); err != nil {
		return nil, err
	}
	go func() {
		_ = ginkgo.Wait() // its state says it all
		signal.Stop(signals)
		close(signals)
		close(done)
	}()
	go func() {
		for received := range signals {
			if received == os.Interrupt {
				_ = syscall.Kill(-ginkgo.Process.Pid, syscall.SIGINT)
			} else {
				_ = lifeline.Close()
			}
		}
	}()
	return done, nil
}
