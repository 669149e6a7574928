// Package releases judges runs on published agent runtimes, and compares them.
package releases

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// The verdicts of a release.
const (
	Green    = "green"
	Red      = "red"
	Unusable = "unusable"
)

// A Release is the result of one run.
type Release struct {
	Version string `json:"version"`
	Verdict string `json:"verdict"`
	// Note says how it was installed, or why it is unusable.
	Note  string `json:"note,omitempty"`
	Specs []Spec `json:"specs"`
}

// A Spec is one spec that was chosen.
type Spec struct {
	Text    string         `json:"text"`
	Verdict report.Verdict `json:"verdict"`
	Outcome report.Outcome `json:"outcome,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	// Needs are its capabilities.
	Needs []string `json:"needs,omitempty"`
}

// Judge calls a release unusable if no spec could look at it.
func Judge(version string, run report.Run) Release {
	agent, _ := run.Components.Find(component.Agent)
	release := Release{Version: version, Verdict: Red, Note: agent.Note, Specs: []Spec{}}
	observed := false
	for _, spec := range run.Specs {
		entry := Spec{Text: spec.Text, Verdict: spec.Verdict, Outcome: spec.Outcome, Reason: spec.Reason}
		for _, label := range spec.Labels {
			if name, needed := strings.CutPrefix(label, verdict.NeedsPrefix); needed {
				entry.Needs = append(entry.Needs, name)
			}
		}
		if spec.Verdict != report.Filtered {
			release.Specs, observed = append(release.Specs, entry), observed || spec.Verdict != report.Blocked
		}
	}
	if run.Green() {
		release.Verdict = Green
	} else if !observed {
		release.Verdict = Unusable
	}
	if run.Problem != "" {
		release.Note = run.Problem
	}
	return release
}

// An Outcome is what a release does with the specs of a bisection, whatever the known-failure lists say.
type Outcome string

// The outcomes.
const (
	Passes  Outcome = "passes"
	Fails   Outcome = "fails"
	Unknown Outcome = "does not run"
)

// Outcome is Fails if any spec failed on its own assertion.
func (r Release) Outcome() Outcome {
	outcome := Unknown
	for _, spec := range r.Specs {
		switch spec.Outcome {
		case report.Broken:
			return Fails
		case report.Held:
			outcome = Passes
		}
	}
	if slices.ContainsFunc(r.Specs, func(spec Spec) bool { return spec.Verdict == report.Blocked }) {
		return Unknown
	}
	return outcome
}

// ErrWrongEnd marks a good release that is not good, or a bad one that is not bad.
var ErrWrongEnd = errors.New("choose another")

// Bisect takes versions from a good one to a bad one, in either order of time. It returns
// the last that passes and the first that fails, with those between that could not tell.
func Bisect(ctx context.Context, versions []string, try func(context.Context, string) (Release, error)) ([]string, error) {
	for i, want := range []Outcome{Passes, Fails} {
		version := versions[i*(len(versions)-1)]
		if release, err := try(ctx, version); err != nil {
			return nil, err
		} else if got := release.Outcome(); got != want {
			flag := map[Outcome]string{Passes: "--good", Fails: "--bad"}[want]
			return nil, fmt.Errorf("%s must name a release on which the spec %s, and on %s it %s; %w", flag, want, version, got, ErrWrongEnd)
		}
	}
	for open := slices.Clone(versions); ; {
		if len(open) == 2 {
			return versions[slices.Index(versions, open[0]) : slices.Index(versions, open[1])+1], nil
		}
		middle := len(open) / 2
		release, err := try(ctx, open[middle])
		if err != nil {
			return nil, err
		}
		switch release.Outcome() {
		case Passes:
			open = open[middle:]
		case Fails:
			open = open[:middle+1]
		default:
			open = slices.Delete(open, middle, middle+1)
		}
	}
}
