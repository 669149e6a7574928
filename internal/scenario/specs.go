package scenario

import (
	"context"
	"errors"
	"fmt"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"
	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

const maxRepeats = 1000

// Register checks the scenarios, and replaces the suite's own specs by their cases.
func (o Options) Register(run *session.Session) error {
	scenarios, err := LoadPaths(o.Paths)
	if o.Repeat < 1 || o.Repeat > maxRepeats || !(o.MinPass > 0 && o.MinPass <= 1) {
		err = errors.Join(err, fmt.Errorf("--repeat must be from 1 to %d, and --min-pass above 0 and at most 1", maxRepeats))
	}
	globals.Reset()
	for _, s := range scenarios {
		switch given := run.Settings; {
		case s.Deployed() && (!o.Live || given.Namespace == "" || !given.Cluster):
			err = errors.Join(err, fmt.Errorf("%s: with no manifests, a scenario tests agents that are deployed; that needs --live, --target=cluster and --namespace", s.Position("manifests")))
		case s.Deployed():
			run.Settings.Visit = s.Cases[0].Turns[0].To
		case given.Namespace != "":
			err = errors.Join(err, fmt.Errorf("%s: manifests keep their names, so they need a namespace of their own; unset E2E_NAMESPACE, or leave them out", s.Position("manifests")))
		}
		ginkgo.Describe(s.Name, ginkgo.Ordered, ginkgo.ContinueOnFailure, s.Labels(), func() {
			var namespace string
			ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
				var err error
				if namespace = run.Settings.Namespace; !s.Deployed() {
					namespace, err = s.deploy(ctx, run, o.Live)
				}
				if err != nil {
					suite.FailAt(s.Position("manifests"), "", failure.FromError(err))
				}
			})
			s.RegisterCases(run, &namespace, o)
		})
	}
	return err
}

// RegisterCases adds a spec for each case. By the time that they run, the scenario is deployed in the namespace.
func (s *Scenario) RegisterCases(run *session.Session, namespace *string, options Options) {
	for _, c := range s.Cases {
		ginkgo.It(c.Name, func(ginkgo.SpecContext) {
			s.repeat(run, cast{namespace: *namespace, way: run.Gateway, live: options.Live}, c, options)
		})
	}
}

// Labels have the sandbox install what the manifests need.
func (s *Scenario) Labels() ginkgo.Labels {
	labels := ginkgo.Labels{"scenario"}
	for _, o := range s.objects {
		_, stubbed := s.Stubs[o.GetName()]
		label := map[string]string{"kubernetes": "kubernetes-mcp", "fastmcp-codemode": "code-mode"}[text(o, "spec", "runtime")]
		if o.GetKind() == cluster.MemoryStore {
			labels = append(labels, "memory-store")
		} else if label != "" && !stubbed {
			labels = append(labels, label)
		}
	}
	return labels
}

func (s *Scenario) repeat(run *session.Session, agents cast, c testCase, options Options) {
	rate := report.Rate{Tries: options.Repeat}
	var first *finding
	var calls []report.Call
	for i := 0; i < rate.Tries && run.Node.Err() == nil; i++ {
		try, cancel := run.Bound()
		found := s.try(try, run, agents, c)
		cancel()
		if found == nil {
			rate.Passed++
		} else if first == nil {
			first, calls = found, run.Spec.Calls
		}
	}
	if options.Live || rate.Tries > 1 {
		run.Spec.Rate = &rate
	}
	if first != nil && (rate.Passed == 0 || float64(rate.Passed)/float64(rate.Tries) < options.MinPass) {
		run.Spec.Calls = calls
		suite.FailAt(first.at, first.cause, failure.Failure{Wanted: first.wanted, Seen: first.seen})
	}
}

// try plays a case once, in a session of its own.
func (s *Scenario) try(ctx context.Context, run *session.Session, agents cast, c testCase) *finding {
	session, spec := suite.Unique("case"), &run.Spec.Spec
	spec.Calls, spec.Replies = nil, nil
	for i, t := range c.Turns {
		ginkgo.By(fmt.Sprintf("turn %d, to %s", i+1, t.To))
		var o outcome
		var err error
		if agents.live {
			var w *witness
			w, err = agents.playLive(ctx, t, session, s.names(cluster.Agent))
			replies, _ := yaml.Marshal(w.replies) // texts and JSON values
			o, spec.Replies = w.outcome, append(spec.Replies, redact.Text(string(replies)))
		} else {
			o, err = agents.playScripted(ctx, t, session)
			s.markStubErrors(o.calls)
		}
		for _, call := range o.calls {
			spec.Calls = append(spec.Calls, call.ForReport())
		}
		if err != nil {
			return &finding{fmt.Sprintf("turn %d did not end", i+1), "an answer from " + t.To, err.Error(), t.at()}
		}
		found, unchecked := t.judge(o, run.Known)
		for _, what := range unchecked {
			spec.Notes = append(spec.Notes, fmt.Sprintf("UNCHECKED at %s: %s", t.at("expect"), what))
		}
		if found != nil {
			return found
		}
	}
	return nil
}
