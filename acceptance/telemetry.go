package acceptance

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

//go:embed programs/collector.py
var collectorProgram string

// A signal is a span, a metric's point or a log record. Value is a span's milliseconds, or a point's sum.
type signal struct {
	Name, Service, Trace, ID, Parent, Unit string
	Kind, Status                           int
	Value                                  float64
	Events                                 []string
	Resource, Attributes                   map[string]any
}

// A traced team exports to a collector.
type traced struct{ *suite.App }

func deployTraced(ctx context.Context, names ...string) traced {
	return traced{suite.Load("team/traced.yaml").RunPython("collector", collectorProgram).Deploy(ctx, "collector").Deploy(ctx, names...)}
}

// newTrace gives a client whose requests continue a new trace.
func newTrace(agent gateway.Agent) (caller gateway.Agent, trace string) {
	trace = fmt.Sprintf("%.16x", sha256.Sum256([]byte(suite.Unique("trace"))))
	return agent.As("traceparent", "00-"+trace+"-00f067aa0ba902b7-01"), trace
}

func (t traced) read(ctx context.Context, query string) (signals []signal, err error) {
	err = t.Route("collector").JSON(ctx, http.MethodGet, query, nil, &signals)
	return signals, err
}

// one waits for a signal with that name and shape. The query is "/spans?trace=...", or the like.
func (t traced) one(ctx context.Context, query, name, shape string, args ...any) signal {
	GinkgoHelper()
	var found []signal
	Eventually(ctx, t.read).WithArguments(query + "&name=" + url.QueryEscape(name)).Should(ContainElement(HaveShape(shape, args...), &found))
	return found[0]
}

