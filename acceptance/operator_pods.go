package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("For each kind, the operator", ofOperator, Label("core", "operator"), func() {
	var app *suite.App

	BeforeEach(func() { app = suite.Load("separate.yaml").Park() })
	applied := func(ctx SpecContext, name string) cluster.Ref {
		GinkgoHelper()
		return withChildren(ctx, app.Apply(ctx, name).Get(name))
	}

	DescribeTable("lays podSpec over its own pod, and follows an edit to it,", func(ctx SpecContext, name string) {
		main := kinds.Named(app.Get(name).Kind).Container
		app.Edit(name, "spec: {podSpec: {terminationGracePeriodSeconds: 7, containers: [{name: %s, workingDir: /mine}]}}", main)
		ref := applied(ctx, name)
		Expect(must(ref.Deployment(ctx)).Spec.Template.Spec).To(HaveShape(
			`{terminationGracePeriodSeconds: 7, containers: [{name: %s, workingDir: /mine, image: "~.+", readinessProbe: <any>}]}`, main))

		app.Edit(name, "spec: {podSpec: {terminationGracePeriodSeconds: 8}}").Apply(ctx, name)
		Eventually(ctx, ref.Deployment).Should(HaveShape(`{spec: {template: {spec: {terminationGracePeriodSeconds: 8}}}}`))
	}, forEachKind())

	DescribeTable("lets container.env choose the log level,",
		func(ctx SpecContext, name, variable string) {
			Expect(applied(ctx, name).Env(ctx)).To(HaveKeyWithValue(variable, MatchRegexp(`^[A-Z]+$`)))
			app.Env(name, variable, "error").Apply(ctx, name)
			Eventually(ctx, app.Get(name).Env).Should(HaveKeyWithValue(variable, "error"))
		},
		Entry("for a ModelAPI", "model", "LITELLM_LOG"), Entry("for an MCPServer", "tools", "LOG_LEVEL"),
		Entry("for an Agent", "agent", "LOG_LEVEL"),
	)

	const telemetry = `telemetry: {enabled: true, endpoint: "http://collector.invalid:4317"}`
	const exporting = `OTEL_SERVICE_NAME: "~.+", OTEL_EXPORTER_OTLP_ENDPOINT: "http://collector.invalid:4317"`
	DescribeTable("passes to the pod",
		func(ctx SpecContext, name, spec, variables string) {
			app.Edit(name, "spec: {"+spec+"}")
			Expect(applied(ctx, name).Env(ctx)).To(HaveShape("{" + variables + "}"))
		},
		Entry("an Agent's description and steps", "agent", "config: {description: Helps., reasoningLoopMaxSteps: 9}",
			`AGENT_DESCRIPTION: Helps., AGENTIC_LOOP_MAX_STEPS: "9"`),
		Entry("an Agent's memory", "agent", "config: {memory: {enabled: false, type: local}}", `MEMORY_ENABLED: "false", MEMORY_TYPE: local`),
		Entry("an Agent's system prompt and tool-call mode", unconfirmed, suite.Needs(capability.PromptFields),
			"agent", "config: {systemPrompt: Be a clerk., toolCallMode: string}", "AGENT_SYSTEM_PROMPT: Be a clerk., TOOL_CALL_MODE: string"),
		Entry("an Agent's task budgets", unconfirmed, suite.Needs(capability.TaskConfig), "agent",
			"config: {taskConfig: {maxIterations: 3, maxRuntimeSeconds: 40, maxToolCalls: 5}}",
			`TASK_MAX_ITERATIONS: "3", TASK_MAX_RUNTIME_SECONDS: "40", TASK_MAX_TOOL_CALLS: "5"`),
		Entry("an Agent's telemetry", "agent", "config: {"+telemetry+"}", exporting+`, OTEL_SDK_DISABLED: "false"`),
		Entry("an MCPServer's telemetry", "tools", telemetry, exporting+`, OTEL_SDK_DISABLED: "false"`),
		Entry("a ModelAPI's telemetry", "model", telemetry, exporting),
		Entry("no telemetry that is turned off", "tools",
			`telemetry: {enabled: false, endpoint: "http://collector.invalid:4317"}`, "OTEL_EXPORTER_OTLP_ENDPOINT: <absent>"),
	)

	It("passes an Agent's memory limits to the pod, or has no fields for them", func(ctx SpecContext) {
		limits := map[string]string{
			"contextLimit": "MEMORY_CONTEXT_LIMIT", "maxSessions": "MEMORY_MAX_SESSIONS", "maxSessionEvents": "MEMORY_MAX_SESSION_EVENTS",
		}
		for field, variable := range limits {
			if err := app.Edit("agent", "spec: {config: {memory: {%s: 33}}}", field).DryRun(ctx, "agent"); err != nil {
				By("setting " + variable + " in place of a field that the schema refuses")
				Expect(err).To(MatchError(ContainSubstring(field + ": field not declared in schema")))
				app.Edit("agent", "spec: {config: {memory: {%s: null}}}", field).Env("agent", variable, "33")
			}
		}
		Expect(applied(ctx, "agent").Env(ctx)).
			To(HaveShape(`{MEMORY_CONTEXT_LIMIT: "33", MEMORY_MAX_SESSIONS: "33", MEMORY_MAX_SESSION_EVENTS: "33"}`))
	})

	It("runs a custom MCPServer's own image, as its ServiceAccount", func(ctx SpecContext) {
		app.Edit("tools",
			"spec: {runtime: custom, serviceAccountName: mine, container: {image: example.invalid/mine:1, command: [serve], args: [--quietly]}}")
		Expect(must(applied(ctx, "tools").Deployment(ctx)).Spec.Template.Spec).To(HaveShape(
			`{serviceAccountName: mine, containers: [{image: "example.invalid/mine:1", command: [serve], args: [--quietly]}]}`))
	})

	DescribeTable("makes a Service again that somebody deleted,", func(ctx SpecContext, name string) {
		ref := applied(ctx, name)
		service := must(ref.Service(ctx))
		Expect(ref.DeleteBeside(ctx, service)).To(Succeed())
		Eventually(ctx, ref.Service).Should(HaveField("UID", Not(Equal(service.UID))))
	}, forEachKind(), suite.Needs(capability.Namespaces))
})
