package suite

import (
	"context"

	"github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// WhileStarting is Eventually for something that needs a workload's new pod. It has a pod's time to start,
// and ends as soon as that pod cannot.
func WhileStarting[T any](ctx context.Context, workload cluster.Ref, read func(context.Context) (T, error)) gomega.AsyncAssertion {
	start := workload.WatchStart()
	return gomega.Eventually(ctx, func(ctx context.Context) (T, error) {
		seen, err := read(ctx)
		if trouble := start.Trouble(ctx); cluster.IsHopeless(trouble) {
			return seen, gomega.StopTrying(workload.String() + " cannot start").Wrap(trouble)
		}
		return seen, err
	}).WithTimeout(Limits().Ready)
}