var _ = Describe("With telemetry, a team", Ordered, ContinueOnFailure, Label("multi-agent", "telemetry"), earliest, suite.Needs(capability.A2A), func() {
	const server, failed = 2, 2 // OTLP's numbers for a span's kind and status
	var team traced
	var boss, worker gateway.Agent
	var prompt, trace, spans, metrics string

	BeforeAll(func(ctx SpecContext) { team = deployTraced(ctx, "worker", "boss") })
	BeforeEach(func() {
		boss, trace = newTrace(team.Agent("boss"))
		worker, prompt, spans, metrics = team.Agent("worker"), suite.Unique("Trace"), "/spans?trace="+trace, "/metrics?service="+boss.Name
	})
	// total sums a counter of the boss over the points that have exactly these attributes.
	total := func(ctx context.Context, name string, attributes map[string]any) (sum float64, err error) {
		points, err := team.read(ctx, metrics+"&name="+name)
		for _, point := range points {
			if reflect.DeepEqual(point.Attributes, attributes) {
				sum += point.Value
			}
		}
		return sum, err
	}
	// settled waits until all that the boss has counted is exported, and gives a counter's total.
	settled := func(ctx context.Context, name string, attributes map[string]any) float64 {
		GinkgoHelper()
		marker := suite.Unique("Marker")
		suite.Script(ctx, marker, script.Say("Marked."))
		task := must(team.Agent("boss").SendMessage(ctx, gateway.Message(marker)))
		team.one(ctx, metrics, "kaos.task.duration", `{Attributes: {task.id: %s}}`, task.ID)
		return must(total(ctx, name, attributes))
	}

	It("makes one trace of the caller, the agent, its peer and the peer's tool", func(ctx SpecContext) {
		job := suite.Unique("Job")
		suite.Script(ctx, prompt, delegate(worker, job), script.Say("Done."))
		suite.Script(ctx, job, record(job), script.Say("Counted."))
		must(boss.Chat(ctx, prompt, gateway.InSession(prompt)))

		team.one(ctx, spans, "server-run", `{Kind: %[1]s, Service: %[2]s, Attributes: {agent.name: %[2]s, session.id: %[3]s},
			Resource: {service.namespace: %[4]s, kaos.resource.name: %[2]s}}`, server, boss.Name, prompt, team.Get("boss").Namespace)
		team.one(ctx, spans, "invoke_agent "+boss.Name, `{Service: %s}`, boss.Name)
		delegation := team.one(ctx, spans, "delegate."+worker.Name, `{Status: 0, Attributes: {agent.delegation.target: %s}}`, worker.Name)
		team.one(ctx, spans, "kaos.task.execute", `{Service: %s, Attributes: {task.state: completed, task.id: "~task_.+"}}`, worker.Name)
		team.one(ctx, spans, "execute_tool record", `{Service: %s}`, worker.Name)
		team.one(ctx, spans, "POST /", `{Service: %s, Parent: %s}`, worker.Name, delegation.ID)
		Expect(team.read(ctx, spans+"&name=chat+scripted&service="+boss.Name)).To(HaveEach(HaveField("Attributes", ContainElement(ContainSubstring(prompt)))))
	})

	It("traces a streamed chat, and marks its events with the trace", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Done."))
		must(boss.Stream(ctx, prompt, gateway.InSession(prompt)))

		run := team.one(ctx, spans, "server-run", `{Kind: %s, Attributes: {session.id: %s}}`, server, prompt)
		Expect(boss.Get(ctx, "/memory/events?limit=1&session_id="+prompt)).To(HaveShape(`{events: [{metadata: {trace_id: %s, span_id: %s}}]}`, trace, run.ID))
	})

	It("traces its own HTTP calls only where it is told to, and marks a delegated task that failed", func(ctx SpecContext) {
		suite.Site(ctx, worker.Name, nil)
		job := suite.Unique("Job")
		suite.Script(ctx, prompt, delegate(worker, job), script.Say("Done."))
		suite.Script(ctx, job, ask("peer", "Weather?"), script.Say("Nobody there."))
		must(boss.Chat(ctx, prompt))

		team.one(ctx, spans, "delegate.peer", `{Status: %s, Events: [exception]}`, failed)
		team.one(ctx, spans, "GET", `{Service: %s}`, worker.Name)
		team.one(ctx, spans, "server-run", `{Service: %s}`, boss.Name)
		Expect(team.read(ctx, spans+"&name=POST&service="+boss.Name)).To(BeEmpty())
		team.one(ctx, "/metrics?service="+worker.Name, "kaos.delegations", `{Value: 1, Attributes: {target: peer, success: "false"}}`)
	})

	It("counts and times the tasks that it delegates", func(ctx SpecContext) {
		succeeded := map[string]any{"target": worker.Name, "success": "true"}
		count, time := settled(ctx, "kaos.delegations", succeeded), must(total(ctx, "kaos.delegation.duration", succeeded))
		job := suite.Unique("Job")
		suite.Script(ctx, prompt, delegate(worker, job), script.Say("Done."))
		suite.Script(ctx, job, script.Say("Here."))
		must(boss.Chat(ctx, prompt))

		span := team.one(ctx, spans, "delegate."+worker.Name, `{Status: 0}`)
		Expect(settled(ctx, "kaos.delegations", succeeded)).To(Equal(count + 1))
		Expect(must(total(ctx, "kaos.delegation.duration", succeeded)) - time).To(BeNumerically("~", span.Value, span.Value/2))
	})

	DescribeTable("traces, counts and times a task that is",
		func(ctx SpecContext, reply script.Reply, background bool, state string) {
			submitted, ended := map[string]any{"state": "submitted"}, map[string]any{"state": state}
			message, submit, run := gateway.Message(prompt).With("contextId", prompt), "kaos.task.submit", "kaos.task.execute"
			markers := map[bool]float64{true: 1}[!background] // settled's own task counts too
			if background {
				submitted["autonomous"], ended["autonomous"] = true, true
				message, submit, run = message.Autonomously(gateway.Budgets{}), "kaos.task.submit_autonomous", "kaos.autonomous.run"
			}
			before := []float64{settled(ctx, "kaos.tasks", submitted), must(total(ctx, "kaos.tasks", ended))}
			suite.Script(ctx, prompt, reply)
			task := finished(ctx, boss, must(boss.SendMessage(ctx, message)))

			team.one(ctx, "/spans?service="+boss.Name, submit, `{Attributes: {task.session_id: %s, task.autonomous: %s}}`, prompt, map[bool]any{true: true, false: "<absent>"}[background])
			span := team.one(ctx, spans, run, `{Attributes: {task.state: %s}, Events: %s}`, state, map[string][]string{"failed": {"exception"}, "completed": {}}[state])
			duration := team.one(ctx, metrics, "kaos.task.duration", `{Unit: ms, Attributes: {task.id: %s, autonomous: %s}}`, task.ID, map[bool]any{true: true, false: "<absent>"}[background])
			Expect(duration.Value).To(BeNumerically("~", span.Value, span.Value/2))
			Expect(settled(ctx, "kaos.tasks", submitted)).To(Equal(before[0] + 1 + markers))
			Expect(total(ctx, "kaos.tasks", ended)).To(Equal(before[1] + 1 + map[string]float64{"completed": markers}[state]))
		},
		Entry("completed", script.Say("Done."), false, "completed"),
		Entry("failed", script.Refuse(http.StatusBadRequest, "no"), false, "failed"),
		Entry("autonomous and completed", script.Say("Done."), true, "completed"),
		Entry("autonomous and failed", script.Refuse(http.StatusBadRequest, "no"), true, "failed"),
	)

	It("traces a canceled task with its budgets, and counts the request", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Never sent.").Held())
		task := must(boss.SendMessage(ctx, gateway.Message(prompt).Autonomously(gateway.Budgets{})))
		Eventually(ctx, model.Count).Should(Equal(1))
		must(boss.CancelTask(ctx, task.ID))

		team.one(ctx, spans, "kaos.autonomous.run", `{Attributes: {task.state: canceled, autonomous.task_id: %s, autonomous.session_id: %s, autonomous.is_autonomous: false,
			autonomous.max_iterations: 10, autonomous.max_runtime_seconds: 300, autonomous.max_tool_calls: 50, autonomous.max_iter_runtime_seconds: <absent>}}`, task.ID, task.SessionID)
		team.one(ctx, spans, "kaos.autonomous.iteration", `{Attributes: {autonomous.iteration: 0}}`)
		team.one(ctx, spans, "kaos.task.cancel", `{Attributes: {task.id: %s}}`, task.ID)
		team.one(ctx, metrics, "kaos.tasks", `{Value: 1, Attributes: {state: cancel_requested}}`)
	})

	fail := func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, prompt))
		must(boss.Chat(ctx, prompt))
		Eventually(ctx, team.read).WithArguments("/logs?trace=" + trace).Should(ContainElement(HaveShape(`{Name: %s, Attributes: {logger_name: pais.server}}`, "~.*"+prompt+".*")))
	}
	It("exports an error's log record with its trace", fail)

	It("writes an error's log line with its trace", func(ctx SpecContext) {
		fail(ctx)
		Expect(regexp.MustCompile(`KeyError: '\w+'|ERROR - \[trace_id=` + trace).FindString(must(team.Get("boss").Log(ctx)))).To(HavePrefix("ERROR"))
	})
})

