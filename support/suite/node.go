package suite

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/support/evidence"
	"github.com/kaos-acceptance/kaos-acceptance/support/known"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

const maxMessageBytes = 8 << 10

// aroundNode gives every node of a spec a deadline, ends it when the run cannot go on,
// and holds a spec on the known-failure list to exactly its failure.
func aroundNode(ctx context.Context, body func(context.Context)) {
	node := runningNode()
	if !node.Is(types.NodeTypeIt | types.NodeTypeBeforeAll | types.NodeTypeBeforeEach | types.NodeTypeJustBeforeEach) {
		body(ctx)
		return
	}
	if process.alive.Err() != nil {
		abort()
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(process.alive, func() { cancel(context.Cause(process.alive)) })()
	ctx, stop := context.WithTimeout(ctx, timeouts.Model+3*timeouts.Ready)
	defer stop()
	defer failOnPanic()

	var expected known.List
	if node == types.NodeTypeIt {
		expected = process.known.For(ginkgo.CurrentSpecReport().FullText(), process.info.Components)
	}
	if len(expected) == 0 {
		body(ctx)
	} else {
		expectFailure(expected, func() { body(ctx) })
	}
}

// failOnPanic keeps Ginkgo from printing a panic's value unredacted.
func failOnPanic() {
	switch value := recover().(type) {
	case nil:
	case types.GinkgoError: // how Fail and Skip end a node
		panic(value)
	default:
		fail(fmt.Sprintf("panic: %v", value))
	}
}

func runningNode() types.NodeType {
	if starts := ginkgo.CurrentSpecReport().SpecEvents.WithType(types.SpecEventNodeStart); len(starts) > 0 {
		return starts[len(starts)-1].NodeType
	}
	return types.NodeTypeInvalid
}

func expectFailure(expected known.List, body func()) {
	current.expected = expected
	defer func() { current.expected = nil }()
	body()
	current.Reason = fmt.Sprintf("it passed, but %s lists it as a known failure; remove that entry or narrow its versions", expected[0].Position)
	ginkgo.Fail(current.Reason)
}

// fail is Gomega's fail handler. Every failure passes through here, and so is redacted.
func fail(message string, callerSkip ...int) {
	skip := 1
	if len(callerSkip) > 0 {
		skip += callerSkip[0]
	}
	skip = framesToSpec(skip)
	message = redact.Clip(message, maxMessageBytes)
	if process.alive.Err() != nil && !ginkgo.CurrentSpecReport().LeafNodeType.Is(types.NodeTypesForSuiteLevelNodes) {
		abort()
	}
	if current.settingUp > 0 {
		current.Verdict = report.Blocked
	} else if entry, listed := current.expected.Explaining(message, evidence.Plain(message)); listed {
		// Ginkgo has no expected failure. A skip keeps it from counting as a pass.
		current.Verdict, current.Reason = report.KnownFailure, entry.Reason
		current.Failure = &report.Failure{Message: message}
		ginkgo.Skip("known failure: "+entry.Reason, skip)
	} else if len(current.expected) > 0 {
		message += fmt.Sprintf("\n\nThis is not the failure that %s expects: %s", current.expected[0].Position, current.expected[0].Expected)
	}
	ginkgo.Fail(message, skip)
}

// framesToSpec moves a failure's location out of this package, to the spec's own line.
func framesToSpec(skip int) int {
	for depth := skip; ; depth++ {
		_, file, _, ok := runtime.Caller(depth + 1)
		if !ok {
			return skip
		} else if strings.HasSuffix(file, "_test.go") {
			return depth
		}
	}
}

func abort() { ginkgo.AbortSuite(redact.Text(context.Cause(process.alive).Error()), 1) }

// setUp runs steps whose failure blocks a spec rather than fails it.
func setUp(steps func()) {
	current.settingUp++
	defer func() { current.settingUp-- }()
	steps()
}
