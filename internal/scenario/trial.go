package scenario

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/unique"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/write"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
)

const shownBytes = 400

// A trial is one case, as its spec runs it.
type trial struct {
	Options
	run     *session.Session
	running *runner.Runner
	format.Case
}

// A try is one playing of a case.
type try struct {
	// failure is the first thing that was wrong, or nil.
	failure *failure.Failure
	// forbidden is set, beside failure, if a never was broken or could not be seen.
	forbidden *failure.Failure
	calls     []report.Call
}

// A tally sums up a case's tries.
type tally struct {
	report.Rate
	// firstFailed and firstForbidden are zero until there is such a try.
	firstFailed, firstForbidden try
}

func (t *tally) add(result try) {
	if result.failure == nil {
		t.Passed++
	} else if t.firstFailed.failure == nil {
		t.firstFailed = result
	}
	if result.forbidden != nil && t.firstForbidden.forbidden == nil {
		t.firstForbidden = result
	}
}

// verdict gives the failure that makes the case red, or nil, with the calls of its try.
func (t tally) verdict(minPass float64) (*failure.Failure, []report.Call) {
	if float64(t.Passed)/float64(t.Tries) < minPass || t.Passed == 0 {
		return t.firstFailed.failure, t.firstFailed.calls
	}
	if t.firstForbidden.forbidden == nil {
		return nil, nil
	}
	found := *t.firstForbidden.forbidden
	found.Hint = strings.TrimSpace(fmt.Sprintf("%d of %d tries passed, but no pass rate excuses a never.\n%s", t.Passed, t.Tries, found.Hint))
	return &found, t.firstForbidden.calls
}

func (t trial) repeat() {
	sum := tally{Rate: report.Rate{Tries: t.Repeat}}
	for i := 0; i < t.Repeat && t.run.Node.Err() == nil; i++ {
		sum.add(t.try(sum))
	}
	spec := &t.run.Spec.Spec
	spec.Used = sortedSet(spec.Used)
	spec.Unchecked = sortedSet(spec.Unchecked)
	if t.Live || t.Repeat > 1 {
		spec.Rate = &sum.Rate
	}
	if found, calls := sum.verdict(t.minPass()); found != nil {
		spec.Calls = calls
		worker.FailAt(found.Location, *found)
	}
}

// minPass is the case's own, or else the run's.
func (t trial) minPass() float64 { return cmp.Or(t.Case.MinPass, t.Options.MinPass) }

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// try plays the case once, with users and sessions of its own.
func (t trial) try(earlier tally) (result try) {
	var limit time.Duration
	if t.Fresh.Workloads != nil {
		limit = 3 * t.run.Info.Limits.Ready
	}
	for _, turn := range t.Turns {
		limit += runner.Limit(turn, t.Live, t.run.Info.Limits)
	}
	ctx, cancel := t.run.BoundBy(limit)
	defer cancel()
	spec := &t.run.Spec.Spec
	spec.Calls, spec.Replies = nil, nil
	playing, err := t.running.Begin(ctx, unique.Text("case"), t.Fresh.Servers)
	if err != nil {
		return try{failure: unplayable(err, t.Turns[0])}
	}
	defer func() {
		ctx, cancel := t.run.BoundBy(0) // the turns may have used up theirs
		defer cancel()
		if err := playing.End(ctx); err != nil {
			result.failure = cmp.Or(result.failure, unplayable(err, t.Turns[0]))
		}
		result.calls = spec.Calls
	}()
	if err := t.running.Renew(ctx, t.Fresh); err != nil {
		return try{failure: unplayable(err, t.Turns[0])}
	}
	var conversation []string
	for i, written := range t.Turns {
		ginkgo.By(fmt.Sprintf("turn %d, to %s", i+1, addressee(written)))
		var seen runner.Turn
		turn, err := playing.Fill(written)
		if err == nil {
			seen, err = playing.Play(ctx, turn)
		}
		t.record(turn, seen)
		result = t.check(ctx, playing, turn, seen, err)
		if result.failure == nil {
			conversation = append(conversation, transcript(turn, seen.Trace)...)
			continue
		}
		// Only the first of each kind may be reported, and reading the pods' logs takes time.
		if earlier.firstFailed.failure == nil {
			t.explain(ctx, result.failure, conversation, turn, seen)
		}
		if result.forbidden != nil && earlier.firstForbidden.forbidden == nil {
			t.explain(ctx, result.forbidden, conversation, turn, seen)
		}
		break
	}
	return result
}

