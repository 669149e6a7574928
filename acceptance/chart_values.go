package acceptance

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// These change the operator itself, so they run alone, after all others.
var _ = Describe("With other values for the chart,", ofOperator, Serial, oneSetup, Label("core", "chart"), needsChartUpgrades, func() {
	const collector = "http://collector.invalid:4317"
	// Each value is unlike the chart's own, and unlike the others.
	const everyValue = `
gatewayAPI: {createGateway: false, gatewayName: other-gateway, gatewayNamespace: other-namespace}
gateway: {defaultTimeouts: {agent: 71s, modelAPI: 72s, mcp: 73s}}
telemetry: {enabled: true, endpoint: "` + collector + `"}
logLevel: debug
defaultImages:
  agentRuntime: example.invalid/agent:1
  mcpPythonString: example.invalid/python-string:1
  mcpKubernetes: example.invalid/kubernetes:1
  mcpSlack: example.invalid/slack:1
  litellm: example.invalid/litellm:1
  ollama: example.invalid/ollama:1
mcpRuntimes:
  custom:
    home-made: {type: go, image: "example.invalid/home-made:1", command: [serve], args: [--quietly], paramsEnvVar: RECIPE}
    second: {type: go, image: "example.invalid/second:1"}`
	const noGateway = `
gatewayAPI: {enabled: false}
telemetry: {enabled: false, endpoint: "` + collector + `"}
logLevel: TRACE
`
	var chart suite.Chart

	BeforeAll(func(ctx SpecContext) { chart = suite.VaryChart(ctx) })
	// made applies a resource of its own for a spec, with these fields.
	made := func(ctx SpecContext, name, fields string) cluster.Ref {
		GinkgoHelper()
		app := suite.Load("operator/defaults.yaml").Park().Edit(name, inSpec(fields))
		if name == "agent" {
			app.Apply(ctx, "model")
		}
		ref := app.Apply(ctx, name).Get(name)
		Eventually(ctx, ref.State).Should(And(beHeld("Pending"), HaveField("Status.Endpoint", Not(BeEmpty()))))
		return ref
	}
	telemetry := func(ctx SpecContext, name, settings string) cluster.Ref {
		GinkgoHelper()
		if name == "agent" {
			return made(ctx, name, "config: {telemetry: "+settings+"}")
		}
		return made(ctx, name, "telemetry: "+settings)
	}
	expectExportTo := func(ctx SpecContext, ref cluster.Ref, endpoint string) {
		GinkgoHelper()
		Expect(must(ref.Env(ctx))["OTEL_EXPORTER_OTLP_ENDPOINT"]).To(Equal(endpoint), "where %s sends its telemetry", ref)
		if ref.Kind == cluster.ModelAPI {
			traces := strings.Contains(string(must(configOf(ctx, ref))), `"otel"`)
			Expect(traces).To(Equal(endpoint != ""), "whether LiteLLM's configuration turns its traces on")
		}
	}

	Describe("the operator", func() {
		BeforeAll(func(ctx SpecContext) { chart.Upgrade(ctx, everyValue) })

		DescribeTable("gives a route the timeout of its kind, and the Gateway that is named,", Label("routes"),
			func(ctx SpecContext, name, timeout string) {
				Eventually(ctx, made(ctx, name, "").HTTPRoute).Should(HaveShape(`{spec: {
					parentRefs: [{name: other-gateway, namespace: other-namespace}], rules: [{timeouts: {request: %s}}]}}`, timeout))
			},
			Entry("for a Proxy", "model", "72s"), Entry("for a Hosted model", "hosted", "72s"),
			Entry("for an MCPServer", "tools", "73s"), Entry("for an Agent", "agent", "71s"),
		)

		DescribeTable("runs the image that is named",
			func(ctx SpecContext, name, fields, image string) {
				pod := must(made(ctx, name, fields).PodSpec(ctx))
				Expect(append(pod.InitContainers, pod.Containers[0])).To(HaveEach(HaveField("Image", "example.invalid/"+image+":1")))
			},
			Entry("for a Proxy", "model", "", "litellm"), Entry("for a Hosted model", "hosted", "", "ollama"),
			Entry("for an Agent", "agent", "", "agent"), Entry("for python-string", "tools", "", "python-string"),
			Entry("for kubernetes", "tools", "runtime: kubernetes", "kubernetes"), Entry("for slack", "tools", "runtime: slack", "slack"),
			Entry("for a runtime that the values add", "tools", "runtime: second", "second"),
		)

		It("runs an added runtime with its command, its arguments and its variable for params", func(ctx SpecContext) {
			Expect(made(ctx, "tools", "runtime: home-made, params: two eggs").Container(ctx)).
				To(And(HaveShape(`{command: [serve], args: [--quietly]}`), haveVariable(`{name: RECIPE, value: two eggs}`)))
		})

		It("lets container.args replace those of a runtime, and keeps its command", func(ctx SpecContext) {
			Expect(made(ctx, "tools", "runtime: home-made, container: {args: [--loudly]}").Container(ctx)).
				To(HaveShape(`{command: [serve], args: [--loudly]}`))
		})

		DescribeTable("passes on the log level, unless container.env has its own,",
			func(ctx SpecContext, name, variable, level, own string) {
				Expect(made(ctx, name, "").Env(ctx)).To(HaveKeyWithValue(variable, level))
				Expect(made(ctx, name, fmt.Sprintf("container: {env: [{name: %s, value: %q}]}", variable, own)).Env(ctx)).
					To(HaveKeyWithValue(variable, own))
			},
			Entry("for a Proxy", "model", "LITELLM_LOG", "DEBUG", "ERROR"), Entry("for a Hosted model", "hosted", "OLLAMA_DEBUG", "1", "0"),
			Entry("for an MCPServer", "tools", "LOG_LEVEL", "DEBUG", "ERROR"), Entry("for an Agent", "agent", "LOG_LEVEL", "DEBUG", "ERROR"),
		)

		DescribeTable("turns telemetry on where a resource says nothing,", Label("telemetry"), func(ctx SpecContext, name string) {
			expectExportTo(ctx, made(ctx, name, ""), collector)
		}, forEachKind())

		DescribeTable("lets a resource opt out of telemetry,", Label("telemetry"), func(ctx SpecContext, name string) {
			expectExportTo(ctx, telemetry(ctx, name, "{enabled: false}"), "")
		}, forEachKind())

		DescribeTable("fills in the collector, unless a resource names its own,", Label("telemetry"), func(ctx SpecContext, name string) {
			expectExportTo(ctx, telemetry(ctx, name, "{enabled: true}"), collector)
			expectExportTo(ctx, telemetry(ctx, name, `{enabled: true, endpoint: "http://own.invalid:4317"}`), "http://own.invalid:4317")
		}, forEachKind())
	})

	Describe("and no gateway, the operator", func() {
		BeforeAll(func(ctx SpecContext) { chart.Upgrade(ctx, noGateway) })

		DescribeTable("makes a Deployment and a Service, and no route,", Label("routes"), func(ctx SpecContext, name string) {
			Expect(made(ctx, name, "").Children(ctx)).To(ConsistOf("Deployment", "Service"))
		}, forEachKind())

		DescribeTable("leaves telemetry off where the values only name a collector,", Label("telemetry"), func(ctx SpecContext, name string) {
			expectExportTo(ctx, made(ctx, name, ""), "")
		}, forEachKind())

		DescribeTable("gives the level TRACE in words that the program knows,",
			func(ctx SpecContext, name, variable, level string) {
				Expect(made(ctx, name, "").Env(ctx)).To(HaveKeyWithValue(variable, level))
			},
			Entry("for LiteLLM", "model", "LITELLM_LOG", "DEBUG"), Entry("for Ollama", "hosted", "OLLAMA_DEBUG", "2"),
		)
	})

	It("a new operator moves what exists to a new image, and restarts nothing else", func(ctx SpecContext) {
		chart.Upgrade(ctx, noGateway)
		agent, model, tools := made(ctx, "agent", ""), made(ctx, "model", ""), made(ctx, "tools", "")
		modelBefore, toolsBefore := must(model.Deployment(ctx)), must(tools.Deployment(ctx))

		chart.Upgrade(ctx, noGateway+"defaultImages: {agentRuntime: 'example.invalid/agent:2'}")
		Eventually(ctx, agent.Container).WithTimeout(suite.Limits().Leader).Should(HaveField("Image", "example.invalid/agent:2"))
		Consistently(ctx, model.Deployment).Should(BeSameGenerationAs(modelBefore))
		Expect(tools.Deployment(ctx)).To(BeSameGenerationAs(toolsBefore))
	})

	It("a running operator takes a runtime that is added", func(ctx SpecContext) {
		made(ctx, "tools", "") // so that it has read the runtimes once
		chart.UpgradeInPlace(ctx, "mcpRuntimes: {custom: {late: {type: go, image: 'example.invalid/late:1'}}}")
		Expect(made(ctx, "tools", "runtime: late").Container(ctx)).To(HaveField("Image", "example.invalid/late:1"))
	})
})
