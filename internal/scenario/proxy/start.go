package proxy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// The Keys of the proxy and of its secret.
var (
	ProxyKey  = cluster.Key(cluster.MCPServer, Name)
	SecretKey = cluster.Key("Secret", Name)
)

// A plan has a scenario's keys in the groups in which they are applied.
type plan struct {
	// base is the configuration, the ModelAPIs and the proxy.
	base []string
	// servers and jobs are the user's own workloads.
	servers, jobs         []string
	tools, stores, agents []string
}

func planOf(app *deploy.App, keys []string) (p plan) {
	for _, key := range keys {
		switch kind := app.Ref(key).Kind; {
		case app.IsBuiltInWorkload(key) && kind == cluster.Job:
			p.jobs = append(p.jobs, key)
		case app.IsBuiltInWorkload(key):
			p.servers = append(p.servers, key)
		case kind == cluster.MCPServer && key != ProxyKey:
			p.tools = append(p.tools, key)
		case kind == cluster.MemoryStore:
			p.stores = append(p.stores, key)
		case kind == cluster.Agent:
			p.agents = append(p.agents, key)
		default:
			p.base = append(p.base, key)
		}
	}
	return p
}

// Start applies the named objects of a Bundle, and waits until they answer.
// The user's own workloads go first, since a tool may need its database, and are checked last, since one may need the agents.
func Start(ctx context.Context, app *deploy.App, keys []string) error {
	p := planOf(app, keys)
	if err := app.Start(ctx, p.base...); err != nil {
		return err
	}
	own := &workloads{app: app}
	if err := own.start(ctx, p.servers, p.jobs); err != nil {
		return err
	}
	if err := p.startKAOS(ctx, app); err != nil {
		return own.explain(ctx, err)
	}
	return own.await(ctx)
}

// startKAOS goes kind by kind, so that a pod which cannot run is named before anything waits for it.
func (p plan) startKAOS(ctx context.Context, app *deploy.App) error {
	if err := app.Start(ctx, p.tools...); err != nil {
		return err
	}
	if err := awaitReady(ctx, app, slices.Concat(p.base, p.tools)); err != nil {
		return err
	}
	for _, group := range [][]string{p.stores, p.agents} {
		if err := app.Start(ctx, group...); err != nil {
			return err
		}
		if err := awaitReady(ctx, app, group); err != nil {
			return err
		}
	}
	for _, key := range p.agents { // agents that name each other get a second pod
		if err := app.AwaitSettled(ctx, key); err != nil {
			return err
		}
	}
	return app.Await(ctx, ProxyKey)
}

func awaitReady(ctx context.Context, app *deploy.App, keys []string) error {
	for _, key := range slices.Backward(keys) { // a ModelAPI is the slowest, and the least likely to fail
		if err := app.AwaitReady(ctx, key); err != nil {
			return withWaysOut(err, app.Ref(key))
		}
	}
	return nil
}

func withWaysOut(err error, ref cluster.Ref) error {
	if !strings.Contains(err.Error(), "ErrImageNeverPull") {
		return err
	}
	f := failure.FromError(err)
	f.Observed += "\nThat entry may stand under images in the scenario."
	if ref.Kind == cluster.MCPServer {
		f.Observed += fmt.Sprintf(" Or replace the server there:\nstubs:\n  %s:\n    a_tool: {returns: its result}", ref.Name)
	}
	return &f
}
