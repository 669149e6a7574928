// Package verdict decides what a run's results mean. It is pure: results go in, and a run's record comes out.
package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// The labels by which a spec says what it needs, and which component it tests.
const (
	NeedsPrefix = "needs-"
	AboutPrefix = "about-"
)

// Unconfirmed labels a spec that has never passed against a real operator.
const Unconfirmed = "unconfirmed"

const doubt = "This spec has never passed against a real operator, so the fault may be its own. " +
	"If KAOS is right, send run.json to whoever maintains your copy of this suite."

// nothingPassed is the problem of a run that is red for no other reason. One shard of several may well have it.
const nothingPassed = "no spec passed, so this run shows nothing: each one chosen is a known failure or unsupported; choose more of them"

// A Result is one spec as its process saw it.
type Result struct {
	report.Spec
	// Lacks is the capability of a Lacking spec, and Reason says why the target lacks it.
	Lacks capability.Name
	// Attempts is above 1 for a spec that was run again after it failed.
	Attempts int
}

// Rules are what results are judged by.
type Rules struct {
	Known      known.List
	Components component.List
	Required   []capability.Name
}

// Spec gives a result its verdict.
func (r Rules) Spec(result Result) report.Spec {
	spec := result.Spec
	if spec.Failure != nil {
		spec.Failure = new(*spec.Failure)
	}
	if result.Outcome == report.Broken { // it may have been judged before it broke
		spec.Reason = ""
	}
	spec.Mended = false
	spec.Component = ""
	spec.Real = new(!slices.ContainsFunc(r.Components, func(part component.Component) bool {
		return !part.Real && slices.Contains(spec.Labels, AboutPrefix+part.Name)
	}))
	listed, unsettled := r.Known.For(spec.Text, r.Components), r.Known.Unsettled(spec.Text, r.Components)
	switch outcome := result.Outcome; {
	case outcome == report.LeftOut:
		spec.Verdict = report.Filtered
	case outcome == "":
		spec.Verdict, spec.Reason = report.Blocked, cmp.Or(spec.Reason, "the run ended before it")
	case outcome == report.Lacking:
		r.judgeLack(&spec, result.Lacks)
	case outcome == report.SetUpFailed:
		spec.Verdict, spec.Reason = report.Blocked, "its set-up failed"
	case outcome == report.CleanupFailed:
		spec.Verdict, spec.Reason = report.Failed, "its cleanup failed"
	case outcome == report.Broken:
		judgeFailure(&spec, slices.Concat(listed, unsettled))
	case result.Attempts > 1:
		failFor(&spec, "it failed, and passed only on attempt %d; remove FlakeAttempts", result.Attempts)
	case len(listed) > 0:
		failFor(&spec, "it passed, but %s lists it as a known failure; %s", listed[0].Position, wayOut(listed[0]))
	case len(unsettled) > 0 && !unsettled[0].MayPass:
		spec.Verdict, spec.Mended, spec.Reason = report.Passed, true, "mended: "+unsettled[0].Reason
	default:
		spec.Verdict = report.Passed
	}
	if spec.Verdict.Red() && result.Failure != nil && *spec.Real && slices.Contains(spec.Labels, Unconfirmed) {
		spec.Failure.Hint = strings.TrimSpace(spec.Failure.Hint + "\n" + doubt)
	}
	return spec
}

func wayOut(entry known.Failure) string {
	if entry.BuiltIn {
		return `if the fault is fixed, name the spec under "withdrawn" in the file of E2E_KNOWN_FAILURES`
	}
	return "remove that entry or narrow its versions"
}

func (r Rules) judgeLack(spec *report.Spec, name capability.Name) {
	spec.Verdict, spec.Reason = report.Unsupported, fmt.Sprintf("needs %s: %s", name, spec.Reason)
	if slices.Contains(r.Required, name) {
		failFor(spec, "E2E_REQUIRE names a capability that is missing. The spec %s", spec.Reason)
	} else if part, _ := r.Components.Find(name.Owner()); name.PromisedBy(r.Components) {
		failFor(spec, "%s %s is known to have a capability that is missing here. The spec %s", part.Name, part.Version, spec.Reason)
	}
}

