package suite

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

const (
	// A gateway with several replicas may know a route in only some of them.
	successesInARow = 3
	troubleInterval = time.Second
)

// Await waits until each workload, and each shared one that it uses, is Ready, has an
// accepted route and answers through the gateway. A failure here blocks the spec.
func (a *App) Await(ctx context.Context, names ...string) *App {
	names = a.mustHave(names...)
	sharedWaited := awaitShared(ctx, a.sharedReferences(names))
	if ownWaited := a.awaitOwn(ctx, names); ownWaited || sharedWaited {
		current.PodWaits++
	}
	return a
}

// awaitOwn reports whether there was a new pod to wait for.
func (a *App) awaitOwn(ctx context.Context, names []string) (waited bool) {
	for _, name := range names {
		if a.starting[name] {
			setUp(func() { a.awaitOne(ctx, name) })
			a.starting[name], waited = false, true
		}
	}
	return waited
}

func (a *App) awaitOne(ctx context.Context, name string) {
	ref, limit := a.Get(name), timeouts.Ready
	hosted := a.bundle.Field(name, "spec", "mode") == "Hosted"
	if hosted {
		limit = timeouts.Model
	}
	ginkgo.By("waiting for " + ref.String())

	current.waitingOn = &ref
	var trouble error
	checked := time.Now()
	gomega.Eventually(ctx, func(ctx context.Context) (cluster.Resource, error) {
		if time.Since(checked) > troubleInterval {
			if trouble, checked = ref.Trouble(ctx), time.Now(); cluster.IsHopeless(trouble) {
				fail(fmt.Sprintf("Expected\n    %s: %v\nto be Ready", ref, trouble))
			}
		}
		return ref.State(ctx)
	}).WithTimeout(limit).Should(matchers.BeReady(), func() string {
		if trouble == nil {
			return ""
		}
		return trouble.Error()
	})
	current.waitingOn = nil
	if a.bundle.Field(name, "spec", "agentNetwork", "expose") == false {
		return
	}

	gomega.Eventually(ctx, ref.HTTPRoute).WithTimeout(timeouts.Route).Should(matchers.BeAccepted())
	path, answer := "/health", matchers.Answer(http.StatusOK)
	switch {
	case hosted:
		path = "/"
	case ref.Kind == cluster.ModelAPI:
		path = "/health/liveliness"
	case ref.Kind == cluster.MCPServer && name != sharedRecorder:
		// MCP has no health route. Only the server itself refuses a bare GET in these ways.
		path, answer = "/mcp", matchers.Answer(http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable)
	}
	gomega.Eventually(ctx, func(ctx context.Context) (response gateway.Response, err error) {
		for range successesInARow {
			response, err = a.Route(name).Get(ctx, path)
			if answered, _ := answer.Match(response); !answered {
				break
			}
		}
		return response, err
	}).WithTimeout(timeouts.Route).Should(answer)
}

// Update edits a running workload, and waits until its new pod has replaced the old one.
// KAOS calls a resource Ready while either is, so Await cannot tell.
func (a *App) Update(ctx context.Context, name, patch string, args ...any) {
	ref := a.Get(name)
	before, err := ref.Deployment(ctx)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	a.Edit(name, patch, args...).Apply(ctx, name)
	ginkgo.By("waiting for the edit of " + ref.String() + " to roll out")
	gomega.Eventually(ctx, ref.Deployment).Should(matchers.BeNewerThan(before))
	a.AwaitReplacement(ctx, name)
}

// AwaitReplacement waits until a workload whose pod was replaced has exactly one, and that answers.
func (a *App) AwaitReplacement(ctx context.Context, name string) {
	ref := a.Get(name)
	gomega.Eventually(ctx, ref.Deployment).WithTimeout(timeouts.Ready).Should(matchers.BeRolledOut())
	gomega.Eventually(ctx, ref.PodStates).WithTimeout(timeouts.Ready).Should(gomega.HaveExactElements("ready"), "the pods of %s", ref)
	a.starting[name] = true
	a.Await(ctx, name)
}

// sharedReferences lists the shared objects that the named ones use, directly or not, dependencies first.
func (a *App) sharedReferences(names []string) []string {
	shared := sharedApp().bundle
	var used []string
	for _, name := range names {
		used = append(used, a.bundle.References(name)...)
	}
	for _, name := range slices.Backward(shared.Names()) { // shared.yaml defines each object before its users
		if slices.Contains(used, name) {
			used = append(used, shared.References(name)...)
		}
	}
	return slices.DeleteFunc(shared.Names(), func(name string) bool { return !slices.Contains(used, name) })
}