var _ = Describe("With telemetry, a MemoryStore and its Agent", Label("multi-agent", "telemetry", "memory-store"), earliest, needsStores, suite.Needs(capability.RemoteMemory), func() {
	It("trace each recall, write, extraction, list and forget", func(ctx SpecContext) {
		team := deployTraced(ctx, "store", "keeper", "lonely")
		keeper, trace := newTrace(team.Agent("keeper").As("x-principal", "ada"))
		say(ctx, keeper, "mine", suite.Unique("Hello"))
		store, scope := team.Store("store"), gateway.Owner{Level: "user", Principal: "ada"}
		must(store.List(ctx, scope))
		must(store.Forget(ctx, gateway.Owner{Level: "user", Principal: "two words"}))
		must(store.Write(ctx, gateway.Turns(gateway.Owner{}, "no session")))

		inAgent, inStore := "/spans?trace="+trace+"&service="+keeper.Name, "/spans?service="+team.Get("store").ChildName()
		for _, query := range []string{inAgent, inStore} {
			team.one(ctx, query, "kaos.memory.recall", `{Attributes: {kaos.memory.scope_level: agent, kaos.memory.degraded: false, kaos.memory.fact_count: 0}}`)
			team.one(ctx, query, "kaos.memory.write", `{Attributes: {kaos.memory.turns: 2, kaos.memory.scheduled: true}}`)
		}
		team.one(ctx, inStore, "kaos.memory.write", `{Attributes: {kaos.memory.evicted: 1}}`)
		team.one(ctx, inStore, "kaos.memory.write", `{Attributes: {kaos.memory.degraded: true}}`)
		team.one(ctx, inStore, "kaos.memory.consolidate", `{Status: 0}`)
		team.one(ctx, inStore, "kaos.memory.list", `{Attributes: {kaos.memory.scope_level: user, kaos.memory.degraded: false}}`)
		team.one(ctx, inStore, "kaos.memory.forget", `{Attributes: {kaos.memory.degraded: true}}`)
		team.one(ctx, inStore, "POST /v1/list", `{Kind: 2}`)
		team.one(ctx, inAgent, "kaos.memory.write", `{Attributes: {kaos.memory.degraded: false}}`)
		Eventually(ctx, team.read).WithArguments(inStore+"&name=POST").Should(ContainElement(HaveField("Kind", 3)), "its call of the model, for a summary")

		By("marking them as degraded in an agent whose store is down")
		lonely, trace := newTrace(team.Agent("lonely"))
		say(ctx, lonely, "mine", suite.Unique("Hello"))
		for _, name := range []string{"kaos.memory.recall", "kaos.memory.write"} {
			team.one(ctx, "/spans?trace="+trace, name, `{Attributes: {kaos.memory.degraded: true}}`)
		}
	})
})
