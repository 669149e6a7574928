package suite

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// An App is the objects of one manifest, in this process's namespace and under names of their own.
// Its methods take the names in the file. Where they take several, none means all.
// What it applies is removed when the spec, or for a BeforeAll the container, ends.
type App struct {
	bundle *cluster.Bundle
	// starting has each object that was sent, and is true for one whose newest pod nobody has waited for yet.
	starting map[string]bool
	keep     bool
}

// Load reads a file in manifests/. It applies nothing.
func Load(file string) *App {
	bundle, err := process.namespace.Load(manifests.MustRead(file))
	gomega.Expect(err).NotTo(gomega.HaveOccurred(), file)
	bundle.Parent = sharedApp().bundle
	return adopt(bundle)
}

// Deploy loads a manifest, applies it, and waits until everything in it answers through the gateway.
func Deploy(ctx context.Context, file string) *App {
	return Load(file).Deploy(ctx)
}

func adopt(bundle *cluster.Bundle) *App {
	app := &App{bundle: bundle, starting: map[string]bool{}}
	process.apps = append(process.apps, app)
	cleanUp(func(ctx context.Context) error {
		process.apps = slices.DeleteFunc(process.apps, func(other *App) bool { return other == app })
		if app.keep {
			return nil
		}
		return app.remove(ctx)
	})
	return app
}

func cleanUp(undo func(context.Context) error) {
	ginkgo.DeferCleanup(func(ctx ginkgo.SpecContext) {
		if !targetLost() {
			must(undo(ctx))
		}
	}, ginkgo.NodeTimeout(timeouts.Ready))
}

func (a *App) remove(ctx context.Context) error { return a.bundle.Delete(ctx, a.bundle.Names()...) }

// InAnotherNamespace gives a copy of the app, with the same names, in a new namespace.
// The spec needs capability.Namespaces, and the manifest may use nothing shared.
func (a *App) InAnotherNamespace(ctx context.Context) *App {
	return adopt(a.bundle.CopyTo(extraNamespace(ctx)))
}

func extraNamespace(ctx context.Context) (namespace *cluster.Namespace) {
	own := process.namespace
	setUp(func() {
		var err error
		namespace, err = own.OpenNamespace(ctx, own.Run, own.Unique()[len(own.Run)+1:], "")
		gomega.Expect(err).NotTo(gomega.HaveOccurred())
	})
	cleanUp(func(ctx context.Context) error {
		if process.settings.Keep && ginkgo.CurrentSpecReport().Failed() {
			return namespace.Abandon(ctx)
		}
		return namespace.Close(ctx)
	})
	return namespace
}

// Name is an object's name in the cluster.
func (a *App) Name(name string) string { return a.bundle.Name(name) }

// Rename chooses an object's name in the cluster. Build it from Name, to keep it unique.
func (a *App) Rename(name, inCluster string) { a.bundle.Rename(name, inCluster) }

// Get gives the readers of a resource and its children, for Expect and Eventually.
func (a *App) Get(name string) cluster.Ref {
	a.mustHave(name)
	return a.bundle.Ref(name)
}

func (a *App) mustHave(names ...string) []string {
	if len(names) == 0 {
		return a.bundle.Names()
	}
	for _, name := range names {
		if !a.bundle.Has(name) {
			setUp(func() { fail(fmt.Sprintf("the manifest has no object named %q, only %q", name, a.bundle.Names())) })
		}
	}
	return names
}

// Spec is the spec of an object as Apply sends it.
// The podSpec that Park adds is left out, since an operator may fill it in.
func (a *App) Spec(name string) any {
	spec, _ := a.bundle.Render(name).Object["spec"].(map[string]any)
	delete(spec, "podSpec")
	return spec
}

