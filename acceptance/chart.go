package acceptance

import (
	"encoding/json"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("KAOS's chart", ofOperator, Label("core", "chart"), needsChart, func() {
	It("has defaults that export no telemetry, need no Gateway, and give an agent as long as its model and its tools", func(ctx SpecContext) {
		defaults := must(suite.ChartDefaults(ctx))
		Expect(defaults).To(HaveShape(`{telemetry: {enabled: false}, gatewayAPI: {enabled: false}, logLevel: "~(?i)info|warning"}`))

		var values struct {
			Gateway struct {
				DefaultTimeouts struct{ Agent, ModelAPI, MCP metav1.Duration }
			}
		}
		Expect(json.Unmarshal(defaults, &values)).To(Succeed())
		timeouts := values.Gateway.DefaultTimeouts
		Expect(timeouts.Agent.Duration).To(BeNumerically(">=", max(timeouts.ModelAPI.Duration, timeouts.MCP.Duration)), "an Agent's timeout")
		Expect(timeouts.ModelAPI.Duration).To(BeNumerically(">=", time.Minute), "a ModelAPI's timeout")
		Expect(timeouts.MCP.Duration).To(BeNumerically(">=", 30*time.Second), "an MCPServer's timeout")
	})

	It("runs one operator, as the leader, without privileges, with limits and with probes", func(ctx SpecContext) {
		operator := render(ctx, "{}").operator()
		Expect(operator.Spec).To(HaveShape(`{replicas: 1, template: {spec: {securityContext: {runAsNonRoot: true}, containers: [{
			securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}},
			resources: {requests: {memory: <any>}, limits: {memory: <any>}},
			livenessProbe: {httpGet: {path: /healthz, port: 8081}}, readinessProbe: {httpGet: {path: /readyz, port: 8081}}}]}}}`))
		Expect(operator.Spec.Template.Spec.Containers[0].Args).To(ContainElement(MatchRegexp(`^--leader-elect(=true)?$`)))
	})

	It("gives the operator's pod each of its values", func(ctx SpecContext) {
		const placement = `nodeSelector: {disk: fast}, tolerations: [{key: spot, operator: Exists}],
			topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]`
		const container = `args: [--quietly], imagePullPolicy: Never, resources: {limits: {memory: 333Mi}, requests: {cpu: 33m}}`
		operator := render(ctx, `controllerManager: {replicas: 3, podSecurityContext: {runAsUser: 1234}, `+placement+`,
			manager: {image: {repository: example.invalid/operator, tag: "7"}, containerSecurityContext: {runAsGroup: 4321}, `+container+`}}`).
			operator()
		Expect(operator.Spec).To(HaveShape(`{replicas: 3, template: {spec: {securityContext: {runAsUser: 1234}, ` + placement + `,
			containers: [{image: "example.invalid/operator:7", securityContext: {runAsGroup: 4321}, ` + container + `}]}}}`))
	})

	DescribeTable("runs the operator as the ServiceAccount that has its rights,",
		func(ctx SpecContext, values, accounts string) {
			objects := render(ctx, "serviceAccount: "+values)
			Expect(objects.operator().Spec.Template.Spec.ServiceAccountName).To(Equal("mine"))
			Expect(objects.rulesFor("mine")).NotTo(BeEmpty(), "the rights of that account in the release's namespace")
			Expect(objects.ofKind("ServiceAccount")).To(HaveShape(accounts))
		},
		Entry("which it creates", "{name: mine, automount: false, annotations: {team: blue}}",
			`[{metadata: {name: mine, annotations: {team: blue}}, automountServiceAccountToken: false}]`),
		Entry("which is there already", "{name: mine, create: false}", `[]`),
	)

	// Without these the operator is slow to react, or fails only on a cluster such as OpenShift.
	It("lets the operator watch what it makes, own it and record events, and grants no wildcard", func(ctx SpecContext) {
		objects := render(ctx, "{}")
		rights := rightsIn(objects.rulesFor(objects.operator().Spec.Template.Spec.ServiceAccountName))
		Expect(rights).To(ContainElements(
			"watch agents", "watch mcpservers", "watch modelapis", "watch deployments", "watch services", "watch configmaps", "watch httproutes",
			"update agents/finalizers", "update mcpservers/finalizers", "update modelapis/finalizers", "create events",
		))
		Expect(rights).NotTo(ContainElement(MatchRegexp(`\*|^(escalate|bind|impersonate) `)))
	})

	It("points the operator at its own namespace, whichever that is", func(ctx SpecContext) {
		settings := render(ctx, "gatewayAPI: {enabled: true}").operatorSettings()
		Expect(settings).To(HaveShape(`{SYSTEM_NAMESPACE: %[1]s, GATEWAY_NAMESPACE: %[1]s}`, renderedNamespace))
	})

	It("creates the Gateway that the values describe, for routes of every namespace", Label("routes"), func(ctx SpecContext) {
		objects := render(ctx, `gatewayAPI: {enabled: true, createGateway: true,
			gatewayName: door, gatewayClassName: oak, listenerPort: 8443, listenerProtocol: HTTPS}`)
		Expect(objects.ofKind("Gateway")).To(HaveShape(`[{metadata: {name: door}, spec: {gatewayClassName: oak,
			listeners: [{port: 8443, protocol: HTTPS, allowedRoutes: {namespaces: {from: All}}}]}}]`))
	})

	DescribeTable("creates no Gateway", Label("routes"),
		func(ctx SpecContext, values string) {
			Expect(render(ctx, "gatewayAPI: {gatewayClassName: oak, "+values+"}").ofKind("Gateway")).To(BeEmpty())
		},
		Entry("where the cluster has its own", "enabled: true"), Entry("with the Gateway API off", "createGateway: true"),
	)

	It("refuses to create a Gateway of no class", Label("routes"), func(ctx SpecContext) {
		_, err := suite.RenderChart(ctx, renderedNamespace, "gatewayAPI: {enabled: true, createGateway: true}")
		Expect(err).To(MatchError(ContainSubstring("gatewayClassName")))
	})
})
