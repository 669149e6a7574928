package suite

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
)

// An App is the objects of one manifest, in this process's namespace and under names of their own.
// Its methods take the names in the file. Where they take several, none means all.
// What it applies is removed when the spec, or for a BeforeAll the container, ends.
type App struct{ app *deploy.App }

// Load reads a file in manifests/. It applies nothing.
func Load(file string) *App {
	bundle, err := own.Namespace.Load(manifests.MustRead(file))
	worker.SetUp(err)
	bundle.Parent = own.Shared.Bundle
	return adopt(bundle)
}

// Deploy loads a manifest, applies it, and waits until everything in it answers through the gateway.
func Deploy(ctx context.Context, file string) *App { return Load(file).Deploy(ctx) }

func adopt(bundle *cluster.Bundle) *App {
	app, remove := own.Track(bundle)
	worker.CleanUp(remove)
	return &App{app}
}

// LoadFS reads a manifest from any file system into a new namespace, where its names stay as they are.
// The app knows an object as Kind/name, and by its name alone where no other has that.
// The spec needs capability.Namespaces.
func LoadFS(ctx context.Context, files fs.FS, name string) *App {
	text, err := fs.ReadFile(files, name)
	worker.SetUp(err)
	objects, err := cluster.Decode(text)
	worker.SetUp(err)
	bundle, err := extraNamespace(ctx).Keep(objects)
	worker.SetUp(err)
	return adopt(bundle)
}

// InAnotherNamespace gives a copy of the app, with the same names, in a new namespace.
// The spec needs capability.Namespaces, and the manifest may use nothing shared.
func (a *App) InAnotherNamespace(ctx context.Context) *App {
	return adopt(a.app.CopyTo(extraNamespace(ctx)))
}

func extraNamespace(ctx context.Context) *cluster.Namespace {
	namespace, remove, err := own.ExtraNamespace(ctx)
	worker.SetUp(err)
	worker.CleanUp(remove)
	return namespace
}

// Name is an object's name in the cluster.
func (a *App) Name(name string) string { return a.app.Name(a.app.Find(name)) }

// Rename chooses an object's name in the cluster. Build it from Name, to keep it unique.
func (a *App) Rename(name, inCluster string) { a.app.Rename(a.mustHave(name)[0], inCluster) }

// Get gives the readers of a resource and its children, for Expect and Eventually.
func (a *App) Get(name string) cluster.Ref { return a.app.Ref(a.mustHave(name)[0]) }

func (a *App) mustHave(names ...string) []string {
	if len(names) == 0 {
		return a.app.Names()
	}
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = a.app.Find(name)
		if !a.app.Has(names[i]) {
			worker.SetUp(fmt.Errorf("the manifest has no object named %q, only %q", name, a.app.Names()))
		}
	}
	return names
}

// Spec is the spec of an object as Apply sends it.
// Its podSpec is left out, since Park adds one, and an operator may fill it in.
func (a *App) Spec(name string) any {
	spec, _ := a.app.Render(a.mustHave(name)[0]).Object["spec"].(map[string]any)
	delete(spec, "podSpec")
	return spec
}

// Edit lays a merge patch, in YAML, over the app's copy of an object. Apply sends it.
func (a *App) Edit(name, patch string, args ...any) *App {
	if len(args) > 0 {
		patch = fmt.Sprintf(patch, args...)
	}
	worker.SetUp(a.app.Edit(a.mustHave(name)[0], patch))
	return a
}

// Env adds a variable to a workload's container.env.
func (a *App) Env(name, variable, value string) *App {
	env, _ := a.app.Field(a.mustHave(name)[0], "spec", "container", "env").([]any)
	variables, _ := json.Marshal(append(env, map[string]any{"name": variable, "value": value}))
	return a.Edit(name, "spec: {container: {env: %s}}", variables)
}

// RunPython makes a workload run a program of ours in its own image.
func (a *App) RunPython(name, source string) *App {
	worker.SetUp(deploy.RunPython(a.app.Bundle, a.mustHave(name)[0], source))
	return a
}

