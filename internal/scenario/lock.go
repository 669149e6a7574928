package scenario

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/lock"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// LockCase is the name of the case that checks a scenario's lock.
const LockCase = "matches its lock"

// namedChanges is how many of them a failure's cause lists. Its diff has them all.
const namedChanges = 6

// CheckLocks refuses what would keep the scenarios' locks from being checked, or from being written.
func (o Options) CheckLocks(scenarios []*format.Scenario) (problems error) {
	owners := map[string]*format.Scenario{}
	for _, s := range scenarios {
		if s.Lock == "" || o.IgnoreLock {
			continue
		}
		refuse := func(format string, args ...any) {
			problems = errors.Join(problems, fmt.Errorf("%s: %s", s.Position("lock"), fmt.Sprintf(format, args...)))
		}
		if s.Deployed() {
			refuse("only the suite's proxy sees what a model is offered, so lock needs manifests")
		}
		if slices.ContainsFunc(s.Cases, func(c format.Case) bool { return c.Name == LockCase }) {
			refuse("the lock is checked as the case %q; give your case of that name another", LockCase)
		}
		file, err := lock.Open(s, o.Update)
		problems = errors.Join(problems, err)
		path, _ := filepath.Abs(file.Path) // the scenario was read from there
		if other := owners[path]; o.Update && other != nil && applicationOf(other) != applicationOf(s) {
			refuse("%s has this lock too, with other objects or stubs, so each would overwrite the other's; give each its own", other.File())
		}
		owners[path] = s
	}
	return problems
}

// applicationOf gives what a lock depends on.
func applicationOf(s *format.Scenario) string {
	objects := map[string]any{}
	for _, o := range s.Objects.Objects {
		objects[o.Key()] = o.Object
	}
	stubs := map[string][]string{}
	for server, tools := range s.Stubs {
		stubs[server] = slices.Sorted(maps.Keys(tools))
	}
	return format.JSON([]any{objects, stubs})
}

// declareLock adds the case that checks the lock. It goes first, before any other has left memories behind.
func (o Options) declareLock(run *session.Session, s *format.Scenario, namespace func() *cluster.Namespace) {
	if s.Lock == "" || o.IgnoreLock {
		return
	}
	_, line := s.Source.Find("lock")
	ginkgo.It(LockCase, ginkgo.Label("lock"), types.CodeLocation{FileName: s.File(), LineNumber: line}, func(ginkgo.SpecContext) {
		ctx, cancel := run.Bound()
		defer cancel()
		running := &runner.Runner{Layout: proxy.Lay(s, namespace().Name, o.Live), Namespace: namespace(), Deployer: run.Deployer, Sandbox: run.Info.Sandbox}
		if found := o.checkLock(ctx, running, &run.Spec.Spec); found != nil {
			worker.FailAt(s.Position("lock"), *found)
		}
	})
}

// checkLock compares what runs with the file, or with Update writes the file. It adds what it saw to the spec.
func (o Options) checkLock(ctx context.Context, running *runner.Runner, spec *report.Spec) *failure.Failure {
	file, err := lock.Open(running.Scenario, o.Update)
	if err != nil {
		return &failure.Failure{Cause: "the lock cannot be read", Expected: "a lock", Observed: err.Error(), Layer: failure.InCluster}
	}
	observed, err := lock.Observe(ctx, running.Layout, running.Namespace.Name, running)
	diff := ""
	if err == nil {
		diff, err = file.Diff(observed)
	}
	if err != nil {
		return &failure.Failure{Cause: "what the agents can do could not be seen", Expected: "an answer", Observed: err.Error(), Layer: failure.InAgent}
	}
	text, _ := observed.Text() // Diff has made it
	spec.Lock = &report.Lock{Path: file.Path, Text: text, Diff: diff}
	if o.Update {
		changed, err := lock.Save(file.Path, observed)
		if err != nil {
			return &failure.Failure{Cause: "the lock was not written", Expected: "to write " + file.Path, Observed: err.Error(), Layer: failure.InCluster}
		}
		if changed {
			spec.Notes = append(spec.Notes, fmt.Sprintf("Wrote %s: %s", file.Path, summary(file.Changes(observed))))
		}
		return nil
	}
	if diff == "" {
		return nil
	}
	found := &failure.Failure{Expected: "what " + file.Path + " has", Observed: strings.TrimSpace(diff), Layer: failure.InAgent}
	found.Cause = fmt.Sprintf("%s; if that is meant, run test --update and commit %s", summary(file.Changes(observed)), file.Path)
	if file.Text == "" {
		found.Cause = fmt.Sprintf("the lock %s is missing; run test --update, and commit it", file.Path)
		found.Observed = "no such file, or an empty one"
	}
	return found
}

func summary(changes []string) string {
	if changes == nil {
		return "its text differs"
	}
	if more := len(changes) - namedChanges; more > 0 {
		changes = append(changes[:namedChanges], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(changes, ", ")
}
