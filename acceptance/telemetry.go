package acceptance

import (
	"net/http"
	"regexp"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var ofTelemetry = []any{Label("multi-agent", "telemetry"), earliest}

var _ = Describe("With telemetry, a team", oneSetup, ofTelemetry, needsA2A, func() {
	const server, failed = 2, 2 // OTLP's numbers for a span's kind and status
	var team traced
	var boss, worker gateway.Agent
	var prompt, trace, spans, metrics string

	BeforeAll(func(ctx SpecContext) { team = deployTraced(ctx, "worker", "boss") })
	BeforeEach(func() {
		boss, trace = newTrace(team.Agent("boss"))
		worker, prompt, spans, metrics = team.Agent("worker"), suite.Unique("Trace"), "/spans?trace="+trace, "/metrics?service="+boss.Name
	})
	It("makes one trace of the caller, the agent, its peer and the peer's tool", func(ctx SpecContext) {
		job := suite.Unique("Job")
		suite.Script(ctx, prompt, delegate(worker, job), script.Say("Done."))
		suite.Script(ctx, job, record(job), script.Say("Counted."))
		must(boss.Chat(ctx, prompt, gateway.InSession(prompt)))

		team.one(ctx, spans, "server-run", `{Kind: %[1]s, Service: %[2]s, Attributes: {agent.name: %[2]s, session.id: %[3]s},
			Resource: {service.namespace: %[4]s, kaos.resource.name: %[2]s}}`, server, boss.Name, prompt, team.Get("boss").Namespace)
		team.one(ctx, spans, "invoke_agent "+boss.Name, `{Service: %s}`, boss.Name)
		delegation := team.one(ctx, spans, "delegate."+worker.Name, `{Status: 0, Attributes: {agent.delegation.target: %s}}`, worker.Name)
		team.one(ctx, spans, "kaos.task.execute", `{Service: %s, Attributes: {task.state: completed, task.id: "~.+"}}`, worker.Name)
		team.one(ctx, spans, "execute_tool record", `{Service: %s}`, worker.Name)
		team.one(ctx, spans, "POST /", `{Service: %s, Parent: %s}`, worker.Name, delegation.ID)
		Expect(team.read(ctx, spans+"&name=chat+scripted&service="+boss.Name)).
			To(HaveEach(HaveField("Attributes", ContainElement(ContainSubstring(prompt)))))
	})

	It("traces a streamed chat, and marks its events with the trace", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Done."))
		must(boss.Stream(ctx, prompt, gateway.InSession(prompt)))

		run := team.one(ctx, spans, "server-run", `{Kind: %s, Attributes: {session.id: %s}}`, server, prompt)
		Expect(boss.Get(ctx, "/memory/events?limit=1&session_id="+prompt)).
			To(HaveShape(`{events: [{metadata: {trace_id: %s, span_id: %s}}]}`, trace, run.ID))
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
		succeeded := func(metric string) float64 {
			GinkgoHelper()
			return team.total(ctx, metric, `{target: %s, success: "true"}`, worker.Name)
		}
		team.settle(ctx)
		count, time := succeeded("kaos.delegations"), succeeded("kaos.delegation.duration")
		job := suite.Unique("Job")
		suite.Script(ctx, prompt, delegate(worker, job), script.Say("Done."))
		suite.Script(ctx, job, script.Say("Here."))
		must(boss.Chat(ctx, prompt))

		span := team.one(ctx, spans, "delegate."+worker.Name, `{Status: 0}`)
		team.settle(ctx)
		Expect(succeeded("kaos.delegations")).To(Equal(count + 1))
		Expect(succeeded("kaos.delegation.duration") - time).To(BeNumerically("~", span.Value, span.Value/2))
	})

	type kind struct{ mode, submitSpan, runSpan string }
	plain := kind{"interactive", "kaos.task.submit", "kaos.task.execute"}
	autonomous := kind{"autonomous", "kaos.task.submit_autonomous", "kaos.autonomous.run"}
	refusal := script.Refuse(http.StatusBadRequest, "no")

	DescribeTable("traces, counts and times a task that is",
		func(ctx SpecContext, its kind, reply script.Reply, state string) {
			tasksIn := func(state string) float64 {
				GinkgoHelper()
				return team.total(ctx, "kaos.tasks", `{state: %s}`, state)
			}
			team.settle(ctx)
			submitted, ended := tasksIn("submitted"), tasksIn(state)

			suite.Script(ctx, prompt, reply)
			message := gateway.Message(prompt).With("contextId", prompt).With("configuration", script.Args{"mode": its.mode})
			task := finished(ctx, boss, must(boss.SendMessage(ctx, message)))

			team.one(ctx, "/spans?service="+boss.Name, its.submitSpan, `{Attributes: {task.session_id: %s}}`, prompt)
			span := team.one(ctx, spans, its.runSpan, `{Attributes: {task.state: %s}}`, state)
			Expect(slices.Contains(span.Events, "exception")).To(Equal(state == "failed"), "whether the span has an exception")
			Expect(team.durationOf(ctx, task)).To(And(HaveField("Unit", "ms"), HaveField("Value", BeNumerically("~", span.Value, span.Value/2))))
			Expect([]float64{tasksIn("submitted"), tasksIn(state)}).To(HaveExactElements(submitted+1, ended+1))
		},
		Entry("completed", plain, script.Say("Done."), "completed"),
		Entry("failed", plain, refusal, "failed"),
		Entry("autonomous and completed", autonomous, script.Say("Done."), "completed"),
		Entry("autonomous and failed", autonomous, refusal, "failed"),
	)

	It("traces a canceled task with its budgets, and counts the request", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Never sent.").Held())
		budgets := gateway.Budgets{MaxIterations: 7, MaxRuntimeSeconds: 80, MaxToolCalls: 9}
		task := must(boss.SendMessage(ctx, gateway.Message(prompt).Autonomously(budgets)))
		Eventually(ctx, model.Count).Should(Equal(1))
		must(boss.CancelTask(ctx, task.ID))

		team.one(ctx, spans, "kaos.autonomous.run", `{Attributes: {task.state: canceled, autonomous.task_id: %s, autonomous.session_id: %s,
			autonomous.max_iterations: 7, autonomous.max_runtime_seconds: 80, autonomous.max_tool_calls: 9}}`, task.ID, task.SessionID)
		team.one(ctx, spans, "kaos.autonomous.iteration", `{Attributes: {autonomous.iteration: <number>}}`)
		team.one(ctx, spans, "kaos.task.cancel", `{Attributes: {task.id: %s}}`, task.ID)
		team.one(ctx, metrics, "kaos.tasks", `{Value: 1, Attributes: {state: cancel_requested}}`)
	})

	fail := func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, prompt))
		told(boss.Chat(ctx, prompt))
		Eventually(ctx, team.read).WithArguments("/logs?trace=" + trace).Should(ContainElement(HaveField("Name", ContainSubstring(prompt))))
	}
	It("exports an error's log record with its trace", fail)

	It("writes an error's log line with its trace", func(ctx SpecContext) {
		fail(ctx)
		traceOrCrash := regexp.MustCompile(trace + `|KeyError: '\w+'`)
		Expect(traceOrCrash.FindString(must(team.Get("boss").Log(ctx)))).To(Equal(trace))
	})
})

