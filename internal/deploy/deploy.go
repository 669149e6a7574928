// Package deploy applies manifests, waits until they answer through the gateway, and removes them.
package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

// Recorder is the recording model in manifests/shared.yaml.
const Recorder = "shared-recorder"

// ErrSharedBroken marks a shared pod that cannot start. Most specs would only wait for it in turn.
var ErrSharedBroken = errors.New("most specs need it")

// A Deployer serves one process of a run.
type Deployer struct {
	Gateway *gateway.Gateway
	// Shared is manifests/shared.yaml. An object of it is applied when an App first refers to it.
	Shared *App
	// Remote is true on a cluster, where a Service takes effect a moment after its pod is ready.
	Remote bool
	// Step hears of each wait.
	Step func(text string)
	// Pods counts the pods that were started, and Waits the starts that were waited for one after another.
	Pods, Waits int
}

// New makes no request.
func New(namespace *cluster.Namespace, way *gateway.Gateway) (*Deployer, error) {
	d := &Deployer{Gateway: way, Step: func(string) {}}
	bundle, err := namespace.Load(manifests.MustRead("shared.yaml"))
	if err != nil {
		return nil, err
	}
	d.Shared = d.Adopt(bundle)
	return d, errors.Join(RunPython(bundle, Recorder, recorder.Source), bundle.Park("shared-unused-model"), bundle.Park("shared-direct-model"))
}

// RunPython makes a workload run a program of ours in its own image.
func RunPython(bundle *cluster.Bundle, name, source string) error {
	program, _ := json.Marshal(strings.ReplaceAll(source, "$", "$$")) // Kubernetes expands $(NAME) in args
	run := fmt.Sprintf("command: [python, -c], args: [%s]", program)
	if bundle.Ref(name).Kind == cluster.Agent { // older operators take only env from an Agent's container
		return bundle.Edit(name, "spec: {podSpec: {containers: [{name: agent, "+run+"}]}}")
	}
	return bundle.Edit(name, "spec: {container: {"+run+"}}")
}

// An App is a bundle, with what has been sent and waited for.
type App struct {
	*cluster.Bundle
	deployer *Deployer
	// starting has each object that was sent, and is true for one whose newest pod nobody has waited for yet.
	starting map[string]bool
}

// Adopt makes an App of a bundle. How that names its objects decides the isolation: by suffix, or by namespace.
func (d *Deployer) Adopt(bundle *cluster.Bundle) *App {
	return &App{Bundle: bundle, deployer: d, starting: map[string]bool{}}
}

// Start applies objects, and the shared ones that they refer to. It waits for no pod.
func (a *App) Start(ctx context.Context, names ...string) error {
	shared := a.deployer.Shared
	needed := a.sharedReferences(names)
	if a == shared {
		needed, names = slices.Concat(needed, names), nil
	}
	missing := slices.DeleteFunc(shared.Names(), func(name string) bool {
		_, sent := shared.starting[name]
		return sent || !slices.Contains(needed, name)
	})
	if err := shared.send(ctx, missing); err != nil {
		return err
	}
	return a.send(ctx, names)
}

func (a *App) send(ctx context.Context, names []string) error {
	if err := a.ApplyInOrder(ctx, names...); err != nil {
		return err
	}
	for _, name := range names {
		if a.starting[name] = a.Runs(name); a.starting[name] {
			a.deployer.Pods++
		}
	}
	return nil
}

// Remove deletes everything that was applied.
func (a *App) Remove(ctx context.Context) error { return a.Delete(ctx, a.Names()...) }

// Route is the plain HTTP client of a resource.
func (a *App) Route(name string) gateway.Route { return a.deployer.Gateway.Route(a.Ref(name).Path()) }

// Workloads lists the KAOS resources that were applied.
func (a *App) Workloads() (refs []cluster.Ref) {
	for _, name := range a.Names() {
		if ref := a.Ref(name); ref.IsWorkload() && a.Applied(name) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// sharedReferences lists the shared objects that the named ones use, directly or not, dependencies first.
func (a *App) sharedReferences(names []string) []string {
	shared := a.deployer.Shared
	if a != shared && a.Parent != shared.Bundle {
		return nil
	}
	var used []string
	for _, name := range names {
		used = append(used, a.References(name)...)
	}
	for _, name := range slices.Backward(shared.Names()) { // shared.yaml defines each object before its users
		if slices.Contains(used, name) {
			used = append(used, shared.References(name)...)
		}
	}
	return slices.DeleteFunc(shared.Names(), func(name string) bool { return !slices.Contains(used, name) })
}
