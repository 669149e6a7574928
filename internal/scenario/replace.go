package scenario

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// replace brings the changed objects of a running deployment up to date, and waits until only their new pods answer.
func replace(ctx context.Context, run *session.Session, old *cluster.Bundle, app *deploy.App, layout *proxy.Layout, changed []string) (err error) {
	for _, key := range changed {
		if keepsItsService(old, app.Bundle, key) {
			err = errors.Join(err, applyWithNewPods(ctx, app, key))
		} else if old.Has(key) {
			err = errors.Join(err, removeWithPods(ctx, old, key))
		}
	}
	if err != nil {
		return err
	}
	if err := Start(ctx, run, app, slices.DeleteFunc(slices.Clone(changed), func(key string) bool { return !app.Has(key) })); err != nil {
		return err
	}

	// A server's status may still be that of its old pod.
	for _, server := range layout.Copy.All(cluster.MCPServer) {
		if !slices.Contains(changed, server.Key()) {
			continue
		}
		isPlain := server.GetName() != proxy.Name && layout.IsPlainServer(server.GetName())
		if err := run.AwaitServing(ctx, deploy.Workload{Ref: app.Ref(server.Key()), Settled: true, Hidden: isPlain}); err != nil {
			return err
		}
	}
	// The operator rolls an agent out anew when one of its peers comes or goes.
	isChanged := func(peer string) bool { return slices.Contains(changed, cluster.Key(cluster.Agent, peer)) }
	for _, agent := range layout.Copy.All(cluster.Agent) {
		if !slices.ContainsFunc(agent.Peers(), isChanged) {
			continue
		}
		if err := app.AwaitSettled(ctx, agent.Key()); err != nil {
			return err
		}
	}
	return nil
}

// keepsItsService is true for an object that is not deleted. A new Service has a new address, and LiteLLM remembers the old one for minutes.
func keepsItsService(old, now *cluster.Bundle, key string) bool {
	if !old.Has(key) || !now.Has(key) {
		return false
	}
	isHidden := func(b *cluster.Bundle) bool { return b.Field(key, "spec", "agentNetwork", "expose") == false }
	kind := now.Ref(key).Kind
	return kind == cluster.MCPServer || kind == cluster.Agent && isHidden(old) == isHidden(now)
}

// applyWithNewPods has the operator make the Deployment anew. A rollout would leave an old pod that answers meanwhile.
func applyWithNewPods(ctx context.Context, app *deploy.App, key string) error {
	ctx, cancel := context.WithTimeout(ctx, app.Namespace.Limits.Ready)
	defer cancel()
	ref := app.Ref(key)
	old, err := ref.Deployment(ctx)
	if err == nil { // it stays until its pods have gone, so the next one is made of the changed object
		err = app.Namespace.Delete(ctx, old, client.PropagationPolicy(metav1.DeletePropagationForeground))
	}
	if err := errors.Join(client.IgnoreNotFound(err), app.Start(ctx, key)); err != nil {
		return err
	}
	return cluster.Until(ctx, func(ctx context.Context) error {
		now, err := ref.Deployment(ctx)
		if err != nil || now.UID != old.UID {
			return client.IgnoreNotFound(err)
		}
		return errors.Join(ref.KillPods(ctx), errors.New("the old pods of "+ref.String()+" do not go"))
	})
}

// removeWithPods leaves no old pod that could answer for the new object.
func removeWithPods(ctx context.Context, bundle *cluster.Bundle, key string) error {
	ctx, cancel := context.WithTimeout(ctx, bundle.Namespace.Limits.Ready)
	defer cancel()
	ref := bundle.Ref(key)
	if err := bundle.Namespace.Delete(ctx, bundle.Render(key), client.PropagationPolicy(metav1.DeletePropagationBackground)); client.IgnoreNotFound(err) != nil {
		return err
	}
	return cluster.Until(ctx, func(ctx context.Context) error {
		children, err := ref.Children(ctx)
		pods, _ := ref.Pods(ctx)
		if _, gone := ref.Object(ctx); err == nil && (len(children)+len(pods) > 0 || !apierrors.IsNotFound(gone)) {
			err = errors.Join(ref.KillPods(ctx), errors.New("the old "+ref.String()+" does not go"))
		}
		return err
	})
}
