package deploy

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/internal/retry"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/evidence"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

const (
	// A gateway with several replicas may know a route in only some of them.
	successesInARow = 3
	troubleInterval = 500 * time.Millisecond
)

var refusedForGood = regexp.MustCompile(`^Failed to construct|not supported by ModelAPI|configYaml`)

// Await waits until each workload, and each shared one that it uses, is Ready, has an accepted route and answers.
func (a *App) Await(ctx context.Context, names ...string) error {
	waited := false
	for _, group := range []struct {
		app   *App
		names []string
	}{{a.deployer.Shared, a.sharedReferences(names)}, {a, names}} {
		for _, name := range group.names {
			if !group.app.starting[name] {
				continue
			}
			if err := group.app.awaitOne(ctx, name); err != nil {
				return err
			}
			group.app.starting[name], waited = false, true
		}
	}
	if waited {
		a.deployer.Waits++
	}
	return nil
}

// AwaitReady waits only until a workload is Ready, for one that is not called through the gateway.
func (a *App) AwaitReady(ctx context.Context, name string) error {
	if !a.Runs(name) {
		return nil
	}
	return a.awaitReady(ctx, a.Ref(name), a.startLimit(name))
}

func (a *App) startLimit(name string) time.Duration {
	if a.Field(name, "spec", "mode") == "Hosted" {
		return timeouts.Model
	}
	return timeouts.Ready
}

func within(ctx context.Context, limit time.Duration, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return cluster.Until(ctx, check)
}

func (a *App) awaitOne(ctx context.Context, name string) error {
	ref, limit := a.Ref(name), a.startLimit(name)
	kind := kinds.Named(ref.Kind)
	if a.Field(name, "spec", "mode") == "Hosted" {
		kind.Health = "/"
	}
	a.deployer.Step("waiting for " + ref.String())
	if err := a.awaitReady(ctx, ref, limit); err != nil || a.Field(name, "spec", "agentNetwork", "expose") == false {
		return err
	}
	err := within(ctx, timeouts.Route, func(ctx context.Context) error {
		route, err := ref.HTTPRoute(ctx)
		if err == nil && !cluster.IsAccepted(route) {
			return &failure.Failure{Wanted: "to be accepted by its Gateway", Seen: cluster.DescribeRoute(route), Layer: evidence.Route}
		}
		for i := 0; err == nil && i < successesInARow; i++ {
			response, err := a.Route(name).Get(retry.Never(ctx), kind.Health)
			if err != nil {
				return err
			} else if !slices.Contains(kind.Healthy, response.Status) {
				return &failure.Failure{Wanted: fmt.Sprint("to answer with a status of ", kind.Healthy), Seen: response.GomegaString(), Layer: evidence.Route}
			}
		}
		return err
	})
	if err == nil && a.deployer.Remote {
		err = a.awaitService(ctx, ref)
	}
	return err
}

func (a *App) awaitReady(ctx context.Context, ref cluster.Ref, limit time.Duration) error {
	var trouble error
	checked := time.Now()
	err := within(ctx, limit, func(ctx context.Context) error {
		state, err := ref.State(ctx)
		if err != nil || state.Status.Phase == "Ready" && state.Status.Ready {
			return err
		}
		if time.Since(checked) > troubleInterval {
			trouble, checked = ref.Trouble(ctx), time.Now()
		}
		f := &failure.Failure{Wanted: "to be Ready", Seen: state.GomegaString(), Layer: evidence.Operator}
		if trouble != nil {
			f.Seen, f.Layer = f.Seen+"\n"+trouble.Error(), evidence.Cluster
		}
		if errors.Is(trouble, cluster.ErrCrashed) {
			f.Layer = evidence.LayerOf(ref.Kind)
		}
		// An Agent is also Failed while something that it needs is missing, and then recovers.
		if cluster.IsHopeless(trouble) || state.Status.Phase == "Failed" && (state.IsRefused() || refusedForGood.MatchString(state.Status.Message)) {
			return cluster.Hopeless(f)
		}
		return f
	})
	if err != nil && trouble != nil && a == a.deployer.Shared {
		return fmt.Errorf("%s cannot start, and %w: %w", ref, ErrSharedBroken, trouble)
	}
	return err
}

// awaitService gives kube-proxy time to learn of a pod, which the gateway reaches without it.
// A network policy may forbid the check, so only a spec's own call can fail on this.
func (a *App) awaitService(ctx context.Context, ref cluster.Ref) error {
	shared := a.deployer.Shared
	if ref != shared.Ref(Recorder) {
		if err := errors.Join(shared.Start(ctx, Recorder), shared.Await(ctx, Recorder)); err != nil {
			return err
		}
	}
	state, err := ref.State(ctx)
	if err == nil {
		_ = within(ctx, timeouts.Quiet, func(ctx context.Context) error {
			return recorder.Reaches(ctx, shared.Route(Recorder), state.Status.Endpoint)
		})
	}
	return err
}
