package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

const scaleTimeout = 10 * time.Minute

// measureScale times from the first apply until each of 10, and then of 100 more, agents answers through the gateway.
func (b *bench) measureScale(ctx context.Context, running *sandbox.Sandbox) error {
	client, connectErr := (&target.Access{Kubeconfig: running.Kubeconfig}).Connect(timeouts.OnSandbox(1))
	way, gatewayErr := gateway.New(gateway.Config{URL: running.GatewayURL}, timeouts.OnSandbox(1))
	if err := errors.Join(connectErr, gatewayErr); err != nil {
		return err
	}
	namespace, err := client.OpenNamespace(ctx, cluster.NewRunID(), "1", "")
	if err != nil {
		return err
	}
	bundle, err := namespace.Load(manifests.MustRead("agent/neighbours.yaml"))
	if err != nil {
		return err
	}
	if err := errors.Join(bundle.Park("model"), bundle.Apply(ctx, "model")); err != nil {
		return err
	}

	for _, count := range []int{10, 100} {
		err := b.time(fmt.Sprint("agents_", count), func() error {
			var waiting []gateway.Agent
			for range count {
				bundle.Rename("north", "north-"+namespace.Unique())
				if err := bundle.Apply(ctx, "north"); err != nil {
					return err
				}
				waiting = append(waiting, gateway.Agent{Route: way.Route(bundle.Ref("north").Path()), Name: bundle.Name("north")})
			}
			return wait.PollUntilContextTimeout(ctx, timeouts.Poll, scaleTimeout, false, func(ctx context.Context) (bool, error) {
				silent := slices.IndexFunc(waiting, func(agent gateway.Agent) bool {
					health, _ := agent.Health(ctx)
					return health.Name != agent.Name
				})
				waiting = waiting[max(0, silent):]
				return silent < 0, nil
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