var _ = Describe("With telemetry, a MemoryStore and its Agent", ofTelemetry, Label("memory-store"), needsStores, needsMemory, func() {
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
			team.one(ctx, query, "kaos.memory.recall",
				`{Attributes: {kaos.memory.scope_level: agent, kaos.memory.degraded: false, kaos.memory.fact_count: 0}}`)
			team.one(ctx, query, "kaos.memory.write", `{Attributes: {kaos.memory.turns: 2, kaos.memory.scheduled: true}}`)
		}
		team.one(ctx, inStore, "kaos.memory.write", `{Attributes: {kaos.memory.evicted: 1}}`)
		team.one(ctx, inStore, "kaos.memory.write", `{Attributes: {kaos.memory.degraded: true}}`)
		team.one(ctx, inStore, "kaos.memory.consolidate", `{Status: 0}`)
		team.one(ctx, inStore, "kaos.memory.list", `{Attributes: {kaos.memory.scope_level: user, kaos.memory.degraded: false}}`)
		team.one(ctx, inStore, "kaos.memory.forget", `{Attributes: {kaos.memory.degraded: true}}`)
		team.one(ctx, inStore, "POST /v1/list", `{Kind: 2}`)
		team.one(ctx, inAgent, "kaos.memory.write", `{Attributes: {kaos.memory.degraded: false}}`)
		Eventually(ctx, team.read).WithArguments(inStore+"&name=POST").
			Should(ContainElement(HaveField("Kind", 3)), "its call of the model, for a summary")

		By("marking them as degraded in an agent whose store is down")
		lonely, trace := newTrace(team.Agent("lonely"))
		say(ctx, lonely, "mine", suite.Unique("Hello"))
		for _, name := range []string{"kaos.memory.recall", "kaos.memory.write"} {
			team.one(ctx, "/spans?trace="+trace, name, `{Attributes: {kaos.memory.degraded: true}}`)
		}
	})
})
