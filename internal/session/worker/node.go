package worker

import (
	"context"
	"fmt"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// specNodes are the nodes of Ginkgo whose failure is a spec's own, and not that of a cleanup or of the run.
const specNodes = types.NodeTypeIt | types.NodeTypeBeforeAll | types.NodeTypeBeforeEach | types.NodeTypeJustBeforeEach

// aroundNode gives a spec's body and its set-up a deadline, and ends it when the run cannot go on.
func aroundNode(ctx context.Context, body func(context.Context)) {
	node := runningNode()
	if !node.Is(specNodes) {
		body(ctx)
		return
	}
	abortIfEnded()
	spec := ginkgo.CurrentSpecReport()
	own.Spec.Text = spec.FullText()
	own.Spec.Labels = spec.Labels()
	own.Node = ctx

	bounded, cancel := own.Bound()
	defer cancel()
	defer failOnPanic()
	body(bounded)

	if node == types.NodeTypeIt && ctx.Err() == nil && own.Spec.Outcome == "" {
		own.Spec.Attempts = spec.NumAttempts
		conclude(report.Held, 0)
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
	starts := ginkgo.CurrentSpecReport().SpecEvents.WithType(types.SpecEventNodeStart)
	if len(starts) == 0 {
		return types.NodeTypeInvalid
	}
	return starts[len(starts)-1].NodeType
}

func abortIfEnded() {
	if reason := own.Ended(); reason != nil {
		ginkgo.AbortSuite(redact.Text(reason.Error()), 1)
	}
}

// CleanUp undoes something when the spec, or for a BeforeAll the container, ends.
func CleanUp(undo func(context.Context) error) {
	ginkgo.DeferCleanup(func(ctx ginkgo.SpecContext) {
		if !own.Lost() {
			Must(undo(ctx))
		}
	}, ginkgo.NodeTimeout(own.Info.Limits.Ready))
}
