// Package scenario makes specs of a user's scenarios. Its folders read them, deploy them, play them and judge them.
package scenario

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/oci"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const maxRepeats = 1000

// Options say which scenarios run, and how. They travel to the run's processes.
type Options struct {
	Paths                []string
	Live, AllowUnchecked bool
	Repeat               int
	MinPass              float64
	// AllowHosts are those outside that a scenario's pods may reach.
	AllowHosts []string
	// Standing has the namespace of each file whose scenario the caller has deployed, and Refused why it could not.
	Standing map[string]string
	Refused  map[string]failure.Failure
	// Vacant has, for a file, the empty namespace that the caller has made for its scenario.
	Vacant map[string]string
	// Packed, if set, stands in place of Paths.
	Packed []format.Packed
	// Update writes each lock, and IgnoreLock leaves its case out.
	Update, IgnoreLock bool
	// Changed has, for a file, a mutant's object as JSON. It replaces the one of that name.
	Changed map[string]string
}

// Load reads the scenarios, and checks that they go with the options and the run's settings, which it completes.
func (o Options) Load(run *session.Session) (scenarios []*format.Scenario, err error) {
	if o.Packed == nil {
		scenarios, err = format.LoadPaths(o.Paths)
	}
	for _, packed := range o.Packed {
		s, problem := packed.Load()
		if err = errors.Join(err, problem); problem == nil {
			scenarios = append(scenarios, s)
		}
	}
	if o.Repeat < 1 || o.Repeat > maxRepeats || !(o.MinPass > 0 && o.MinPass <= 1) {
		err = errors.Join(err, fmt.Errorf("--repeat must be from 1 to %d, and --min-pass above 0 and at most 1", maxRepeats))
	}
	err = errors.Join(err, CheckHosts(o.AllowHosts), o.CheckLocks(scenarios), o.applyChanges(scenarios))
	for _, s := range scenarios {
		switch given := run.Settings; {
		case s.Deployed() && (!o.Live || given.Namespace == "" || !given.Cluster):
			err = errors.Join(err, fmt.Errorf("%s: with no manifests, a scenario tests agents that are deployed; that needs --live, --target=cluster and --namespace", s.Position("manifests")))
		case s.Deployed() && o.AllowHosts != nil:
			err = errors.Join(err, fmt.Errorf("%s: --allow-host is for the pods that the suite starts, and this scenario has no manifests", s.Position("manifests")))
		case given.Namespace != "" && !s.Deployed() && o.Vacant == nil:
			err = errors.Join(err, fmt.Errorf("%s: manifests keep their names, so they need a namespace of their own; unset E2E_NAMESPACE, or leave them out", s.Position("manifests")))
		}
		for _, c := range s.Cases {
			for _, t := range c.Turns {
				if s.Deployed() {
					run.Settings.Visit = cmp.Or(run.Settings.Visit, t.To)
				}
				for agent, replies := range t.Model {
					if s.Deployed() && slices.ContainsFunc(replies, func(r format.Reply) bool { return r.Fail != nil }) {
						err = errors.Join(err, fmt.Errorf("%s: only the suite's proxy can make a model fail, so fail needs manifests", t.At("model", agent)))
					}
				}
				for name := range t.Headers {
					if strings.EqualFold(name, "Authorization") && run.Settings.Gateway.TokenFile != "" {
						err = errors.Join(err, fmt.Errorf("%s: the token of E2E_GATEWAY_TOKEN_FILE would replace this header; keep one", t.At("headers", name)))
					}
				}
			}
		}
		if err = errors.Join(err, proxy.CheckSecrets(s, o.Live), proxy.CheckSizes(s)); s.Deployed() && run.Settings.Visit == "" {
			err = errors.Join(err, fmt.Errorf("%s: with no manifests, some turn must go to an agent", s.Position("cases")))
		}
	}
	return scenarios, err
}

func init() { gob.Register(Options{}) } // as a run's source

// Traits describe the scenarios to a run.
func (o Options) Traits() selection.Traits { return selection.Traits{Live: o.Live} }

// Specs gives a container for each scenario, and a spec for each case. Its error is bad input.
func (o Options) Specs(run *session.Session) (declare func(), err error) {
	scenarios, err := o.Load(run)
	return func() {
		for _, s := range scenarios {
			o.declare(run, s)
		}
	}, err
}

