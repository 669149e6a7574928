// Package deploy applies manifests, waits until they answer through the gateway, and removes them.
package deploy

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/pyprogram"
	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// Recorder is the recording model in manifests/common.yaml.
const Recorder = "shared-recorder"

// recorderSecret is the Secret beside it.
const recorderSecret = "common-recorder-secret"

// Hollow is a program for a ModelAPI or Agent that need only be Ready. It starts in a fraction of their time.
//
//go:embed hollow.py
var Hollow string

// ErrSharedBroken marks a shared pod that cannot start. Most specs would only wait for it in turn.
var ErrSharedBroken = errors.New("most specs need it")

// A Deployer serves one process of a run.
type Deployer struct {
	Gateway *gateway.Gateway
	// Shared and Common are the manifests of those names. An object of theirs is applied when an App first refers to it.
	Shared, Common *App
	// Secret is what the proxies and recording models that this process deploys take orders with. It travels only in
	// Kubernetes Secrets, since any user of the machine can read what Ginkgo hands from process to process.
	Secret string
	// Walled is why the recording model last failed to reach another namespace.
	Walled error
	// Unreached is why it last failed to reach any pod.
	Unreached error
	// OperatorPolicies are those that the suite's own pods must be let through.
	OperatorPolicies cluster.OperatorPolicies
	// Remote is true on a cluster, where a Service takes effect a moment after its pod is ready.
	Remote bool
	// Step hears of each wait.
	Step func(text string)
	// Pods counts the pods that were started, and Waits the starts that were waited for one after another.
	Pods, Waits int

	limits timeouts.Limits
	health fixtureHealth
	// commonSecret is that of the process which deployed the common recording model.
	commonSecret string
}

// New makes no request. The common fixtures go to the named namespace, or with "" to this process's.
func New(namespace *cluster.Namespace, commonNamespace string, way *gateway.Gateway) (*Deployer, error) {
	home := namespace
	if commonNamespace != "" {
		home = namespace.ForAllProcesses(commonNamespace)
	}
	shared, sharedErr := namespace.Load(manifests.MustRead("shared.yaml"))
	common, err := home.Load(manifests.MustRead("common.yaml"))
	if err := errors.Join(sharedErr, err); err != nil {
		return nil, err
	}
	shared.Parent, common.ForAllProcesses = common, commonNamespace != ""
	secret := rand.Text()
	d := &Deployer{Gateway: way, Secret: secret, Step: func(string) {}, limits: namespace.Limits, commonSecret: secret}
	d.health.broken = map[cluster.Ref]error{}
	d.Shared, d.Common = d.Adopt(shared), d.Adopt(common)
	return d, errors.Join(
		recorder.SetSecret(common, recorderSecret, secret),
		RunPython(common, Recorder, recorder.Source), RunPython(shared, "shared-hollow-model", Hollow),
		common.Edit("common-tools", fmt.Sprintf("spec: {params: %q}", shared.Field("shared-tools", "spec", "params"))),
		common.Park("common-direct-model"), shared.Park("shared-direct-model"), shared.Park("shared-unused-model"),
	)
}

// RunPython makes a workload run a program of ours in its own image.
func RunPython(bundle *cluster.Bundle, name, source string) error {
	container := pyprogram.Container(source)
	spec := map[string]any{"container": container}
	// KAOS ignores the command in a ModelAPI's container, and older operators that in an Agent's.
	if kind := bundle.Ref(name).Kind; kind == cluster.Agent || kind == cluster.ModelAPI {
		container["name"] = kinds.Named(kind).Container
		spec = map[string]any{"podSpec": map[string]any{"containers": []any{container}}}
	}
	patch, err := json.Marshal(map[string]any{"spec": spec})
	if err != nil {
		return err
	}
	return bundle.Edit(name, string(patch))
}

// An App is a bundle, with what has been sent and waited for.
type App struct {
	*cluster.Bundle
	// Proxy names the MCPServer that is the suite's only pod among a user's. It is "" where all are the suite's.
	Proxy string

	deployer *Deployer
	// starting has each object that was sent, and is true for one whose newest pod nobody has waited for yet.
	starting map[string]bool
}

// Adopt makes an App of a bundle. How that names its objects decides the isolation: by suffix, or by namespace.
func (d *Deployer) Adopt(bundle *cluster.Bundle) *App {
	return &App{Bundle: bundle, deployer: d, starting: map[string]bool{}}
}

// Start applies objects, and the fixtures that they refer to. It waits for no pod.
func (a *App) Start(ctx context.Context, names ...string) error {
	for _, p := range a.parts(names) {
		if p.isFixture() {
			p.names = slices.DeleteFunc(p.names, func(name string) bool {
				_, sent := p.starting[name]
				return sent
			})
		}
		if err := p.ApplyInOrder(ctx, p.names...); err != nil {
			return err
		}
		if slices.Contains(p.names, recorderSecret) && p.Found(recorderSecret) {
			secret, err := recorder.ReadSecret(ctx, p.Ref(recorderSecret))
			if err != nil {
				return err
			}
			a.deployer.commonSecret = secret
		}
		for _, name := range p.names {
			if err := p.LetThrough(ctx, name, a.deployer.OperatorPolicies, p.Proxy); err != nil {
				return err
			}
			if p.starting[name] = p.Runs(name); p.starting[name] && !p.Found(name) {
				a.deployer.Pods++
			}
		}
	}
	return nil
}

// Remove deletes everything that was applied.
func (a *App) Remove(ctx context.Context) error { return a.Delete(ctx, a.Names()...) }

// Route is the plain HTTP client of a resource. The recording model's has its secret.
func (a *App) Route(name string) gateway.Route {
	route := a.deployer.Gateway.Route(a.Ref(name).Path())
	if name == Recorder {
		return recorder.WithSecret(route, a.deployer.commonSecret)
	}
	return route
}

// Workloads lists the KAOS resources that were applied.
func (a *App) Workloads() (refs []cluster.Ref) {
	for _, name := range a.Names() {
		if ref := a.Ref(name); ref.IsWorkload() && a.Applied(name) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// BuiltInWorkloads lists the Deployments, Jobs and the like that were applied.
func (a *App) BuiltInWorkloads() (refs []cluster.Ref) {
	for _, name := range a.Names() {
		if a.IsBuiltInWorkload(name) && a.Applied(name) {
			refs = append(refs, a.Ref(name))
		}
	}
	return refs
}

// A part is some objects of one app.
type part struct {
	*App
	names []string
}

func (a *App) isFixture() bool { return a == a.deployer.Shared || a == a.deployer.Common }

// parts gives the fixtures that the named objects use, directly or not, and then those objects.
func (a *App) parts(names []string) (parts []part) {
	used := slices.Clone(names)
	if !a.isFixture() {
		parts = []part{{a, names}}
		for _, name := range names {
			used = append(used, a.References(name)...)
		}
	}
	for _, fixtures := range []*App{a.deployer.Shared, a.deployer.Common} {
		var needed []string
		for _, name := range slices.Backward(fixtures.Names()) { // each stands before its users
			if slices.Contains(used, name) && a.Owner(name) == fixtures.Bundle {
				needed, used = slices.Insert(needed, 0, name), append(used, fixtures.References(name)...)
			}
		}
		parts = slices.Insert(parts, 0, part{fixtures, needed})
	}
	return parts
}
