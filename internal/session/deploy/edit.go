package deploy

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/matchers"
)

// AwaitEdit waits for the operator to take up an edit of a workload. Until then the old pod would pass for a settled one.
func AwaitEdit(ctx context.Context, ref cluster.Ref, before *appsv1.Deployment, limit time.Duration) error {
	newer := matchers.BeNewerThan(before) // known failures go by its words
	return within(ctx, limit, func(ctx context.Context) error {
		deployment, err := ref.Deployment(ctx)
		if err != nil {
			return err
		}
		if changed, err := newer.Match(deployment); changed || err != nil {
			return err
		}
		return new(failure.Of(deployment, newer, false))
	})
}
