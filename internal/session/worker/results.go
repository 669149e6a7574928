package worker

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/progress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
)

// resultEntry names the entry of Ginkgo's report in which a result travels to the first process.
const resultEntry = "kaos-acceptance result"

// recordSpec runs after each spec and before its cleanup.
func recordSpec(ctx ginkgo.SpecContext) {
	spec := ginkgo.CurrentSpecReport()
	if outcome, f := failureOnlyGinkgoSaw(own.Spec, spec); f != nil {
		own.Spec.Failure = f
		own.Conclude(outcome)
	}
	own.Spec.Notes = slices.Compact(slices.Sorted(slices.Values(own.Spec.Notes)))
	result := own.EndSpec(ctx, spec.StartTime)
	progress.Send(progress.Event{SpecEnded: true, Red: result.Verdict == "" || result.Verdict.Red()})
	text, err := json.Marshal(result)
	Must(err)
	ginkgo.AddReportEntry(resultEntry, string(text), ginkgo.ReportEntryVisibilityNever)
}

// failureOnlyGinkgoSaw gives one by Ginkgo's own Fail, in a goroutine or a cleanup, or by a time limit. Otherwise it gives nil.
func failureOnlyGinkgoSaw(result verdict.Result, spec types.SpecReport) (report.Outcome, *failure.Failure) {
	if !spec.State.Is(types.SpecStateFailed | types.SpecStatePanicked | types.SpecStateTimedout) {
		return "", nil
	}
	message := redact.Text(strings.TrimSpace(spec.Failure.Message + "\n" + spec.Failure.ForwardedPanic))
	f := &failure.Failure{Message: message, Observed: message, Location: checkout.Source(spec.Failure.Location.String())}
	switch node := spec.Failure.FailureNodeType; {
	case node.Is(types.NodeTypesAllowedDuringCleanupInterrupt):
		return report.CleanupFailed, f
	case result.Verdict.Red(): // Ginkgo has it from us
		return "", nil
	case node == types.NodeTypeIt:
		return report.Broken, f
	default:
		return report.SetUpFailed, f
	}
}

// results starts from the selection, since a failed set-up or an abort leaves specs out of Ginkgo's report.
func (l *leader) results(whole ginkgo.Report) (results []verdict.Result) {
	reported := map[string]types.SpecReport{}
	for _, spec := range l.plan.SpecsIn(whole) {
		reported[spec.FullText()] = spec
	}
	late := lateFailures(whole)
	for _, listed := range l.Specs {
		result := resultOf(reported[listed.Text], whole)
		if f := late[listed.Text]; f != nil && result.Outcome == report.Held {
			result.Outcome = report.Broken
			result.Failure = f
			result.Verdict = "" // so that it is judged anew
		}
		result.Text = listed.Text
		result.Labels = listed.Labels
		result.Group = listed.Container
		result.Location = listed.Location
		switch {
		case listed.Pending:
			result.Reason = "it is marked as pending"
		case !listed.Chosen:
			result.Outcome, result.Reason = report.LeftOut, "left out by the label filter or the focus"
		case whole.SuiteConfig.DryRun:
			result.Outcome, result.Reason = report.LeftOut, "chosen, but this was a dry run"
		}
		results = append(results, result)
	}
	for _, text := range l.plan.Lost {
		lost := report.Spec{Text: text, Labels: []string{}, Reason: "it was red, and no spec has this text now"}
		results = append(results, verdict.Result{Spec: lost})
	}
	return results
}

// resultOf reads what recordSpec wrote, and adds what happened after it.
func resultOf(spec types.SpecReport, whole ginkgo.Report) (result verdict.Result) {
	for _, entry := range spec.ReportEntries {
		// A spec that must pass repeatedly has several, of which the first failure stays.
		if entry.Name == resultEntry && (result.Outcome == "" || result.Outcome == report.Held) {
			result = verdict.Result{}
			_ = json.Unmarshal([]byte(entry.StringRepresentation()), &result) // it is our own
		}
	}
	if outcome, f := failureOnlyGinkgoSaw(result, spec); f != nil {
		result.Outcome = outcome
		result.Failure = f
		result.Verdict = "" // so that it is judged anew
	}
	switch {
	case result.Outcome != "":
	case spec.State == types.SpecStateInterrupted:
		result.Reason = "it was interrupted"
	default:
		result.Reason = redact.Text(spec.Failure.Message)
	}
	if hasRun(spec) {
		result.Process = spec.ParallelProcess
		result.Start = spec.StartTime.Sub(whole.StartTime).Seconds()
		result.Seconds = spec.RunTime.Seconds()
		leaveOutDeployment(&result.Spec, spec)
	}
	for _, step := range spec.SpecEvents.WithType(types.SpecEventByStart) {
		result.Steps = append(result.Steps, report.Step{At: step.TimelineLocation.Time, Text: redact.Text(step.Message)})
	}
	return result
}

// problem finds the first thing that went wrong outside any spec.
func (l *leader) problem(whole ginkgo.Report) string {
	if l.badInput != nil {
		return redact.Text(l.badInput.Error())
	}
	if aborted := whole.SpecReports.WithState(types.SpecStateAborted); len(aborted) > 0 {
		return aborted[0].Failure.Message
	}
	failed := whole.SpecReports.WithLeafNodeType(types.NodeTypesForSuiteLevelNodes).WithState(types.SpecStateFailureStates)
	if len(failed) > 0 {
		earliest := slices.MinFunc(failed, func(a, b types.SpecReport) int { return a.ParallelProcess - b.ParallelProcess })
		return redact.Text(strings.TrimSpace(earliest.Failure.Message + " " + earliest.Failure.ForwardedPanic))
	}
	if len(l.plan.Lost) > 0 {
		return fmt.Sprintf("%s: %q", selection.ErrLost, l.plan.Lost)
	}
	return strings.Join(slices.Compact(whole.SpecialSuiteFailureReasons), "; ")
}