// Hollow makes a ModelAPI or an Agent pass its probes and serve nothing, for a spec about the operator alone.
func (a *App) Hollow(name string) *App { return a.RunPython(name, deploy.Hollow) }

// Mock scripts an agent through DEBUG_MOCK_RESPONSES, which takes its model's place.
// The script rewinds at each chat or task, so the agent serves one at a time.
func (a *App) Mock(name string, replies ...script.Reply) *App {
	value, err := script.Mock(replies...)
	worker.SetUp(err)
	return a.Env(name, "DEBUG_MOCK_RESPONSES", value)
}

// Park keeps the workloads' pods from starting. A spec about the operator alone then costs no pod.
func (a *App) Park(names ...string) *App {
	for _, name := range a.mustHave(names...) {
		if a.Get(name).IsWorkload() {
			worker.SetUp(a.app.Park(name))
		}
	}
	return a
}

// Unpark lets the workloads' pods start at their next Apply.
func (a *App) Unpark(names ...string) *App {
	for _, name := range a.mustHave(names...) {
		if a.Get(name).IsWorkload() {
			worker.SetUp(a.app.Unpark(name))
		}
	}
	return a
}

// Apply sends objects, and the fixtures that they refer to. It waits for no pod.
func (a *App) Apply(ctx context.Context, names ...string) *App {
	worker.SetUp(a.app.Start(ctx, a.mustHave(names...)...))
	return a
}

// TryApply sends one object, and returns the API server's refusal, if any.
func (a *App) TryApply(ctx context.Context, name string) error {
	return a.app.Apply(ctx, a.mustHave(name)[0])
}

// DryRun returns the refusal that TryApply would get, and stores nothing.
func (a *App) DryRun(ctx context.Context, name string) error {
	return a.app.Namespace.ApplyStrictly(ctx, a.app.Render(a.mustHave(name)[0]), client.DryRunAll)
}

// Await waits until each workload, and each fixture that it uses, is Ready, has an
// accepted route and answers through the gateway. A failure here blocks the spec.
func (a *App) Await(ctx context.Context, names ...string) *App {
	worker.SetUp(a.app.Await(ctx, a.mustHave(names...)...))
	return a
}

// Deploy is Apply and then Await.
func (a *App) Deploy(ctx context.Context, names ...string) *App {
	return a.Apply(ctx, names...).Await(ctx, names...)
}

// Update edits a running workload, and waits until its new pod has replaced the old one.
// KAOS calls a resource Ready while either is, so Await cannot tell.
func (a *App) Update(ctx context.Context, name, patch string, args ...any) {
	ref := a.Get(name)
	before, err := ref.Deployment(ctx)
	worker.Must(err)
	a.Edit(name, patch, args...).Apply(ctx, name)
	ginkgo.By("waiting for the edit of " + ref.String() + " to roll out")
	worker.Must(deploy.AwaitEdit(ctx, ref, before, own.Info.Limits.React))
	a.AwaitReplacement(ctx, name)
}

// AwaitReplacement waits until a workload whose pod was replaced has exactly one, and that answers.
func (a *App) AwaitReplacement(ctx context.Context, name string) {
	worker.Must(a.app.AwaitSettled(ctx, a.mustHave(name)[0]))
}

// Delete removes objects, without waiting for them to go.
func (a *App) Delete(ctx context.Context, names ...string) {
	worker.Must(a.app.Delete(ctx, a.mustHave(names...)...))
}

// Route is the plain HTTP client of a resource.
func (a *App) Route(name string) gateway.Route { return a.app.Route(a.mustHave(name)[0]) }

// Agent is the client of an Agent.
func (a *App) Agent(name string) gateway.Agent {
	return gateway.Agent{Route: a.Route(name), Name: a.Name(name)}
}

// MCP is the client of an MCPServer.
func (a *App) MCP(name string) gateway.MCP { return gateway.MCP{Route: a.Route(name)} }

// Model is the client of a ModelAPI.
func (a *App) Model(name string) gateway.Model { return gateway.Model{Route: a.Route(name)} }

// Store is the client of a MemoryStore.
func (a *App) Store(name string) gateway.Store { return gateway.Store{Route: a.Route(name)} }
