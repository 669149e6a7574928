package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/evidence"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

const (
	// A gateway with several replicas may know a route in only some of them.
	successesInARow = 3
)

// vital lists the fixtures that most specs need.
var vital = []string{Recorder, "common-tools", "common-agent", "shared-tools", "shared-agent"}

// Await waits until each workload, and each fixture that it uses, is Ready, has an accepted route and answers.
func (a *App) Await(ctx context.Context, names ...string) error {
	waited := false
	for _, p := range a.parts(names) {
		for _, name := range p.names {
			if !p.starting[name] {
				continue
			}
			if err := a.deployer.AwaitServing(ctx, p.workload(name)); err != nil {
				return err
			}
			p.starting[name], waited = false, true
		}
	}
	if waited {
		a.deployer.Waits++
	}
	return nil
}

// AwaitSettled is Await for a workload whose pod may be being replaced.
func (a *App) AwaitSettled(ctx context.Context, name string) error {
	w := a.workload(name)
	w.Settled, a.starting[name] = true, false
	return a.deployer.AwaitServing(ctx, w)
}

// AwaitReady waits only until a workload is Ready, for one that is not called through the gateway.
func (a *App) AwaitReady(ctx context.Context, name string) error {
	if !a.Runs(name) {
		return nil
	}
	return a.deployer.awaitReady(ctx, a.workload(name))
}

// A Workload is what there is to know of one, to wait for it.
type Workload struct {
	cluster.Ref
	// Hidden is true for one that has no route.
	Hidden bool
	// Settled asks that it has only pods of its newest template. KAOS calls it Ready while an old one is.
	Settled bool

	hosted, vital bool
}

func (a *App) workload(name string) Workload {
	return Workload{
		Ref: a.Ref(name), Hidden: a.Field(name, "spec", "agentNetwork", "expose") == false,
		hosted: a.Field(name, "spec", "mode") == "Hosted", vital: a.isFixture() && slices.Contains(vital, name),
	}
}

func within(ctx context.Context, limit time.Duration, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return cluster.Until(ctx, check)
}

// AwaitServing waits until a workload is Ready, has an accepted route and answers.
func (d *Deployer) AwaitServing(ctx context.Context, w Workload) error {
	kind := kinds.Named(w.Kind)
	if w.hosted {
		kind.Health = "/"
	}
	d.Step("waiting for " + w.String())
	if err := d.awaitReady(ctx, w); err != nil || w.Hidden {
		return err
	}
	err := within(ctx, d.limits.Route, func(ctx context.Context) error {
		route, err := w.HTTPRoute(ctx)
		if err == nil && !cluster.IsAccepted(route) {
			return &failure.Failure{Expected: "to be accepted by its Gateway", Observed: cluster.DescribeRoute(route), Layer: failure.InRoute}
		}
		for i := 0; err == nil && i < successesInARow; i++ {
			response, err := d.Gateway.Route(w.Path()).Get(retry.Never(ctx), kind.Health)
			if err != nil {
				return err
			} else if !slices.Contains(kind.Healthy, response.Status) {
				return &failure.Failure{Expected: fmt.Sprint("to answer with a status of ", kind.Healthy), Observed: response.GomegaString(), Layer: failure.InRoute}
			}
		}
		return err
	})
	if err == nil && d.Remote {
		err = d.awaitService(ctx, w.Ref)
	}
	return err
}

func (d *Deployer) awaitReady(ctx context.Context, w Workload) error {
	limit := d.limits.Ready
	if w.hosted {
		limit = d.limits.Model
	}
	start := w.WatchStart()
	var podTrouble error
	err := within(ctx, limit, func(ctx context.Context) error {
		f, err := unready(ctx, w)
		if f == nil {
			return err
		}
		trouble := start.Trouble(ctx)
		if errors.Is(trouble, cluster.ErrRefused) { // the failure has the status already
			return cluster.Hopeless(f)
		}
		podTrouble = trouble
		if trouble == nil {
			return f
		}
		f.Observed += "\n" + trouble.Error()
		f.Layer = failure.InCluster
		if errors.Is(trouble, cluster.ErrCrashed) {
			f.Layer = evidence.LayerOf(w.Kind)
		}
		if cluster.IsHopeless(trouble) {
			return cluster.Hopeless(f)
		}
		return f
	})
	if err != nil && podTrouble != nil && w.vital {
		return fmt.Errorf("%s cannot start, and %w: %w", w, ErrSharedBroken, podTrouble)
	}
	return err
}

// unready gives nil for a workload that is Ready, and as settled as it is asked to be.
func unready(ctx context.Context, w Workload) (*failure.Failure, error) {
	state, err := w.State(ctx)
	switch {
	case apierrors.IsNotFound(err):
		return nil, cluster.Hopeless(err)
	case err != nil:
		return nil, err
	case state.Status.Phase == "Ready" && state.Status.Ready:
		return unsettled(ctx, w)
	}
	return &failure.Failure{Expected: "to be Ready", Observed: state.GomegaString(), Layer: failure.InOperator}, nil
}

// unsettled gives nil for a workload that is as settled as it is asked to be.
func unsettled(ctx context.Context, w Workload) (*failure.Failure, error) {
	if !w.Settled {
		return nil, nil
	}
	deployment, err := w.Deployment(ctx)
	if err != nil {
		return nil, err
	}
	pods, err := w.PodStates(ctx)
	s := deployment.Status
	rolledOut := s.ObservedGeneration == deployment.Generation && s.UpdatedReplicas == s.Replicas && s.Replicas > 0
	if err != nil || rolledOut && slices.Equal(pods, slices.Repeat([]string{"ready"}, int(s.Replicas))) {
		return nil, err
	}
	return &failure.Failure{
		Expected: "to be rolled out, with only ready pods",
		Observed: fmt.Sprintf("the pods of %s are %q", w, pods),
		Layer:    failure.InOperator,
	}, nil
}

// CheckSettled is nil for a KAOS resource that has only ready pods of its newest template, whatever its status says.
func CheckSettled(ctx context.Context, ref cluster.Ref) error {
	f, err := unsettled(ctx, Workload{Ref: ref, Settled: true})
	if f != nil {
		return f
	}
	return err
}

// awaitService gives kube-proxy time to learn of a pod, which the gateway reaches without it.
// A network policy may forbid the check, so only a spec's own call can fail on this.
func (d *Deployer) awaitService(ctx context.Context, ref cluster.Ref) error {
	common := d.Common
	if ref != common.Ref(Recorder) {
		if err := errors.Join(common.Start(ctx, Recorder), common.Await(ctx, Recorder)); err != nil {
			return err
		}
	}
	state, err := ref.State(ctx)
	if err != nil {
		return err
	}
	unreached := within(ctx, d.limits.Quiet, func(ctx context.Context) error {
		return recorder.Reaches(ctx, common.Route(Recorder), state.Status.Endpoint)
	})
	if ref.Namespace != common.Namespace.Name {
		d.Walled = unreached
	}
	return nil
}
