package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/internal/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// deploy applies the scenario in a namespace of its own, which goes with its container.
func (s *Scenario) deploy(ctx context.Context, run *session.Session, live bool) (namespace string, err error) {
	own, remove, err := run.ExtraNamespace(ctx)
	if err != nil {
		return "", err
	}
	forget := func(context.Context) error { return nil }
	ginkgo.DeferCleanup(func(ctx ginkgo.SpecContext) error {
		if run.Lost() {
			return nil
		}
		return cmp.Or(forget(ctx), remove(ctx))
	}, ginkgo.NodeTimeout(timeouts.Ready))
	bundle, err := s.Bundle(own, &run.Spec.Spec, live)
	if err != nil {
		return "", err
	}
	app, forget := run.Track(bundle)
	return own.Name, Start(ctx, app)
}

// Bundle gives the objects to apply in a namespace, and notes in the spec what differs from the manifests.
func (s *Scenario) Bundle(namespace *cluster.Namespace, spec *report.Spec, live bool) (*cluster.Bundle, error) {
	objects, changes := s.rewired(live)
	for _, change := range changes {
		spec.Notes = append(spec.Notes, fmt.Sprintf("Changed in %s: %s", s.Name, change))
	}
	for _, o := range objects {
		if namespaced, err := namespace.IsObjectNamespaced(o); err != nil || !namespaced {
			return nil, fmt.Errorf("%s is cluster-scoped, or of a kind that the target does not know; add skip: [%[1]s]", keyOf(o))
		}
	}
	return namespace.Keep(objects)
}

// Start applies a scenario's Bundle, and waits until its agents answer.
// It goes kind by kind, so that a pod which cannot run is named before anything waits for it.
func Start(ctx context.Context, app *deploy.App) error {
	ofKind := func(kinds ...string) []string {
		return slices.DeleteFunc(app.Names(), func(key string) bool { return !slices.Contains(kinds, app.Ref(key).Kind) })
	}
	stores, agents := ofKind(cluster.MemoryStore), ofKind(cluster.Agent)
	rest := slices.DeleteFunc(app.Names(), func(key string) bool { return slices.Contains(stores, key) || slices.Contains(agents, key) })
	for _, group := range [][]string{rest, stores, agents} {
		if err := app.Start(ctx, group...); err != nil {
			return err
		}
		slices.Reverse(group) // a ModelAPI is the slowest, and the least likely to fail
		for _, key := range group {
			ref := app.Ref(key)
			if err := app.AwaitReady(ctx, key); err != nil && ref.Kind == cluster.MCPServer && strings.Contains(err.Error(), "ErrImageNeverPull") {
				f := failure.FromError(err)
				f.Seen += fmt.Sprintf("\nOr replace it in the scenario:\nstubs:\n  %s:\n    a_tool: {returns: its result}", ref.Name)
				return &f
			} else if err != nil {
				return err
			}
		}
	}
	for _, key := range agents { // agents that name each other get a second pod
		if err := app.AwaitSettled(ctx, key); err != nil {
			return err
		}
	}
	return app.Await(ctx, cluster.Key(cluster.MCPServer, stageName))
}
