// Package compare finds what changed between two runs, and words it for a console or a pull request. It is pure.
package compare

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// A duration has changed when it differs by both of these. page/baseline.js has the same limits.
const (
	changedSeconds = 1.0
	changedFactor  = 1.5
)

// Absent is the verdict of a spec that a run does not have.
const Absent report.Verdict = "absent"

// Options say what is no regression.
type Options struct {
	// AllowGone is for a change that removes, renames or leaves out cases on purpose.
	AllowGone bool
}

// A Review is all that changed from one run to another.
type Review struct {
	Before, After report.Run
	// Regressions and Changed have other verdicts than before, and Durations the same.
	Regressions, Changed, Durations []Change
	// Rates are the cases that passed another share of their tries.
	Rates []Change
	// Filtered counts the specs that only one of the runs chose.
	Filtered     int
	Locks, Calls []Diff
	Costs        []CostChange
}

// A Change is one spec in both runs. In a run that lacks it, its verdict is Absent.
type Change struct {
	Text          string
	Before, After report.Spec
}

// A Diff is a unified diff, with the lock file or the case that it is about.
type Diff struct {
	Name, Text string
	// Stale is true for a lock file that does not say what the new run saw.
	Stale bool
}

// Runs compares two runs.
func Runs(before, after report.Run, o Options) Review {
	r := Review{Before: before, After: after, Costs: costChanges(before, after)}
	sameChoice := choseAlike(before, after)
	for _, c := range pairs(before, after) {
		// A filtered or sharded run lists what it left out, so a case that it does not list is really gone.
		gone := c.Before.IsCase() && (c.After.Verdict == Absent || sameChoice && c.Before.Verdict != report.Filtered && c.After.Verdict == report.Filtered)
		switch {
		case c.gotWorse() || gone && !o.AllowGone:
			r.Regressions = append(r.Regressions, c)
		case c.Before.Verdict == c.After.Verdict:
			if c.tookOtherTime() {
				r.Durations = append(r.Durations, c)
			}
		case !gone && (c.Before.Verdict == report.Filtered || c.After.Verdict == report.Filtered):
			r.Filtered++
		default:
			r.Changed = append(r.Changed, c)
		}
		if old, now := c.Before.Rate, c.After.Rate; old != nil && now != nil && old.Passed*now.Tries != now.Passed*old.Tries {
			r.Rates = append(r.Rates, c)
		}
		r.addLock(c)
		r.addCalls(c)
	}
	return r
}

// pairs joins the specs by their texts. A run that was refused or killed lists none, so it says nothing of what is gone.
func pairs(before, after report.Run) (all []Change) {
	unmatched := map[string]report.Spec{}
	for _, spec := range before.Specs {
		unmatched[spec.Text] = spec
	}
	for _, spec := range after.Specs {
		old, found := unmatched[spec.Text]
		if !found {
			old.Verdict = Absent
		}
		delete(unmatched, spec.Text)
		all = append(all, Change{Text: spec.Text, Before: old, After: spec})
	}
	if len(after.Specs) == 0 && after.Problem != "" {
		return nil
	}
	for _, spec := range before.Specs {
		if _, gone := unmatched[spec.Text]; gone {
			all = append(all, Change{Text: spec.Text, Before: spec, After: report.Spec{Verdict: Absent}})
		}
	}
	return all
}

// choseAlike is true if a case that only the old run chose must itself have changed, as by losing a tag.
// Shards never do, since a new case may move others from one to another.
func choseAlike(before, after report.Run) bool {
	sameFilters := before.Selection != nil && reflect.DeepEqual(before.Selection, after.Selection)
	return sameFilters && before.Shard+after.Shard == "" && isScripted(before) == isScripted(after) && !after.DryRun
}

func isScripted(run report.Run) bool {
	_, found := run.Parts.Find(report.ScriptedModel)
	return found
}

func (c Change) gotWorse() bool {
	before, after := c.Before.Verdict, c.After.Verdict
	return after.Red() && !before.Red() || before == report.Passed && (after == report.KnownFailure || after == report.Unsupported)
}

func (c Change) tookOtherTime() bool {
	before, after := secondsOfATry(c.Before), secondsOfATry(c.After)
	longer, shorter := max(before, after), min(before, after)
	return longer-shorter >= changedSeconds && longer >= shorter*changedFactor
}

func secondsOfATry(spec report.Spec) float64 {
	if spec.Rate == nil {
		return spec.Seconds
	}
	return spec.Seconds / float64(max(1, spec.Rate.Tries))
}

// Err says why the change is not to be accepted, or is nil. No time, call or lock decides that.
func (r Review) Err() error {
	isGone := func(c Change) bool { return !c.gotWorse() }
	switch {
	case slices.ContainsFunc(r.Regressions, isGone):
		return fmt.Errorf("%d regressed; if a case is meant to be gone or renamed, give --allow-gone", len(r.Regressions))
	case len(r.Regressions) > 0:
		return fmt.Errorf("%d regressed", len(r.Regressions))
	case r.After.Problem != "" || r.Before.Green() && !r.After.Green():
		return fmt.Errorf("the new run is red: %s", r.After.Problem)
	}
	return nil
}
