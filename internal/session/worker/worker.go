// Package worker runs specs in one of a run's processes. It joins that process's session to Ginkgo's hooks.
package worker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/progress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
)

// own is this process's session. Ginkgo has one tree of specs in a process, so there is no other.
var own = session.New(session.Input{}, progress.Console{})

// Session gives this process's session.
func Session() *session.Session { return own }

// A leader is what the first process does beyond its share of the specs: it opens the target, and writes the reports.
type leader struct {
	selection.Selection
	plan     selection.Plan
	badInput error
	// infoFile tells the other processes of the target.
	infoFile string
	green    bool
}

// Main is Work for a test binary that Ginkgo's own command has started, with its input in the environment.
func Main() (green bool) {
	input, badInput := session.ReadInput()
	own.Input = input
	if isFirst() {
		if err := session.Begin(own.Settings.Artifacts); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return false
		}
	}
	config, _ := ginkgo.GinkgoConfiguration()
	return Work(selection.Plan{Choice: selection.Filters(config)}, badInput)
}

// Work runs this process's share of the specs. The session has its input by then, and the reports have been begun.
// Only the first process can report a run that is not green.
func Work(plan selection.Plan, badInput error) (green bool) {
	// Ginkgo passes no signal on, so its processes would outlive the user's command, and the sandbox with them.
	go supervisor.EndWith(supervisor.Parent(), os.Getpid())

	config, _ := ginkgo.GinkgoConfiguration()
	first := &leader{plan: plan, badInput: errors.Join(badInput, plan.Configure(&config))}
	plan.Order(&config)
	if isFirst() { // before any top-level node, which a preview forgets
		chosen, err := plan.Preview(config)
		first.Selection = chosen
		first.badInput = cmp.Or(first.badInput, err)
	}

	configureGomega()
	ginkgo.SynchronizedBeforeSuite(first.open, join)
	ginkgo.BeforeEach(checkCapabilities)
	ginkgo.JustAfterEach(recordSpec)
	first.announceSpecs()
	ginkgo.SynchronizedAfterSuite(leave, first.close)
	ginkgo.ReportAfterSuite("writing the reports", first.report)

	ginkgo.RunSpecs(unheeded{}, selection.Description, config, ginkgo.AroundNode(aroundNode))
	return first.green || !isFirst()
}

func isFirst() bool { return ginkgo.GinkgoParallelProcess() == 1 }

// unheeded takes Ginkgo's own verdict on the run. Ours decides, since Ginkgo knows no expected failure.
type unheeded struct{}

func (unheeded) Fail() {}

func (l *leader) open(ctx ginkgo.SpecContext) []byte {
	for _, warning := range l.warnings() {
		fmt.Fprintln(own.Console, "Warning:", warning)
	}
	if l.badInput != nil {
		ginkgo.Fail(redact.Text(l.badInput.Error()))
	}
	if err := own.Open(ctx, l.Labels()); err != nil {
		ginkgo.Fail(redact.Text(err.Error()))
	}
	// The run's secrets go by a file, since Ginkgo's own server answers any user of the machine.
	file, err := os.CreateTemp("", "kaos-acceptance-target-")
	Must(err)
	l.infoFile = file.Name()
	Must(errors.Join(json.NewEncoder(file).Encode(own.Info), file.Close()))
	return []byte(l.infoFile)
}

func (l *leader) warnings() []string {
	warnings := slices.Concat(own.Warnings, l.Warnings)
	for _, entry := range own.Known {
		if !entry.BuiltIn && !l.Has(entry.Spec) && !l.plan.Declared {
			warnings = append(warnings, fmt.Sprintf("%s names no spec: %q; copy its text from run.json", entry.Position, entry.Spec))
		}
	}
	return warnings
}

func join(ctx ginkgo.SpecContext, infoFile []byte) {
	text, err := os.ReadFile(string(infoFile))
	Must(err)
	var info target.Info
	Must(json.Unmarshal(text, &info))
	Must(own.Join(ctx, info, ginkgo.GinkgoParallelProcess()))
	own.Step = func(text string) { ginkgo.By(text) }
	limitGomega(info.Limits)
}

func leave(ctx ginkgo.SpecContext) {
	if !isFirst() {
		Must(own.Leave(ctx))
	}
}

// close runs once the other processes have left, since they use the first one's common fixtures.
func (l *leader) close(ctx ginkgo.SpecContext) {
	_ = os.Remove(l.infoFile) // there is none if the target did not open
	Must(errors.Join(own.Leave(ctx), own.Close(ctx)))
}
