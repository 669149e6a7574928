package worker

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
)

const maxMessageBytes = 8 << 10

// Must fails with the error's own words.
func Must(err error) {
	if err != nil {
		fail(err.Error(), failure.FromError(err))
	}
}

// SetUp is Must for a step whose failure blocks a spec rather than fails it.
func SetUp(err error) {
	if errors.Is(err, deploy.ErrSharedBroken) {
		own.GiveUp(err)
	}
	if err != nil {
		own.Spec.Outcome = report.SetUpFailed
		Must(err)
	}
}

// FailAt fails a spec that a file describes, and not Go.
func FailAt(location string, f failure.Failure) {
	f.Location = location
	fail(strings.TrimSpace(fmt.Sprintf("%s\nexpected: %s\nobserved: %s", f.Cause, f.Expected, f.Observed)), f)
}

// fail is where every failure passes through, and so is redacted.
func fail(message string, f failure.Failure) {
	f.Message = message
	skip, location := specsOwnLine()
	f.Location = cmp.Or(f.Location, location)
	if f.Object != "" {
		f.Observed += "\n(" + f.Object + ")"
		f.Object = ""
	}
	for _, text := range []*string{&f.Message, &f.Cause, &f.Expected, &f.Observed, &f.Hint, &f.Conversation, &f.Warnings} {
		*text = redact.Clip(*text, maxMessageBytes)
	}

	node := runningNode()
	if !node.Is(specNodes) {
		ginkgo.Fail(f.Message, skip)
	}
	abortIfEnded()
	if own.Node.Err() != nil { // by Ctrl-C, by its own time limit, or by another spec under --fail-fast
		own.Spec.Outcome = ""
		ginkgo.Skip("the run ended during it", skip)
	}
	own.Spec.Failure = &f
	if node != types.NodeTypeIt || own.Spec.Outcome == report.SetUpFailed {
		conclude(report.SetUpFailed, skip+1)
	} else {
		conclude(report.Broken, skip+1)
	}
}

// conclude gives the running spec its verdict, and tells Ginkgo. A skip keeps a known failure from counting as a pass.
func conclude(outcome report.Outcome, skip int) {
	own.Conclude(outcome)
	switch spec := own.Spec; {
	case spec.Verdict.Red():
		ginkgo.Fail(spec.Failure.Message, skip)
	case spec.Verdict != report.Passed:
		ginkgo.Skip(string(spec.Verdict)+": "+spec.Reason, skip)
	}
}
