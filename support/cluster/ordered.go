package cluster

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// ApplyInOrder applies objects so that their pods start together. An Agent goes in only
// once the resources that it names have an endpoint: KAOS leaves out a peer that has
// none, and would restart the agent for a late model or tool server.
func (b *Bundle) ApplyInOrder(ctx context.Context, names ...string) error {
	for _, name := range names {
		if b.Ref(name).Kind == Agent {
			for _, reference := range b.References(name) {
				if err := b.awaitEndpoint(ctx, reference, names); err != nil {
					return err
				}
			}
		}
		if err := b.Apply(ctx, name); err != nil {
			return fmt.Errorf("applying %s: %w", b.Ref(name), err)
		}
	}
	return nil
}

func (b *Bundle) awaitEndpoint(ctx context.Context, name string, batch []string) error {
	owner := b
	if !b.Has(name) && b.Parent != nil {
		owner = b.Parent
	} else if !slices.Contains(batch, name) {
		return nil
	}
	if !owner.Applied(name) || !owner.Ref(name).IsWorkload() {
		return nil
	}
	var last Resource
	err := wait.PollUntilContextTimeout(ctx, timeouts.Poll/2, timeouts.React, true, func(ctx context.Context) (bool, error) {
		state, err := owner.Ref(name).State(ctx)
		if err == nil {
			last = state
		}
		return last.Status.Endpoint != "", err
	})
	if err != nil {
		return fmt.Errorf("the operator gave %s no endpoint (phase %q, message %q): %w", owner.Ref(name), last.Status.Phase, last.Status.Message, err)
	}
	return nil
}
