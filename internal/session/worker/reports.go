package worker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/progress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/tempdir"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

func (l *leader) report(whole ginkgo.Report) {
	record := report.Run{
		ID:        own.Info.Run,
		Target:    redact.Text(own.Info.Description()),
		Started:   whole.StartTime,
		Seconds:   whole.RunTime.Seconds(),
		Processes: whole.SuiteConfig.ParallelTotal,
		Problem:   l.problem(whole),
		Shard:     l.plan.Shard,
		Selection: &l.plan.Selection,
	}
	if whole.SuiteConfig.DryRun && record.Problem == "" {
		record.DryRun = true
		record.Problem = fmt.Sprintf("%d specs were chosen, and none was run", len(l.Chosen()))
	}
	record = own.Rules().Run(record, l.results(whole))
	record.Parts = l.parts()
	record.Notes = append(record.Notes, l.notes(record)...)
	if own.Info.OperatorPolicies.Any() {
		record.Notes = append(record.Notes, target.PoliciesNote)
	}
	for _, spec := range record.Specs {
		if spec.Failure != nil {
			spec.Failure.Rerun = l.rerun(spec.Text)
		}
	}
	if len(whole.SpecReports.WithState(types.SpecStateInterrupted)) > 0 {
		record.Notes = append(record.Notes, "The run was interrupted. This runs what is red or left: "+l.commandForRed())
	}
	record.Next = l.next(record)
	record.Defect = target.JudgeDefect(own.Settings, record, own.Triggers)
	text, err := record.Publish(own.Settings.Artifacts)
	progress.Send(progress.Event{Text: text, Last: true})
	l.green = err == nil && (record.Green() || record.DryRun)
}

// parts says how real those are that the target does not name.
func (l *leader) parts() (parts component.List) {
	labels := l.Labels()
	add := func(used bool, part component.Component) {
		if _, named := own.Info.Components.Find(part.Name); used && !named {
			parts = append(parts, part)
		}
	}
	add(!l.plan.Live, component.Component{Name: report.ScriptedModel, Note: "scripted replies, from a server of ours; no language model"})
	add(slices.Contains(labels, "postgres"), component.Component{Name: "PostgreSQL", Real: true, Note: "with pgvector, behind one MemoryStore"})
	add(slices.Contains(labels, "memory-store"), component.Component{Name: component.MemoryStore, Real: true, Note: "KAOS's own service"})
	add(slices.Contains(labels, "cli") && own.Info.Missing[capability.Programs] == "", component.Component{Name: "cli", Real: true, Note: "the kaos on PATH"})
	return parts
}

func (l *leader) notes(record report.Run) (notes []string) {
	leftOut := func(label string) int {
		return len(slices.DeleteFunc(slices.Clone(record.Specs), func(spec report.Spec) bool {
			return l.plan.Declared || spec.Verdict != report.Filtered || !slices.Contains(spec.Labels, label)
		}))
	}
	if count := leftOut(selection.Slow); count > 0 {
		notes = append(notes, fmt.Sprintf("Slow specs left out: %d, which wait a minute; --label-filter=%s runs them", count, selection.Slow))
	}
	if count := leftOut(report.Pinned); count > 0 {
		notes = append(notes, fmt.Sprintf("Pinned specs left out: %d, of today's wording and defaults; --label-filter=%s runs them", count, report.Pinned))
	}
	if shortage := tempdir.Shortage(); shortage != "" && !record.Green() && !record.DryRun {
		notes = append(notes, shortage)
	}
	switch {
	case !own.Settings.Keep || record.Green():
	case own.Settings.Cluster:
		notes = append(notes, "E2E_KEEP kept what the failed specs created; sweep or make e2e-clean removes it.")
	default:
		notes = append(notes, "E2E_KEEP kept nothing, since the sandbox ended with the run; use sandbox up first.")
	}
	return notes
}

// command is how to run the specs again that these flags choose.
func (l *leader) command(flags string) string {
	var words []string
	for _, word := range l.plan.Command {
		words = append(words, shell.Quote(word))
	}
	switch {
	case words != nil:
	case checkout.IsAt(checkout.Root()): // Ginkgo's command has filled Go's cache, and may be all that the user has built
		words = []string{"go run ./cmd/kaos-acceptance"}
	default:
		words = []string{"kaos-acceptance"}
	}
	if !l.plan.Whole {
		words = append(words, flags)
	}
	return own.Variables() + strings.Join(words, " ")
}
