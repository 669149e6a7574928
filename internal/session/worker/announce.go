package worker

import (
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/progress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
)

// announceSpecs has each process tell the user of a failure at once. A cleanup may take long, and may fail too, so it looks twice.
func (l *leader) announceSpecs() {
	red := map[string]bool{}
	announce := func(spec types.SpecReport) {
		for _, result := range failuresIn(spec, own.Rules()) {
			if result.Text == spec.FullText() || !red[result.Text] { // an earlier spec keeps its first failure
				red[result.Text] = true
				result.Failure.Rerun = l.rerun(result.Text)
				progress.Send(progress.Event{Failure: result.Console()})
			}
		}
	}
	ginkgo.JustAfterEach(func() { announce(ginkgo.CurrentSpecReport()) })
	ginkgo.ReportAfterEach(func(spec types.SpecReport) {
		announce(spec)
		if spec.State == types.SpecStatePassed && slices.Contains(l.plan.First, spec.FullText()) {
			progress.Send(progress.Event{Text: report.Printable("Passes now: " + spec.FullText() + "\n")})
		}
	})
}

// failuresIn gives the spec if it is red so far, and each earlier one that it has made red, as the run's report will have them.
func failuresIn(spec types.SpecReport, rules verdict.Rules) (red []report.Spec) {
	var results []verdict.Result
	if spec.Failed() {
		result := resultOf(spec, ginkgo.Report{})
		result.Text = spec.FullText()
		result.Labels = spec.Labels()
		results = append(results, result)
	}
	for text, f := range lateFailures(ginkgo.Report{SpecReports: types.SpecReports{spec}}) {
		results = append(results, verdict.Result{Spec: report.Spec{Text: text, Outcome: report.Broken, Failure: f}})
	}
	for _, result := range results {
		judged := result.Spec
		if judged.Verdict == "" {
			judged = rules.Spec(result)
		}
		if judged.Verdict.Red() && judged.Failure != nil {
			red = append(red, judged)
		}
	}
	return red
}

// rerun is the command that runs one spec again.
func (l *leader) rerun(text string) string {
	return l.command("--focus=" + shell.Quote(selection.Focus(text)))
}

// hasRun is false for a spec that Ginkgo has passed over. It gives those to ReportAfterEach too.
func hasRun(spec types.SpecReport) bool {
	return slices.ContainsFunc(spec.SpecEvents, func(event types.SpecEvent) bool { return event.NodeType != types.NodeTypeReportAfterEach })
}
