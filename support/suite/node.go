package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
)

const (
	maxMessageBytes = 8 << 10
	specNodes       = types.NodeTypeIt | types.NodeTypeBeforeAll | types.NodeTypeBeforeEach | types.NodeTypeJustBeforeEach
)

// aroundNode gives every node of a spec a deadline, and ends it when the run cannot go on.
func aroundNode(ctx context.Context, body func(context.Context)) {
	node := runningNode()
	if !node.Is(specNodes) {
		body(ctx)
		return
	}
	abortIfEnded()
	spec := ginkgo.CurrentSpecReport()
	own.Spec.Text, own.Spec.Labels = spec.FullText(), spec.Labels()
	own.Node = ctx
	bounded, cancel := own.Bound()
	defer cancel()
	defer failOnPanic()
	body(bounded)
	if node == types.NodeTypeIt && ctx.Err() == nil && own.Spec.Outcome == "" {
		own.Spec.Outcome, own.Spec.Attempts = report.Held, spec.NumAttempts
		settle(0)
	}
}

// failOnPanic keeps Ginkgo from printing a panic's value unredacted.
func failOnPanic() {
	switch value := recover().(type) {
	case nil:
	case types.GinkgoError: // how Fail and Skip end a node
		panic(value)
	default:
		message := fmt.Sprintf("panic: %v", value)
		fail(message, failure.Failure{Observed: message})
	}
}

func runningNode() types.NodeType {
	if starts := ginkgo.CurrentSpecReport().SpecEvents.WithType(types.SpecEventNodeStart); len(starts) > 0 {
		return starts[len(starts)-1].NodeType
	}
	return types.NodeTypeInvalid
}

// must fails with the error's own words.
func must(err error) {
	if err != nil {
		fail(err.Error(), failure.FromError(err))
	}
}

// setUp is must for a step whose failure blocks a spec rather than fails it.
func setUp(err error) {
	if errors.Is(err, deploy.ErrSharedBroken) {
		own.GiveUp(err)
	}
	if err != nil {
		own.Spec.Outcome = report.SetUpFailed
		must(err)
	}
}

// FailAt fails a spec that a file describes, and not Go.
func FailAt(location, cause string, f failure.Failure) {
	f.Location, f.Cause = location, cause
	fail(strings.TrimSpace(fmt.Sprintf("%s\nexpected: %s\nobserved: %s", cause, f.Expected, f.Observed)), f)
}

// Session is for the kinds of spec that are built into the command.
func Session() *session.Session { return own }

// fail is where every failure passes through, and so is redacted.
func fail(message string, f failure.Failure) {
	clip := func(text string) string { return redact.Clip(text, maxMessageBytes) }
	skip, location := framesToSpec()
	node := runningNode()
	if !node.Is(specNodes) {
		ginkgo.Fail(clip(message), skip)
	}
	abortIfEnded()
	if own.Node.Err() != nil { // by Ctrl-C, by its own time limit, or by another spec under --fail-fast
		own.Spec.Outcome = ""
		ginkgo.Skip("the run ended during it", skip)
	}
	if f.Object != "" {
		f.Observed += "\n(" + f.Object + ")"
	}
	own.Spec.Failure = &failure.Failure{
		Message: clip(message), Cause: clip(f.Cause), Location: cmp.Or(f.Location, location), Expected: clip(f.Expected), Observed: clip(f.Observed), Layer: f.Layer,
		Hint: clip(f.Hint), Conversation: clip(f.Conversation), Warnings: clip(f.Warnings),
	}
	if node != types.NodeTypeIt {
		own.Spec.Outcome = report.SetUpFailed
	} else if own.Spec.Outcome != report.SetUpFailed {
		own.Spec.Outcome = report.Broken
	}
	settle(skip + 1)
}

// settle tells Ginkgo the running spec's verdict. A skip keeps a known failure from counting as a pass.
func settle(skip int) {
	switch spec := own.Rules().Spec(own.Spec); {
	case spec.Verdict.Red():
		ginkgo.Fail(spec.Failure.Message, skip)
	case spec.Verdict != report.Passed:
		ginkgo.Skip(string(spec.Verdict)+": "+spec.Reason, skip)
	}
}

var plumbing = regexp.MustCompile(`^(runtime\.|reflect\.|github\.com/onsi/|.*/kaos-acceptance/(support/suite|internal/plumbing/failure)\.|.*/acceptance\.(must\[|told$)|.*/internal/workshop\.)`)

// framesToSpec finds the spec's own line, from the caller of this function.
func framesToSpec() (skip int, location string) {
	for depth := 1; ; depth++ {
		counter, file, line, found := runtime.Caller(depth)
		if !found {
			return 0, ""
		} else if !plumbing.MatchString(runtime.FuncForPC(counter).Name()) {
			return depth - 1, fmt.Sprintf("%s:%d", checkout.Source(file), line)
		}
	}
}

func abortIfEnded() {
	if reason := own.Ended(); reason != nil {
		ginkgo.AbortSuite(redact.Text(reason.Error()), 1)
	}
}
