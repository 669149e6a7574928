package report

import "math"

// A duration has changed when it differs by both of these. page/baseline.js applies the same rules.
const (
	changedSeconds = 1.0
	changedFactor  = 1.5
)

// Absent is the verdict of a spec that a run does not have.
const Absent Verdict = "absent"

// A Change is a spec whose verdict or duration differs between two runs.
type Change struct {
	Text                   string
	Before, After          Verdict
	OldSeconds, NewSeconds float64
}

// Regression is true for a spec that turned red, or that passed and now fails as known or is unsupported.
// One that a filter left out, or that is gone, is no observation.
func (c Change) Regression() bool {
	return c.After.Red() && !c.Before.Red() || c.Before == Passed && (c.After == KnownFailure || c.After == Unsupported)
}

// Compare lists the changes from one run to another.
func Compare(before, after Run) (changes []Change) {
	unmatched := map[string]Spec{}
	for _, spec := range before.Specs {
		unmatched[spec.Text] = spec
	}
	for _, spec := range after.Specs {
		old, found := unmatched[spec.Text]
		if !found {
			old.Verdict = Absent
		}
		delete(unmatched, spec.Text)
		longer, shorter := math.Max(old.Seconds, spec.Seconds), math.Min(old.Seconds, spec.Seconds)
		if old.Verdict != spec.Verdict || longer-shorter >= changedSeconds && longer >= shorter*changedFactor {
			changes = append(changes, Change{spec.Text, old.Verdict, spec.Verdict, old.Seconds, spec.Seconds})
		}
	}
	for _, spec := range before.Specs {
		if _, gone := unmatched[spec.Text]; gone {
			changes = append(changes, Change{Text: spec.Text, Before: spec.Verdict, After: Absent, OldSeconds: spec.Seconds})
		}
	}
	return changes
}
