package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/progress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
)

const (
	resultEntry = "kaos-acceptance result"
	ownFailures = types.SpecStateFailed | types.SpecStatePanicked | types.SpecStateTimedout
)

// Contract compares one observed object with the expected one, and puts both in the report.
func Contract(observed, expected any) {
	asJSON := func(value any) json.RawMessage {
		var tree any
		text, err := json.Marshal(value)
		must(errors.Join(err, json.Unmarshal(text, &tree)))
		text, _ = json.Marshal(redact.Tree(tree)) // it was JSON a moment ago
		return text
	}
	own.Spec.Comparisons = append(own.Spec.Comparisons, report.Comparison{Expected: asJSON(expected), Observed: asJSON(observed)})
	gomega.Expect(observed).To(gomega.Equal(expected))
}

// recordSpec runs after each spec and before its cleanup. It hands the result to the first process in Ginkgo's report.
func recordSpec(ctx ginkgo.SpecContext) {
	spec := ginkgo.CurrentSpecReport()
	addOwnFailure(&own.Spec, spec)
	own.Spec.Notes = slices.Compact(slices.Sorted(slices.Values(own.Spec.Notes)))
	result := own.EndSpec(ctx, spec.StartTime)
	progress.Send(progress.Event{Verdict: own.Rules().Spec(result).Verdict})
	text, err := json.Marshal(result)
	must(err)
	ginkgo.AddReportEntry(resultEntry, string(text), ginkgo.ReportEntryVisibilityNever)
}

// addOwnFailure takes over a failure that only Ginkgo has seen: one by its own Fail, in a goroutine or a cleanup, or by a time limit.
func addOwnFailure(result *verdict.Result, spec types.SpecReport) {
	inCleanup := spec.Failure.FailureNodeType.Is(types.NodeTypesAllowedDuringCleanupInterrupt)
	if !spec.State.Is(ownFailures) || result.Outcome != "" && !inCleanup && own.Rules().Spec(*result).Verdict.Red() {
		return
	}
	message := redact.Text(strings.TrimSpace(spec.Failure.Message + "\n" + spec.Failure.ForwardedPanic))
	result.Failure = &failure.Failure{Message: message, Observed: message, Location: checkout.Source(spec.Failure.Location.String())}
	switch {
	case inCleanup:
		result.Outcome = report.CleanupFailed
	case spec.Failure.FailureNodeType == types.NodeTypeIt:
		result.Outcome = report.Broken
	default:
		result.Outcome = report.SetUpFailed
	}
}

// results starts from the selection, since a failed set-up or an abort leaves specs out of Ginkgo's report.
func (r *run) results(whole ginkgo.Report) (results []verdict.Result) {
	reported := map[string]types.SpecReport{}
	for _, spec := range whole.SpecReports.WithLeafNodeType(types.NodeTypeIt) {
		reported[spec.FullText()] = spec
	}
	for _, listed := range r.Specs {
		result := resultOf(reported[listed.Text], whole)
		result.Text, result.Labels, result.Group, result.Location = listed.Text, listed.Labels, listed.Container, listed.Location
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
	for _, text := range r.plan.Lost {
		results = append(results, verdict.Result{Spec: report.Spec{Text: text, Labels: []string{}, Reason: "it was red, and no spec has this text now"}})
	}
	return results
}

func resultOf(spec types.SpecReport, whole ginkgo.Report) (result verdict.Result) {
	for _, entry := range spec.ReportEntries {
		if entry.Name == resultEntry && (result.Outcome == "" || result.Outcome == report.Held) { // a first failure stays
			_ = json.Unmarshal([]byte(entry.StringRepresentation()), &result) // written by recordSpec
		}
	}
	if addOwnFailure(&result, spec); result.Outcome == "" && spec.State == types.SpecStateInterrupted {
		result.Reason = "it was interrupted"
	} else if result.Outcome == "" {
		result.Reason = redact.Text(spec.Failure.Message)
	}
	if len(spec.SpecEvents) > 0 {
		result.Process, result.Start, result.Seconds = spec.ParallelProcess, spec.StartTime.Sub(whole.StartTime).Seconds(), spec.RunTime.Seconds()
	}
	for _, step := range spec.SpecEvents.WithType(types.SpecEventByStart) {
		result.Steps = append(result.Steps, report.Step{At: step.TimelineLocation.Time, Text: redact.Text(step.Message)})
	}
	return result
}

// problem finds the first thing that went wrong outside any spec.
func (r *run) problem(whole ginkgo.Report) string {
	if r.badInput != nil {
		return redact.Text(r.badInput.Error())
	}
	if aborted := whole.SpecReports.WithState(types.SpecStateAborted); len(aborted) > 0 {
		return aborted[0].Failure.Message
	}
	if failed := whole.SpecReports.WithLeafNodeType(types.NodeTypesForSuiteLevelNodes).WithState(types.SpecStateFailureStates); len(failed) > 0 {
		earliest := slices.MinFunc(failed, func(a, b types.SpecReport) int { return a.ParallelProcess - b.ParallelProcess })
		return redact.Text(strings.TrimSpace(earliest.Failure.Message + " " + earliest.Failure.ForwardedPanic))
	}
	if len(r.plan.Lost) > 0 {
		return fmt.Sprintf("%s: %q", selection.ErrLost, r.plan.Lost)
	}
	return strings.Join(slices.Compact(whole.SpecialSuiteFailureReasons), "; ")
}