func judgeFailure(spec *report.Spec, listed known.List) {
	spec.Verdict = report.Failed
	if entry, expected := listed.Expecting(*spec.Failure); expected {
		spec.Verdict, spec.Reason = report.KnownFailure, entry.Reason
		spec.Component = entry.Component
	} else if len(listed) > 0 {
		spec.Failure.Hint = fmt.Sprintf("It is a known failure, but fails in a new way. This is not the failure that %s expects: %s",
			listed[0].Position, cmp.Or(listed[0].Observed, listed[0].Expected))
		spec.Failure.Message += "\n\n" + spec.Failure.Hint
	}
}

// failFor fails a spec whose own assertions did not fail.
func failFor(spec *report.Spec, format string, args ...any) {
	spec.Verdict, spec.Reason = report.Failed, fmt.Sprintf(format, args...)
	spec.Failure = &failure.Failure{Message: spec.Reason}
}

// Run completes a run's record. It judges the results that have no verdict, such as those of specs that never ran.
func (r Rules) Run(run report.Run, results []Result) report.Run {
	run.Version, run.Components, run.Specs = report.FormatVersion, append(component.List{}, r.Components...), []report.Spec{}
	unchecked := map[string][]string{}
	for _, result := range results {
		spec := result.Spec
		if spec.Verdict == "" {
			spec = r.Spec(result)
		}
		run.Specs = append(run.Specs, spec)
		run.Retries += spec.Retries
		if part, _ := r.Components.Find(result.Lacks.Owner()); spec.Verdict == report.Unsupported && part.Version == component.Unknown {
			unchecked[part.Name] = append(unchecked[part.Name], string(result.Lacks))
		}
	}
	slices.SortFunc(run.Specs, func(a, b report.Spec) int { return cmp.Compare(a.Text, b.Text) })
	for _, part := range r.Components {
		if lacked := unchecked[part.Name]; lacked != nil {
			run.Notes = append(run.Notes, fmt.Sprintf("UNCHECKED: %s, in %d specs. The version of %s is unknown, so what is missing may be broken; set E2E_VERSIONS or E2E_REQUIRE",
				strings.Join(slices.Compact(slices.Sorted(slices.Values(lacked))), ", "), len(lacked), part.Name))
		}
	}
	run.Notes = append(run.Notes, r.withdrawals(run.Specs)...)
	return explained(run)
}

// explained adds what the cases left unchecked and untouched, and says why a run is red that has neither a problem nor a red spec.
func explained(run report.Run) report.Run {
	offered, used := map[string]bool{}, map[string]bool{}
	for _, spec := range run.Specs {
		run.Unchecked += len(spec.Unchecked)
		for _, name := range spec.Offers {
			offered[name] = true
		}
		for _, name := range spec.Used {
			used[name] = true
		}
	}
	run.Untouched = slices.DeleteFunc(slices.Sorted(maps.Keys(offered)), func(name string) bool { return used[name] })
	if !run.Green() && run.Problem == "" && run.Red() == nil {
		run.Problem = nothingPassed
	}
	return run
}

// withdrawals gives the lines that withdraw the mended faults. While those stay listed, one could come back unnoticed.
func (r Rules) withdrawals(specs []report.Spec) []string {
	var lines strings.Builder
	for _, spec := range specs {
		if entries := r.Known.Unsettled(spec.Text, r.Components); spec.Mended && entries[0].BuiltIn {
			fmt.Fprintf(&lines, "\n  - spec: %q", spec.Text)
			if part, _ := r.Components.Find(entries[0].Component); part.Release() != nil {
				fmt.Fprintf(&lines, "\n    versions: \">=%s\"", part.Release())
			}
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	return []string{"To make a mended fault red if it comes back, put these lines in the file of E2E_KNOWN_FAILURES:\nwithdrawn:" + lines.String()}
}
