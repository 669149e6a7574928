package upgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

// recorderSecret is the Secret of the built-in set's recording model.
const recorderSecret = "recorder-secret"

// optional gives the capabilities that some objects of the built-in set need.
var optional = map[string][]capability.Name{
	"store":   {capability.MemoryStore, capability.LaterKinds},
	"watcher": {capability.AutonomousConfig, capability.A2A},
}

func (c *check) deploy(ctx context.Context) error {
	if err := c.deploySet(ctx); err != nil {
		return err
	}
	for _, s := range c.scenarios {
		if err := c.deployScenario(s); err != nil {
			return fmt.Errorf("%s: %w", s.Position("manifests"), err)
		}
	}
	return nil
}

func (c *check) deployScenario(s *format.Scenario) error {
	ctx, cancel := c.run.Bound()
	defer cancel()
	options := once
	options.AllowHosts = c.AllowHosts
	at, err := c.open(ctx, func(namespace *cluster.Namespace) (*cluster.Bundle, error) {
		_, bundle, err := options.Prepare(ctx, c.run, s, namespace)
		return bundle, err
	})
	if err == nil {
		err = scenario.Start(ctx, c.run, at.app, at.app.Names())
		c.record(at, c.relative(s.File()))
	}
	return err
}

// open gives a bundle a namespace that can outlive the run.
func (c *check) open(ctx context.Context, load func(*cluster.Namespace) (*cluster.Bundle, error)) (at site, err error) {
	// Process 0 is no process's, so the names are free.
	if at.namespace, err = c.run.Namespace.OpenNamespace(ctx, c.run.Info.Run, fmt.Sprint("0-", len(c.sites)), c.run.Settings.Namespace); err != nil {
		return at, err
	}
	bundle, err := load(at.namespace)
	if err == nil {
		at.app, _ = c.run.Track(bundle)
	}
	c.sites = append(c.sites, at)
	return at, err
}

func (c *check) deploySet(ctx context.Context) error {
	at, err := c.open(ctx, func(namespace *cluster.Namespace) (*cluster.Bundle, error) {
		return namespace.Load(manifests.MustRead("upgrade.yaml"))
	})
	if err != nil {
		return err
	}
	app := at.app
	first := []string{"key", recorderSecret, "recorder", "model", "tools", "worker"}
	if err := recorder.SetSecret(app.Bundle, recorderSecret, c.run.Secret); err != nil {
		return err
	}
	if err := errors.Join(deploy.RunPython(app.Bundle, "recorder", recorder.Source), app.Start(ctx, first...)); err != nil {
		return err
	} else if err := app.Await(ctx, first...); err != nil {
		return err
	}
	container, err := app.Ref("worker").Container(ctx)
	for _, name := range []string{"old-worker", "old-lead"} {
		err = errors.Join(err, app.Edit(name, fmt.Sprintf("spec: {podSpec: {containers: [{name: agent, image: %q}]}}", container.Image)))
	}
	if worker.Has(ctx, capability.AutonomousEnabled) {
		err = errors.Join(err, app.Edit("watcher", "spec: {config: {autonomous: {enabled: true}}}"))
	}
	rest := slices.DeleteFunc(app.Names(), func(name string) bool {
		return slices.Contains(first, name) || slices.ContainsFunc(optional[name], func(need capability.Name) bool { return !worker.Has(ctx, need) })
	})
	if err := errors.Join(err, app.Start(ctx, rest...)); err != nil {
		return err
	}
	c.record(at, "")
	return app.Await(ctx, rest...)
}

func (c *check) record(at site, scenarioFile string) {
	group := Group{Scenario: scenarioFile, Namespace: at.namespace.Mark()}
	for _, key := range at.app.Names() {
		if at.app.Applied(key) {
			group.Objects = append(group.Objects, objectOf(at.app.Bundle, key))
		}
	}
	c.state.Groups = append(c.state.Groups, group)
}

func objectOf(bundle *cluster.Bundle, key string) Object {
	o := bundle.Render(key)
	return Object{
		Role:       key,
		APIVersion: o.GetAPIVersion(),
		Kind:       o.GetKind(),
		Name:       o.GetName(),
		Hidden:     bundle.Field(key, "spec", "agentNetwork", "expose") == false,
	}
}