// explain adds to a turn's failure what led to it.
func (t trial) explain(ctx context.Context, found *failure.Failure, before []string, turn format.Turn, seen runner.Turn) {
	if len(seen.Steps) > 0 && strings.Contains(found.Observed, seen.Steps[0].String()) {
		seen.Steps = nil // the failure lists them
	}
	found.Conversation = strings.Join(slices.Concat(before, transcript(turn, seen.Trace)), "\n")
	found.Warnings = strings.Join(t.running.Warnings(ctx, seen.Began), "\n")
	found.Hint = runner.RefusalHint(seen.Refused)
}

func unplayable(err error, turn format.Turn) *failure.Failure {
	f := failure.FromError(err)
	f.Cause = cmp.Or(f.Cause, Unplayable)
	f.Location = turn.At()
	return &f
}

// record adds what a turn did to the spec's report.
func (t trial) record(turn format.Turn, seen runner.Turn) {
	spec := &t.run.Spec.Spec
	for _, remark := range t.running.NewRemarks() {
		t.run.Spec.Notes = append(t.run.Spec.Notes, redact.Text(fmt.Sprintf("Note: in %s, %s", t.running.Name, remark)))
	}
	for _, step := range seen.Steps {
		spec.Calls = append(spec.Calls, step.ForReport())
	}
	spec.Used = append(spec.Used, seen.Used(turn)...)
	if t.Live {
		replies := ""
		if !t.running.Deployed() || seen.Gaps == nil {
			replies = write.Replies(seen.Replies)
		}
		spec.Replies = append(spec.Replies, replies)
	}
}

func (t trial) checker() checker.Checker {
	given := t.run.Settings
	return checker.Checker{
		Live:           t.Live,
		AllowUnchecked: t.AllowUnchecked,
		Judge:          checker.Judge{URL: given.JudgeURL, Model: given.JudgeModel, Key: strings.TrimSpace(os.Getenv(settings.JudgeKey))},
		Folder:         t.running.Path("."),
		Known:          t.run.Known,
		Limits:         t.run.Info.Limits,
	}
}

// check decides a turn. playErr is what kept it from being played to its end.
func (t trial) check(ctx context.Context, playing *runner.Case, turn format.Turn, seen runner.Turn, playErr error) try {
	if playErr != nil && seen.Hung == "" {
		return try{failure: unplayable(playErr, turn), forbidden: t.checker().Forbidden(ctx, turn, seen.Trace)}
	}
	verdict := t.checker().Turn(ctx, turn, seen.Trace)
	playing.Save(verdict.Saved)
	spec := &t.run.Spec.Spec
	spec.Unchecked = append(spec.Unchecked, verdict.Unchecked...)
	spec.Reasons = append(spec.Reasons, verdict.Reasons...)
	return try{failure: verdict.Finding, forbidden: verdict.Forbidden}
}

func addressee(turn format.Turn) string {
	if turn.Call != nil {
		return turn.Call.Server
	}
	if verb, workload := turn.Outage(); verb != "" {
		return verb + " " + workload
	}
	return turn.To
}

// transcript gives a turn as lines that a person reads.
func transcript(turn format.Turn, trace checker.Trace) (lines []string) {
	user := cmp.Or(turn.As, "user")
	switch {
	case turn.IsOutage():
		return []string{"(" + addressee(turn) + ")"}
	case turn.Remember != "":
		return []string{fmt.Sprintf("%s remembers of %s: %s", turn.To, user, redact.Clip(turn.Remember, shownBytes))}
	case turn.Call == nil:
		lines = append(lines, fmt.Sprintf("%s > %s: %s", user, turn.To, redact.Clip(cmp.Or(turn.User, turn.Task, "(its next iteration)"), shownBytes)))
	}
	for _, step := range trace.Steps {
		lines = append(lines, "  "+redact.Clip(step.String(), shownBytes))
	}
	if turn.Call == nil && trace.Hung == "" {
		lines = append(lines, fmt.Sprintf("%s: %s", turn.To, redact.Clip(trace.Answer, shownBytes)))
	}
	return lines
}
