package acceptance

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = DescribeTable("The API server rejects", ofOperator, Label("core", "schema"),
	func(ctx SpecContext, name, patch, complaint string) {
		app := suite.Load("trio.yaml")
		Expect(app.DryRun(ctx, name)).To(Succeed())
		Expect(app.Edit(name, patch).DryRun(ctx, name)).To(MatchError(ContainSubstring(complaint)))
	},
	Entry("a ModelAPI with an unknown mode", "model", "spec: {mode: Relay}", `spec.mode: Unsupported value: "Relay"`),
	Entry("a Proxy with no models", "model", "spec: {proxyConfig: {models: []}}",
		"spec.proxyConfig.models in body should have at least 1 items"),
	Entry("a hostedConfig without a model", "model", "spec: {mode: Hosted, hostedConfig: {}}", "spec.hostedConfig.model: Required value"),
	Entry("an MCPServer without a runtime", "tools", "spec: {runtime: null}", "spec.runtime: Required value"),
	Entry("an Agent without a ModelAPI", "agent", "spec: {modelAPI: null}", "spec.modelAPI: Required value"),
	Entry("an Agent without a model", "agent", "spec: {model: null}", "spec.model: Required value"),
	Entry("0 reasoning steps", "agent", "spec: {config: {reasoningLoopMaxSteps: 0}}", "should be greater than or equal to 1"),
	Entry("21 reasoning steps", "agent", "spec: {config: {reasoningLoopMaxSteps: 21}}", "should be less than or equal to 20"),
	Entry("a timeout that is no duration", "agent", "spec: {gatewayRoute: {timeout: soon}}",
		`spec.gatewayRoute.timeout: Invalid value: "soon"`),
	Entry("an MCPServer's timeout that is no duration", "tools", "spec: {gatewayRoute: {timeout: 5 minutes}}", "spec.gatewayRoute.timeout"),
	Entry("a ModelAPI's timeout with no unit", "model", `spec: {gatewayRoute: {timeout: "30"}}`, "spec.gatewayRoute.timeout"),
	Entry("a ModelAPI without a mode", "model", "spec: {mode: null}", "spec.mode: Required value"),
	Entry("a Proxy that leaves out its models", "model", "spec: {proxyConfig: {models: null}}", "spec.proxyConfig.models: Required value"),
	Entry("an unknown type of memory", "agent", "spec: {config: {memory: {type: paper}}}", `Unsupported value: "paper"`),
	Entry("a contextLimit of 0", "agent", "spec: {config: {memory: {contextLimit: 0}}}", "contextLimit"),
	Entry("room for 0 sessions", "agent", "spec: {config: {memory: {maxSessions: 0}}}", "maxSessions"),
	Entry("room for 0 events", "agent", "spec: {config: {memory: {maxSessionEvents: 0}}}", "maxSessionEvents"),
	Entry("a misspelt field", "agent", "spec: {mcpServer: [tools]}", ".spec.mcpServer: field not declared in schema"),
	Entry("an interval above an hour", unconfirmed, suite.Needs(capability.AutonomousConfig),
		"agent", "spec: {config: {autonomous: {intervalSeconds: 3601}}}", "should be less than or equal to 3600"),
)

var _ = DescribeTable("The API server accepts", ofOperator, Label("core", "schema"),
	func(ctx SpecContext, name string, patches ...string) {
		for _, patch := range patches {
			Expect(suite.Load("trio.yaml").Edit(name, patch).DryRun(ctx, name)).To(Succeed(), patch)
		}
	},
	Entry("from 1 to 20 reasoning steps", "agent",
		"spec: {config: {reasoningLoopMaxSteps: 1}}", "spec: {config: {reasoningLoopMaxSteps: 20}}"),
	Entry("an Agent's timeout in any units", "agent", timeoutInEachUnit),
	Entry("an MCPServer's timeout in any units", "tools", timeoutInEachUnit),
	Entry("a ModelAPI's timeout in any units", "model", timeoutInEachUnit),
	Entry("a Proxy with nothing but its models", "model", "spec: {proxyConfig: {provider: null}}"),
	Entry("a runtime that only the chart's values may know", "tools", "spec: {runtime: home-made, params: null}"),
)

const timeoutInEachUnit = "spec: {gatewayRoute: {timeout: 1h20m30s400ms}}"

var _ = DescribeTable("kubectl get takes the short name, and shows the state,", ofOperator, Label("core", "schema"),
	func(ctx SpecContext, name, shortName, columns string) {
		ref := suite.Common(ctx, name).Get(name)
		Expect(ref.ShortNames(ctx)).To(ContainElement(shortName))
		Expect(ref.Columns(ctx)).To(HaveShape("{Ready: true, Phase: Ready, " + columns + "}"))
	},
	Entry("for a ModelAPI", "common-model", "api", "Mode: Proxy"),
	Entry("for an MCPServer", "common-tools", "mcp", "Runtime: python-string"),
	Entry("for an Agent", "common-agent", "agent", `Model: scripted, ModelAPI: "~common-direct-model-.+"`),
)

var _ = Describe("A manifest with every field", ofOperator, oneSetup, Label("core", "schema"), func() {
	var app *suite.App

	BeforeAll(func(ctx SpecContext) { app = suite.Load("agent/every-field.yaml").Park().Apply(ctx) })

	DescribeTable("reads back whole", func(ctx SpecContext, name string) {
		Expect(must(app.Get(name).State(ctx)).Spec).To(ContainFields(app.Spec(name)))
	}, forEachKind())

	DescribeTable("gives the Deployment its image, command, arguments and resources", func(ctx SpecContext, name string) {
		Eventually(ctx, app.Get(name).Children).Should(ContainElement("Deployment"))
		container := must(app.Get(name).Deployment(ctx)).Spec.Template.Spec.Containers[0]

		Expect(slices.Concat([]string{container.Image}, container.Command, container.Args)).
			To(Equal([]string{"example.invalid/mine:1", "serve", "--quietly"}))
		// An overlay may have replaced the manifest's 300Mi.
		Expect(app.Spec(name)).To(HaveShape(`{container: {resources: {limits: {memory: %s}}}}`, container.Resources.Limits.Memory()))
	}, Entry("for an MCPServer", "tools"), Entry("for an Agent", unconfirmed, "agent"))
})

var _ = Describe("A name that no Service can have is refused, or else served,", ofOperator, unconfirmed, Label("core", "schema"), func() {
	expectRefusedOrServed := func(ctx SpecContext, name string, spoil func(string) string) {
		GinkgoHelper()
		suite.Shared(ctx, "shared-unused-model")
		app := suite.Load("separate.yaml").Park()
		app.Rename(name, spoil(app.Name(name)))
		if err := app.TryApply(ctx, name); err != nil {
			Expect(err).To(And(Satisfy(apierrors.IsInvalid), MatchError(ContainSubstring("metadata.name"))))
			return
		}
		Eventually(ctx, app.Get(name).State).Should(HaveField("Status.Message", Not(BeEmpty())))
		Expect(app.Get(name).State(ctx)).To(beHeld("Pending"))
		app.Unpark(name).Deploy(ctx, name)
	}

	DescribeTable("when it has 60 characters", func(ctx SpecContext, name string) {
		expectRefusedOrServed(ctx, name, func(unique string) string { return unique + strings.Repeat("a", 60-len(unique)) })
	}, forEachKind())

	It("when it has a dot", func(ctx SpecContext) {
		expectRefusedOrServed(ctx, "agent", func(unique string) string { return unique + ".v2" })
	})
})