func (o Options) declare(run *session.Session, s *format.Scenario) {
	ginkgo.Describe(s.Name, ginkgo.Ordered, ginkgo.ContinueOnFailure, Labels(s), func() {
		var namespace *cluster.Namespace
		ginkgo.BeforeAll(func(ginkgo.SpecContext) {
			ctx, cancel := run.BoundBy(run.Info.Limits.Model + oci.PullTimeout)
			defer cancel()
			var err error
			if namespace, err = o.setUp(ctx, run, s); err != nil {
				worker.FailAt(s.Position("manifests"), failure.FromError(err))
			}
		})
		o.DeclareCases(run, s, func() *cluster.Namespace { return namespace })
	})
}

// setUp deploys a scenario in a namespace of its own, which goes with its container.
func (o Options) setUp(ctx context.Context, run *session.Session, s *format.Scenario) (*cluster.Namespace, error) {
	if f, refused := o.Refused[s.File()]; refused {
		if name := o.Standing[s.File()]; name != "" {
			bundle, _ := proxy.Lay(s, name, o.Live).Found(run.Namespace.Visit(name)) // the caller has made the same
			run.Track(bundle)                                                        // for the evidence
		}
		return nil, &f
	} else if s.Deployed() {
		return run.Namespace, nil
	} else if name := o.Standing[s.File()]; name != "" {
		namespace := run.Namespace.Visit(name)
		bundle, err := proxy.Lay(s, name, o.Live).Found(namespace)
		run.Track(bundle) // for a failure's evidence; removing it is the caller's
		return namespace, err
	}
	namespace, remove, err := run.ExtraNamespaceOr(ctx, o.Vacant[s.File()])
	if err != nil {
		return nil, err
	}
	forget := func(context.Context) error { return nil }
	worker.CleanUp(func(ctx context.Context) error { return cmp.Or(forget(ctx), remove(ctx)) })
	_, bundle, err := o.Prepare(ctx, run, s, namespace)
	if err != nil {
		return nil, err
	}
	app, forget := run.Track(bundle)
	return namespace, Start(ctx, run, app, app.Names())
}

// DeclareCases adds a spec for each case. By the time that they run, the scenario is deployed in the namespace.
func (o Options) DeclareCases(run *session.Session, s *format.Scenario, namespace func() *cluster.Namespace) {
	o.declareLock(run, s, namespace)
	var running *runner.Runner
	for i, c := range s.Cases {
		_, line := s.Source.Find("cases", i)
		ginkgo.It(c.Name, labelsOf(c), types.CodeLocation{FileName: s.File(), LineNumber: line}, func(ginkgo.SpecContext) {
			if running == nil {
				running = &runner.Runner{Layout: proxy.Lay(s, namespace().Name, o.Live), Namespace: namespace(), Deployer: run.Deployer, Sandbox: run.Info.Sandbox}
				defer func() { run.Spec.Offers = running.Offers() }()
			}
			running.Playing = ginkgo.CurrentSpecReport().FullText()
			trial{o, run, running, c}.repeat()
		})
	}
	ginkgo.AfterAll(func(ctx ginkgo.SpecContext) {
		if running != nil {
			o.checkLateRequests(ctx, run, running)
		}
	}, ginkgo.NodeTimeout(lateCheckLimit))
}

func labelsOf(c format.Case) ginkgo.Labels {
	only := map[string][]string{format.Scripted: {selection.OnlyScripted}, format.Live: {selection.OnlyLive}}
	return slices.Concat(c.Tags, only[c.Only])
}

// Labels have the sandbox install what the manifests need.
func Labels(s *format.Scenario) ginkgo.Labels {
	labels := ginkgo.Labels{"scenario"}
	for _, o := range s.Objects.Objects {
		_, stubbed := s.Stubs[o.GetName()]
		label := map[string]string{"kubernetes": "kubernetes-mcp", "fastmcp-codemode": "code-mode"}[o.Text("spec", "runtime")]
		if o.GetKind() == cluster.MemoryStore {
			labels = append(labels, "memory-store")
		} else if label != "" && !stubbed {
			labels = append(labels, label)
		}
	}
	return slices.Compact(labels)
}
