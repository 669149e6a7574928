package scenario

import (
	"context"
	"fmt"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"
	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/failure"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// Register replaces the suite's own specs by the cases of the scenarios.
func Register(scenarios []*Scenario, options Options) {
	globals.Reset()
	for _, s := range scenarios {
		ginkgo.Describe(s.Name, ginkgo.Ordered, ginkgo.ContinueOnFailure, s.Labels(), func() {
			var namespace string
			ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
				run := suite.Session()
				var err error
				if namespace = run.Settings.Namespace; !s.Deployed() {
					namespace, err = s.deploy(ctx, run, options.Live)
				}
				if err != nil {
					suite.FailAt(s.Position("manifests"), "", failure.FromError(err))
				}
			})
			s.RegisterCases(&namespace, options)
		})
	}
}

// RegisterCases adds a spec for each case. By the time that they run, the scenario is deployed in the namespace.
func (s *Scenario) RegisterCases(namespace *string, options Options) {
	for _, c := range s.Cases {
		ginkgo.It(c.Name, func(ctx ginkgo.SpecContext) {
			s.repeat(ctx, cast{namespace: *namespace, way: suite.Session().Gateway, live: options.Live}, c, options)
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

func (s *Scenario) repeat(ctx context.Context, agents cast, c testCase, options Options) {
	run := suite.Session()
	rate := report.Rate{Tries: options.Repeat}
	var first *finding
	var calls []report.Call
	for range rate.Tries {
		try, cancel := run.Rebound(ctx)
		found := s.try(try, agents, c, &run.Spec.Spec)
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
func (s *Scenario) try(ctx context.Context, agents cast, c testCase, spec *report.Spec) *finding {
	session := suite.Unique("case")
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
		found, unchecked := t.judge(o, suite.Session().Known)
		for _, what := range unchecked {
			spec.Notes = append(spec.Notes, fmt.Sprintf("UNCHECKED at %s: %s", t.at("expect"), what))
		}
		if found != nil {
			return found
		}
	}
	return nil
}
