// Package defects breaks one real behaviour of the sandbox, to prove that a spec notices.
// A defect acts on a pod's environment, on traffic in the pod network, or on the stand-in operator.
// It applies only to objects with its run's id in their names, so runs can share a sandbox.
package defects

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

// A Defect sets exactly one of its seams. A seam reports whether it changed anything.
type Defect struct {
	Name   string
	Effect string
	// About is a regular expression for the specs about the broken behaviour. Only they can catch it.
	About string

	env     func(env map[string]string) bool
	traffic func(call podnet.Call, deliver podnet.Deliver, trigger func()) (*http.Response, error)
	read    func(resource api.Resource) bool
	write   func(desired, live client.Object, memo *sync.Map) bool
	// dropsField is a path in the schema of an Agent's spec.
	dropsField string
}

// Catalogue lists every defect.
func Catalogue() []Defect { return slices.Concat(envDefects, trafficDefects, operatorDefects) }

// NeedsStandIn reports whether the defect acts on the stand-in operator.
func (d Defect) NeedsStandIn() bool { return d.read != nil || d.write != nil }

// Find returns the defect with that name.
func Find(name string) (Defect, error) {
	var names []string
	for _, defect := range Catalogue() {
		if defect.Name == name {
			return defect, nil
		}
		names = append(names, defect.Name)
	}
	return Defect{}, fmt.Errorf("no defect is named %q; choose one of: %s", name, strings.Join(names, ", "))
}

type injection struct {
	Defect
	triggers atomic.Int64
	memo     sync.Map
}

func (i *injection) count(changed bool) {
	if changed {
		i.triggers.Add(1)
	}
}

// An Injector applies each defect to the objects of one run, known by the run's id in their names.
// Other runs on the same sandbox are untouched. The zero value is ready to use.
type Injector struct {
	byRun sync.Map
}

// Inject starts a defect.
func (in *Injector) Inject(run string, defect Defect) {
	in.byRun.Store(run, &injection{Defect: defect})
}

// Withdraw ends a run's defect, and returns how often it changed something.
func (in *Injector) Withdraw(run string) int64 {
	if found, ok := in.byRun.LoadAndDelete(run); ok {
		return found.(*injection).triggers.Load()
	}
	return 0
}

func (in *Injector) affecting(name string) *injection {
	found := &injection{}
	in.byRun.Range(func(run, candidate any) bool {
		if strings.Contains(name, run.(string)) {
			found = candidate.(*injection)
		}
		return true
	})
	return found
}

// EditEnv is the node's seam.
func (in *Injector) EditEnv(pod string, env map[string]string) {
	if i := in.affecting(pod); i.env != nil {
		i.count(i.env(env))
	}
}

// Tampers is true for a pod whose calls Intercept may change.
func (in *Injector) Tampers(pod string) bool { return in.affecting(pod).traffic != nil }

// Intercept is the pod network's seam.
func (in *Injector) Intercept(call podnet.Call, deliver podnet.Deliver) (*http.Response, error) {
	if i := in.affecting(call.To); i.traffic != nil {
		return i.traffic(call, deliver, func() { i.count(true) })
	}
	return deliver(call)
}

// Read is half of the operator's seam.
func (in *Injector) Read(resource api.Resource) {
	if i := in.affecting(resource.GetName()); i.read != nil {
		i.count(i.read(resource))
	}
}

// Write is the other half.
func (in *Injector) Write(desired, live client.Object) {
	if i := in.affecting(desired.GetNamespace() + "/" + desired.GetName()); i.write != nil {
		i.count(i.write(desired, live, &i.memo))
	}
}
