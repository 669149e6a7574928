// Package suite is what specs are written with. It joins one session to Ginkgo.
package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"
	"github.com/onsi/gomega/format"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/progress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// own is this process's session.
var own = session.New(session.Input{}, progress.Console{})

// A run is what the first process knows of the whole.
type run struct {
	selection.Selection
	plan     selection.Plan
	badInput error
	green    bool
	infoFile string
}

// Run runs every spec. Call it from the suite's one test function.
func Run(t *testing.T) {
	if !Main() {
		t.Fail()
	}
}

// Main is Run for a program that is no test binary. In the first process it reports whether the run is green.
func Main() bool {
	var err error
	own.Input, err = session.ReadInput()
	if ginkgo.GinkgoParallelProcess() == 1 {
		if err := session.Begin(own.Settings.Artifacts); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return false
		}
	}
	config, _ := ginkgo.GinkgoConfiguration()
	return Work(selection.Plan{Choice: selection.Filters(config)}, err)
}

// Work is Main for a process that the command has started, with its session's input read and its reports begun.
func Work(plan selection.Plan, badInput error) bool {
	go supervisor.EndWithOwner()
	config, _ := ginkgo.GinkgoConfiguration()
	first := ginkgo.GinkgoParallelProcess() == 1
	r := &run{plan: plan, green: !first, badInput: errors.Join(badInput, plan.Configure(&config))}
	if first { // before any top-level node, which a preview forgets
		var err error
		r.Selection, err = selection.Preview(config)
		r.badInput = cmp.Or(r.badInput, err)
	}
	configureGomega()
	ginkgo.SynchronizedBeforeSuite(r.open, join)
	ginkgo.BeforeEach(checkCapabilities)
	ginkgo.JustAfterEach(recordSpec)
	ginkgo.SynchronizedAfterSuite(func(ctx ginkgo.SpecContext) {
		if !first {
			must(own.Leave(ctx))
		}
	}, func(ctx ginkgo.SpecContext) {
		_ = os.Remove(r.infoFile) // there is none if the target did not open
		must(errors.Join(own.Leave(ctx), own.Close(ctx)))
	})
	ginkgo.ReportAfterSuite("writing the reports", r.report)

	// The verdict decides, since Ginkgo knows no expected failure.
	ginkgo.RunSpecs(unheeded{}, selection.Description, config, ginkgo.AroundNode(aroundNode))
	return r.green
}

type unheeded struct{}

func (unheeded) Fail() {}

// Preview lists the registered specs as a run with that input and configuration would choose them.
func Preview(input session.Input, config types.SuiteConfig) (selection.Selection, error) {
	own.Input = input
	return selection.Preview(config)
}

func configureGomega() {
	observer := &failure.Observer{Gomega: gomega.Default}
	gomega.Default = observer
	gomega.RegisterFailHandler(func(message string, _ ...int) {
		f, observed := observer.Failure()
		if !observed {
			f = failure.Failure{Observed: message}
		}
		fail(message, f)
	})
	gomega.EnforceDefaultTimeoutsWhenUsingContexts()
	// Gomega's own cuts could leave half a secret, which redaction would not recognise.
	format.MaxLength, format.TruncatedDiff = 0, false
	// Gomega prints an error's text and then its insides, which for a client's error are pages long.
	format.RegisterCustomFormatter(func(value any) (string, bool) {
		_, isError := value.(error)
		return "", isError
	})
	format.RegisterCustomFormatter(failure.InWords)
}

func (r *run) open(ctx ginkgo.SpecContext) []byte {
	warnings := slices.Concat(own.Warnings, r.Warnings)
	for _, entry := range own.Known {
		if !entry.BuiltIn && !r.Has(entry.Spec) && !r.plan.UsersOwn {
			warnings = append(warnings, fmt.Sprintf("%s names no spec: %q; copy its text from run.json", entry.Position, entry.Spec))
		}
	}
	for _, warning := range warnings {
		fmt.Fprintln(own.Console, "Warning:", warning)
	}
	for _, step := range []func() error{func() error { return r.badInput }, func() error { return own.Open(ctx, r.Labels()) }} {
		if err := step(); err != nil {
			ginkgo.Fail(redact.Text(err.Error()))
		}
	}
	// The run's secrets go by a file, since Ginkgo's own server answers any user of the machine.
	file, err := os.CreateTemp("", "kaos-acceptance-target-")
	must(err)
	r.infoFile = file.Name()
	must(errors.Join(json.NewEncoder(file).Encode(own.Info), file.Close()))
	return []byte(r.infoFile)
}

func join(ctx ginkgo.SpecContext, infoFile []byte) {
	var info target.Info
	text, err := os.ReadFile(string(infoFile))
	must(err)
	must(json.Unmarshal(text, &info))
	must(own.Join(ctx, info, ginkgo.GinkgoParallelProcess()))
	own.Step = func(text string) { ginkgo.By(text) }
	gomega.SetDefaultEventuallyTimeout(timeouts.React)
	gomega.SetDefaultEventuallyPollingInterval(timeouts.Poll)
	gomega.SetDefaultConsistentlyDuration(timeouts.Quiet)
	gomega.SetDefaultConsistentlyPollingInterval(2 * timeouts.Poll)
}
