package suite

import (
	"context"
	"errors"
	"time"

	"github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// Most pods have started by then, so a green run makes few of these requests.
const troubleInterval = time.Second

// WhileStarting is Eventually for something that needs a workload's new pod. It has a pod's time to start,
// and ends as soon as that pod cannot.
func WhileStarting[T any](ctx context.Context, workload cluster.Ref, read func(context.Context) (T, error)) gomega.AsyncAssertion {
	checked := time.Now()
	return gomega.Eventually(ctx, func(ctx context.Context) (T, error) {
		seen, err := read(ctx)
		if time.Since(checked) > troubleInterval {
			checked = time.Now()
			trouble := workload.Trouble(ctx)
			if state, _ := workload.State(ctx); state.IsRefused() {
				trouble = cluster.Hopeless(errors.New(state.GomegaString()))
			}
			if cluster.IsHopeless(trouble) {
				return seen, gomega.StopTrying(workload.String() + " cannot start").Wrap(trouble)
			}
		}
		return seen, err
	}).WithTimeout(timeouts.Ready)
}
