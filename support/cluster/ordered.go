package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// ApplyInOrder applies objects so that their pods start together. A resource goes in only
// once the resources that it names have an endpoint: KAOS leaves out a peer that has
// none, and would restart the agent for a late model or tool server, or for a store that becomes ready.
func (b *Bundle) ApplyInOrder(ctx context.Context, names ...string) error {
	for _, name := range names {
		if kinds.Named(b.Ref(name).Kind).References != nil {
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
	owner := b.Owner(name)
	if owner == b && !slices.Contains(batch, name) {
		return nil
	}
	if !owner.Applied(name) || !owner.Ref(name).IsWorkload() || owner.Field(name, "spec", "agentNetwork", "expose") == false {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, b.Namespace.Limits.Ready)
	defer cancel()
	if ref := owner.Ref(name); ref.Kind == MemoryStore && owner.Runs(name) {
		return Until(ctx, ref.CheckReady)
	}
	return Until(ctx, func(ctx context.Context) error {
		state, err := owner.Ref(name).State(ctx)
		if err == nil && state.Status.Endpoint == "" && state.Status.Phase == "Failed" {
			return Hopeless(errors.New(state.GomegaString()))
		} else if err == nil && state.Status.Endpoint == "" {
			return fmt.Errorf("the operator gives no endpoint to %s", state.GomegaString())
		}
		return err
	})
}
