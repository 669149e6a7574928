package proxy

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate"
)

// lateAddress matches the address of an Agent, a MemoryStore or an MCPServer behind the proxy.
var lateAddress = regexp.MustCompile(`//(agent|memorystore)-|` + regexp.QuoteMeta(address+"/"+Tool+"/"))

// workloads are the user's own, as far as they have been applied.
type workloads struct {
	app *deploy.App
	all []*workload
}

// start applies the servers and then the Jobs, and gives each time to come up. What still fails may only need the rest.
func (ws *workloads) start(ctx context.Context, servers, jobs []string) error {
	if len(servers)+len(jobs) == 0 {
		return nil
	}
	if err := ws.app.AwaitReady(ctx, ProxyKey); err != nil { // it serves the outside APIs
		return err
	}
	if err := ws.apply(ctx, servers); err != nil || len(jobs) == 0 {
		return err
	}
	for _, wave := range ws.waves(jobs) {
		if err := ws.apply(ctx, wave); err != nil {
			return err
		}
	}
	// A server that needed the Jobs may be what a tool needs as it starts.
	if err := ws.replaceCrashed(ctx, ws.all[:len(servers)]); err != nil {
		return err
	}
	return ws.awaitEarly(ctx)
}

func (ws *workloads) waves(keys []string) [][]string {
	var jobs []manifest.Object
	for _, key := range keys {
		jobs = append(jobs, manifest.Object{Unstructured: ws.app.Render(key)})
	}
	return manifest.Waves(jobs)
}

func (ws *workloads) apply(ctx context.Context, keys []string) error {
	if err := ws.app.Start(ctx, keys...); err != nil {
		return err
	}
	for _, key := range keys {
		ws.all = append(ws.all, &workload{ref: ws.app.Ref(key), key: key, limits: ws.app.Namespace.Limits, callsKAOS: ws.callsKAOS(key)})
	}
	return ws.awaitEarly(ctx)
}

// callsKAOS reports whether a workload, or a ConfigMap or a Secret that it names, has the address of something that starts later.
func (ws *workloads) callsKAOS(key string) (calls bool) {
	spec := format.JSON(ws.app.Field(key, "spec"))
	for _, other := range ws.app.Names() {
		ref := ws.app.Ref(other)
		isSource := (ref.Kind == "ConfigMap" || ref.Kind == "Secret") && strings.Contains(spec, format.JSON(ref.Name))
		if other == key || isSource {
			relocate.EachText(ws.app.Render(other), func(_, text string) string {
				calls = calls || lateAddress.MatchString(text)
				return text
			})
		}
	}
	return calls
}

// awaitEarly waits before KAOS's resources are up, and so fails only for what those cannot mend.
func (ws *workloads) awaitEarly(ctx context.Context) error {
	err := ws.poll(ctx, (*workload).early)
	if err == nil {
		return nil
	}
	// A Job may itself be waiting for the rest, at an address that is built into its image.
	onlyJobs := !slices.ContainsFunc(ws.all, func(w *workload) bool { return w.ref.Kind != cluster.Job && w.early() != nil })
	if onlyJobs && !cluster.IsHopeless(err) && ctx.Err() == nil {
		for _, w := range ws.all {
			w.callsKAOS = w.callsKAOS || w.early() != nil
		}
		return nil
	}
	return ws.failure(ctx, err)
}

// await waits for all, once everything else is up.
func (ws *workloads) await(ctx context.Context) error {
	if err := ws.replaceCrashed(ctx, ws.all); err != nil {
		return err
	}
	for _, w := range ws.all {
		w.startedAt = time.Time{}
	}
	if err := ws.poll(ctx, (*workload).final); err != nil {
		return ws.failure(ctx, err)
	}
	return nil
}

// poll reads all the workloads until the check holds for each, or is hopeless for one.
func (ws *workloads) poll(ctx context.Context, check func(*workload) error) error {
	ctx, cancel := context.WithTimeout(ctx, ws.app.Namespace.Limits.Ready)
	defer cancel()
	return cluster.Until(ctx, func(ctx context.Context) (pending error) {
		for _, w := range ws.all {
			if err := w.read(ctx); err != nil {
				return err
			}
			pending = errors.Join(pending, check(w))
		}
		return pending
	})
}

func (ws *workloads) replaceCrashed(ctx context.Context, some []*workload) error {
	for _, w := range some {
		if err := w.replaceCrashed(ctx, ws.app); err != nil {
			return fmt.Errorf("starting %s again: %w", w.key, err)
		}
	}
	return nil
}

// failure names every workload that is not up, since the one that ended the wait may only lack another.
func (ws *workloads) failure(ctx context.Context, err error) error {
	keys, seen := ws.describe(ctx)
	if keys == nil {
		return err
	}
	f := &failure.Failure{
		Cause:    "a workload of the manifests does not come up: " + strings.Join(keys, ", "),
		Expected: "each workload to be ready, and each Job to complete",
		Observed: fmt.Sprintf("%s\nIf the agents do not need it, add skip: [%s] to the scenario.", seen, strings.Join(keys, ", ")),
		Layer:    failure.InCluster,
	}
	return withWaysOut(f, cluster.Ref{})
}

// explain adds those that are not up to the failure of a KAOS resource, which may have needed one.
func (ws *workloads) explain(ctx context.Context, err error) error {
	keys, seen := ws.describe(ctx)
	if keys == nil {
		return err
	}
	f := failure.FromError(err)
	f.Observed += "\nIt may need one of these, which are not up either:\n" + seen
	return &f
}

func (ws *workloads) describe(ctx context.Context) (keys []string, seen string) {
	var lines []string
	for _, w := range ws.all {
		if w.Pending == nil { // it may have crashed since
			_ = w.read(ctx)
		}
		if w.Pending != nil {
			keys = append(keys, w.key)
			unready := ws.app.Namespace.WhyUnready(ctx, w.Pods)
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s\n%s", w.key, w.Pending, unready)))
		}
	}
	return keys, strings.Join(lines, "\n")
}
