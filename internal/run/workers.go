package run

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"

	"github.com/onsi/ginkgo/v2/ginkgo/command"
	ginkgorun "github.com/onsi/ginkgo/v2/ginkgo/run"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/progress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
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
	Request Request
	Plan    selection.Plan
	// Folder is where a scenario's path starts.
	Folder string
}

// PlayRole does not return if this process is one that Do started.
func PlayRole() {
	switch filepath.Base(os.Args[0]) {
	case ginkgoRole:
		beGinkgo()
	case listerRole:
		if err := beLister(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	case workerRole:
		if !beWorker() {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func beGinkgo() {
	owner := supervisor.Lifeline()
	scratch := filepath.Dir(os.Args[len(os.Args)-1])
	context.AfterFunc(owner, func() { _ = os.RemoveAll(scratch) }) // a command that was killed cannot
	go supervisor.EndWith(owner, 0)
	command.Program{Name: "ginkgo", DefaultCommand: ginkgorun.BuildRunCommand()}.RunAndExit(os.Args)
}

func beWorker() (green bool) {
	// It mostly waits. Idle threads and frequent collections would take time from the target.
	runtime.GOMAXPROCS(max(1, runtime.NumCPU()/2))
	debug.SetGCPercent(300)
	testing.Init() // Ginkgo passes go test's flags
	flag.Parse()

	var a assignment
	packed, err := os.ReadFile(os.Getenv(planVariable))
	err = errors.Join(err, gob.NewDecoder(bytes.NewReader(packed)).Decode(&a), os.Chdir(a.Folder))
	tools.Folder = a.Request.Settings.Cache
	return worker.Work(a.Plan, errors.Join(err, a.Request.load()))
}

// The files in a run's scratch folder, beside the link to the program.
const (
	planFile     = "plan"
	progressFile = "progress"
	logFile      = "ginkgo.log"
)

// runWorkers returns once they have ended. succeeded is Ginkgo's own exit status.
func runWorkers(ctx context.Context, a assignment, flags []string, display *meter) (succeeded bool, err error) {
	scratch, err := os.MkdirTemp("", "kaos-run-")
	if err != nil {
		return false, fmt.Errorf("%w; set TMPDIR to a writable folder", err)
	}
	defer os.RemoveAll(scratch)
	events, err := os.Create(filepath.Join(scratch, progressFile))
	if err != nil {
		return false, err
	}
	defer events.Close()
	log, err := os.Create(filepath.Join(scratch, logFile))
	if err != nil {
		return false, err
	}
	defer log.Close()

	ginkgo, err := ginkgoCommand(scratch, a, flags)
	if err != nil {
		return false, err
	}
	ginkgo.Stdout, ginkgo.Stderr = log, log
	if display.besideGinkgo {
		ginkgo.Stdout, ginkgo.Stderr = stdout.Direct(display.out), stdout.Direct(display.out)
	}
	caught := notify(os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(caught)
	done, err := start(ctx, ginkgo, caught)
	if err != nil {
		return false, err
	}
	progress.Follow(events, done, display.show, display.tick)
	if !display.finish() && ctx.Err() == nil {
		return false, fmt.Errorf("the run ended without a verdict. Ginkgo's output ends:\n%s", redact.Text(supervisor.Tail(log.Name())))
	}
	return ginkgo.ProcessState.Success(), nil
}

// ginkgoCommand writes the plan and the link into the scratch folder, and gives the command that uses them.
func ginkgoCommand(scratch string, a assignment, flags []string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	if err := gob.NewEncoder(&packed).Encode(a); err != nil {
		return nil, err
	}
	plan, link := filepath.Join(scratch, planFile), filepath.Join(scratch, workerRole)
	if err := errors.Join(os.WriteFile(plan, packed.Bytes(), 0o600), os.Symlink(cmp.Or(a.Request.Build, self), link)); err != nil {
		return nil, err
	}
	return &exec.Cmd{
		Path: self,
		Args: slices.Concat([]string{ginkgoRole}, flags, []string{link}),
		Env: append(os.Environ(),
			planVariable+"="+plan,
			progress.Variable+"="+filepath.Join(scratch, progressFile),
			"E2E_WORKDIR="+checkout.Root(),
			"GITHUB_STEP_SUMMARY=", // it is the caller's to write, since a run may be one of many
		),
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true}, // so that each signal reaches the run once, from here
	}, nil
}

// start gives a channel that closes when Ginkgo has ended.
func start(ctx context.Context, ginkgo *exec.Cmd, caught <-chan os.Signal) (<-chan struct{}, error) {
	lifeline, err := ginkgo.StdinPipe()
	if err := errors.Join(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	if err := supervisor.StartAsBatch(ginkgo); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		_ = ginkgo.Wait() // its state says it all
		close(done)
	}()
	go relay{
		caught:    caught,
		interrupt: func() { _ = syscall.Kill(-ginkgo.Process.Pid, syscall.SIGINT) },
		abandon:   func() { _ = lifeline.Close() },
	}.until(ctx, done)
	return done, nil
}