// Edit lays a merge patch, in YAML, over the app's copy of an object. Apply sends it.
func (a *App) Edit(name, patch string, args ...any) *App {
	a.mustHave(name)
	if len(args) > 0 {
		patch = fmt.Sprintf(patch, args...)
	}
	setUp(func() { gomega.Expect(a.bundle.Edit(name, patch)).To(gomega.Succeed()) })
	return a
}

// Mock scripts an agent through DEBUG_MOCK_RESPONSES, which takes its model's place.
// The script rewinds at each chat or task, so the agent serves one at a time.
func (a *App) Mock(name string, replies ...script.Reply) *App {
	value, err := script.Mock(replies...)
	setUp(func() { gomega.Expect(err).NotTo(gomega.HaveOccurred()) })
	env, _ := a.bundle.Field(a.mustHave(name)[0], "spec", "container", "env").([]any)
	variables, _ := json.Marshal(append(env, map[string]any{"name": "DEBUG_MOCK_RESPONSES", "value": value}))
	return a.Edit(name, "spec: {container: {env: %s}}", variables)
}

// Park keeps the workloads' pods from starting. A spec about the operator alone then costs no pod.
func (a *App) Park(names ...string) *App {
	for _, name := range a.mustHave(names...) {
		if a.Get(name).IsWorkload() {
			setUp(func() { gomega.Expect(a.bundle.Park(name)).To(gomega.Succeed()) })
		}
	}
	return a
}

// Unpark lets the workloads' pods start at their next Apply.
func (a *App) Unpark(names ...string) *App {
	for _, name := range a.mustHave(names...) {
		a.Edit(name, "spec: {podSpec: {schedulerName: default-scheduler}}")
	}
	return a
}

// Apply sends objects, and the shared ones that they refer to. It waits for no pod.
func (a *App) Apply(ctx context.Context, names ...string) *App {
	names = a.mustHave(names...)
	sharedApp().applyMissing(ctx, a.sharedReferences(names))
	a.send(ctx, names)
	return a
}

func (a *App) send(ctx context.Context, names []string) {
	setUp(func() { gomega.Expect(a.bundle.ApplyInOrder(ctx, names...)).To(gomega.Succeed()) })
	for _, name := range names {
		if a.starting[name] = a.bundle.Runs(name); a.starting[name] {
			current.Pods++
		}
	}
}

// TryApply sends one object, and returns the API server's refusal, if any.
func (a *App) TryApply(ctx context.Context, name string) error { return a.bundle.Apply(ctx, name) }

// DryRun returns the refusal that TryApply would get, and stores nothing.
func (a *App) DryRun(ctx context.Context, name string) error {
	return a.bundle.Namespace.ApplyStrictly(ctx, a.bundle.Render(name), client.DryRunAll)
}

// Deploy is Apply and then Await.
func (a *App) Deploy(ctx context.Context, names ...string) *App {
	return a.Apply(ctx, names...).Await(ctx, names...)
}

// Delete removes objects, without waiting for them to go.
func (a *App) Delete(ctx context.Context, names ...string) {
	gomega.Expect(a.bundle.Delete(ctx, a.mustHave(names...)...)).To(gomega.Succeed())
}

// Route is the plain HTTP client of a resource.
func (a *App) Route(name string) gateway.Route {
	return process.gateway.Route(a.Get(name).Path())
}

// Agent is the client of an Agent.
func (a *App) Agent(name string) gateway.Agent {
	return gateway.Agent{Route: a.Route(name), Name: a.Name(name)}
}

// MCP is the client of an MCPServer.
func (a *App) MCP(name string) gateway.MCP {
	return gateway.MCP{Route: a.Route(name)}
}

// Model is the client of a ModelAPI.
func (a *App) Model(name string) gateway.Model {
	return gateway.Model{Route: a.Route(name)}
}

func (a *App) workloads() (refs []cluster.Ref) {
	for _, name := range a.bundle.Names() {
		if ref := a.bundle.Ref(name); ref.IsWorkload() && a.bundle.Applied(name) {
			refs = append(refs, ref)
		}
	}
	return refs
}
