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
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/judge"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/play"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/write"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
)

const shownBytes = 400

// A trial is one case, as its spec runs it.
type trial struct {
	Options
	run  *session.Session
	cast *play.Cast
	format.Case
}

func (t trial) repeat() {
	spec, rate := &t.run.Spec.Spec, report.Rate{Tries: t.Repeat}
	var first *failure.Failure
	var calls []report.Call
	for i := 0; i < rate.Tries && t.run.Node.Err() == nil; i++ {
		if found := t.try(first == nil); found == nil {
			rate.Passed++
		} else if first == nil {
			first, calls = found, spec.Calls
		}
	}
	spec.Used, spec.Unchecked = slices.Compact(slices.Sorted(slices.Values(spec.Used))), slices.Compact(slices.Sorted(slices.Values(spec.Unchecked)))
	if t.Live || rate.Tries > 1 {
		spec.Rate = &rate
	}
	if first != nil && (rate.Passed == 0 || float64(rate.Passed)/float64(rate.Tries) < t.MinPass) {
		spec.Calls = calls
		worker.FailAt(first.Location, *first)
	}
}

// try plays the case once, with users and sessions of its own.
func (t trial) try(explain bool) (found *failure.Failure) {
	var limit time.Duration
	for _, turn := range t.Turns {
		limit += play.Limit(turn, t.Live, t.run.Info.Limits)
	}
	ctx, cancel := t.run.BoundBy(limit)
	defer cancel()
	spec := &t.run.Spec.Spec
	spec.Calls, spec.Replies = nil, nil
	playing, err := t.cast.Begin(ctx, unique.Text("case"), t.Fresh)
	if err != nil {
		return unplayable(err, t.Turns[0])
	}
	defer func() {
		if err := playing.End(ctx); err != nil {
			found = cmp.Or(found, unplayable(err, t.Turns[0]))
		}
	}()
	var conversation []string
	for i, turn := range t.Turns {
		ginkgo.By(fmt.Sprintf("turn %d, to %s", i+1, addressee(turn)))
		seen, err := playing.Play(ctx, turn)
		if found = t.judge(ctx, turn, seen, err); found != nil && len(seen.Steps) > 0 && strings.Contains(found.Observed, seen.Steps[0].String()) {
			seen.Steps = nil // the finding lists them
		}
		if conversation = append(conversation, transcript(turn, seen.Trace)...); found != nil && explain {
			found.Conversation, found.Warnings = strings.Join(conversation, "\n"), strings.Join(t.cast.Warnings(ctx, seen.Began), "\n")
			found.Hint = play.RefusalHint(seen.Refused)
		}
		if found != nil {
			break
		}
	}
	return found
}

func unplayable(err error, turn format.Turn) *failure.Failure {
	f := failure.FromError(err)
	f.Cause, f.Location = cmp.Or(f.Cause, "the turn could not be played"), turn.At()
	return &f
}

func (t trial) judge(ctx context.Context, turn format.Turn, seen play.Turn, err error) *failure.Failure {
	spec, given := &t.run.Spec.Spec, t.run.Settings
	for _, remark := range t.cast.NewRemarks() {
		t.run.Spec.Notes = append(t.run.Spec.Notes, redact.Text(fmt.Sprintf("Note: in %s, %s", t.cast.Name, remark)))
	}
	for _, step := range seen.Steps {
		spec.Calls = append(spec.Calls, step.ForReport())
	}
	if spec.Used = append(spec.Used, seen.Used(turn)...); t.Live {
		replies := ""
		if !t.cast.Deployed() || seen.Gaps == nil {
			replies = write.Replies(seen.Replies)
		}
		spec.Replies = append(spec.Replies, replies)
	}
	if err != nil && seen.Hung == "" {
		return unplayable(err, turn)
	}
	verdict := judge.Judge{
		Live: t.Live, AllowUnchecked: t.AllowUnchecked, Folder: t.cast.Path("."), Known: t.run.Known, Limits: t.run.Info.Limits,
		Model: judge.Model{URL: given.JudgeURL, Name: given.JudgeModel, Key: strings.TrimSpace(os.Getenv(settings.JudgeKey))},
	}.Turn(ctx, turn, seen.Trace)
	spec.Unchecked, spec.Reasons = append(spec.Unchecked, verdict.Unchecked...), append(spec.Reasons, verdict.Reasons...)
	return verdict.Finding
}

func addressee(turn format.Turn) string {
	return cmp.Or(turn.Call, &format.DirectCall{Server: turn.To}).Server
}

// transcript gives a turn as lines that a person reads.
func transcript(turn format.Turn, trace judge.Trace) (lines []string) {
	user := cmp.Or(turn.As, "user")
	switch {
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
