package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/evidence"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
)

func specsByText(ginkgoReport ginkgo.Report) map[string]types.SpecReport {
	specs := map[string]types.SpecReport{}
	for _, spec := range ginkgoReport.SpecReports.WithLeafNodeType(types.NodeTypeIt) {
		specs[spec.FullText()] = spec
	}
	return specs
}

func checkWritable(dir string) error {
	probe := filepath.Join(dir, fmt.Sprint(".writable-", os.Getpid()))
	if err := report.WriteFile(probe, nil); err != nil {
		return fmt.Errorf("E2E_ARTIFACTS: %w; name a folder that can be written", err)
	}
	return os.Remove(probe)
}

func writeReports(ginkgoReport ginkgo.Report) {
	run := buildRun(ginkgoReport)
	fmt.Fprint(console, run.Console())
	if process.settings.Keep && !run.Green() {
		fmt.Fprintln(console, keptNote())
	}
	err := run.Write(process.settings.Artifacts)
	if err == nil {
		fmt.Fprintf(console, "Report: %s\n", filepath.Join(process.settings.Artifacts, "report.html"))
	}
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		summary, _ := os.ReadFile(path) // earlier steps' text, if any
		err = errors.Join(err, os.WriteFile(path, append(summary, run.Markdown()...), 0o644))
	}
	must(err)
	if !run.Green() && ginkgoReport.SuiteSucceeded {
		fail(run.Problem)
	}
}

func keptNote() string {
	if !process.settings.Cluster {
		return "E2E_KEEP kept nothing, since the sandbox ended with the run; use make sandbox-up first."
	}
	return "E2E_KEEP kept what the failed specs created; make e2e-clean removes it."
}

func buildRun(ginkgoReport ginkgo.Report) report.Run {
	run := report.Run{
		Version: report.FormatVersion, Started: ginkgoReport.StartTime, Seconds: ginkgoReport.RunTime.Seconds(),
		Processes: ginkgoReport.SuiteConfig.ParallelTotal, Components: component.List{}, Problem: problemOf(ginkgoReport), Specs: []report.Spec{},
	}
	if t := first.target; t != nil {
		run.ID, run.Target, run.Components = t.Run, redact.Text(t.Name), append(run.Components, t.Components...)
	}
	results := specsByText(ginkgoReport)
	// A failed set-up or an abort leaves specs out of Ginkgo's report, so start from the preview.
	for text, spec := range first.preview {
		result, reported := results[text]
		if !reported {
			result = spec
			result.State = types.SpecStateSkipped
		}
		run.Specs = append(run.Specs, buildSpec(result, run))
	}
	slices.SortFunc(run.Specs, func(a, b report.Spec) int { return cmp.Compare(a.Text, b.Text) })

	if !run.Green() && run.Problem == "" && run.Count(report.Failed, "")+run.Count(report.Blocked, "") == 0 {
		run.Problem = whyNothingPassed(run)
	}
	if defect, err := sandbox.FindDefect(process.settings.Defect); err == nil {
		run.Defect = run.Judge(defect.Name, regexp.MustCompile(defect.About), first.triggers)
	}
	return run
}

// problemOf finds the first thing that went wrong outside any spec.
func problemOf(ginkgoReport ginkgo.Report) string {
	if process.badInput != nil {
		return redact.Text(process.badInput.Error())
	}
	if aborted := ginkgoReport.SpecReports.WithState(types.SpecStateAborted); len(aborted) > 0 {
		return aborted[0].Failure.Message
	}
	failed := ginkgoReport.SpecReports.WithLeafNodeType(types.NodeTypesForSuiteLevelNodes).WithState(types.SpecStateFailureStates)
	if len(failed) > 0 {
		earliest := slices.MinFunc(failed, func(a, b types.SpecReport) int { return a.ParallelProcess - b.ParallelProcess })
		return redact.Text(earliest.Failure.Message + " " + earliest.Failure.ForwardedPanic)
	}
	return strings.Join(slices.Compact(ginkgoReport.SpecialSuiteFailureReasons), "; ")
}

func buildSpec(result types.SpecReport, run report.Run) (spec report.Spec) {
	for _, entry := range result.ReportEntries {
		if entry.Name == recordEntry {
			_ = json.Unmarshal([]byte(entry.StringRepresentation()), &spec) // written by recordSpec
		}
	}
	spec.Text, spec.Labels = result.FullText(), result.Labels()
	if len(result.SpecEvents) > 0 {
		spec.Process, spec.Start, spec.Seconds = result.ParallelProcess, result.StartTime.Sub(run.Started).Seconds(), result.RunTime.Seconds()
	}
	for _, step := range result.SpecEvents.WithType(types.SpecEventByStart) {
		spec.Steps = append(spec.Steps, report.Step{At: step.TimelineLocation.Time, Text: redact.Text(step.Message)})
	}

	switch {
	case first.preview[spec.Text].State != types.SpecStatePassed:
		spec.Verdict, spec.Reason = report.Filtered, "left out by the label filter or the focus"
	case result.State == types.SpecStatePassed:
		spec.Verdict = report.Passed
	case result.State.Is(types.SpecStateFailed | types.SpecStatePanicked | types.SpecStateTimedout):
		explainFailure(&spec, result.Failure)
	case spec.Verdict == report.KnownFailure:
		spec.Failure.Expected, spec.Failure.Observed = evidence.Split(spec.Failure.Message)
		spec.Failure.Rerun = rerunCommand(spec.Text)
	case spec.Verdict != report.Unsupported:
		spec.Verdict, spec.Reason = report.Blocked, cmp.Or(result.Failure.Message, "the run ended before it")
	}
	return spec
}

func explainFailure(spec *report.Spec, failure types.Failure) {
	switch {
	case spec.Reason != "" && spec.Verdict != report.KnownFailure:
		spec.Verdict = report.Failed
	case failure.FailureNodeType.Is(types.NodeTypesAllowedDuringCleanupInterrupt):
		spec.Verdict, spec.Reason = report.Failed, "its cleanup failed"
	case spec.Verdict == report.Blocked || failure.FailureNodeType != types.NodeTypeIt:
		spec.Verdict, spec.Reason = report.Blocked, "its set-up failed"
	default:
		spec.Verdict = report.Failed
	}
	if spec.Failure == nil {
		spec.Failure = &report.Failure{}
	}
	f := spec.Failure
	f.Message = redact.Text(strings.TrimSpace(failure.Message + "\n" + failure.ForwardedPanic))
	f.Location = checkout.Short(failure.Location.String())
	f.Expected, f.Observed = evidence.Split(f.Message)
	f.Rerun = rerunCommand(spec.Text)
}
