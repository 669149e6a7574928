package acceptance

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// These specs only read, so they share one resource of each kind.
var _ = Describe("For each kind, the operator", ofOperator, oneSetup, Label("core", "operator"), func() {
	var app *suite.App

	BeforeAll(func(ctx SpecContext) { app = suite.Load("separate.yaml").Park().Apply(ctx) })

	DescribeTable("probes the port that it serves,",
		func(ctx SpecContext, name, ready, live string) {
			Expect(withChildren(ctx, app.Get(name)).Container(ctx)).To(HaveShape(`{ports: [{name: http, containerPort: 8000}],
				readinessProbe: {` + ready + `}, livenessProbe: {` + live + `, initialDelaySeconds: <number>}}`))
		},
		Entry("for an Agent", "agent", "httpGet: {path: /ready, port: 8000}", "httpGet: {path: /health, port: 8000}"),
		Entry("for an MCPServer", "tools", "tcpSocket: {port: 8000}", "tcpSocket: {port: 8000}"),
		Entry("for a Proxy", "model", "httpGet: {path: /health/liveliness, port: 8000}",
			"httpGet: {path: /health/liveliness, port: 8000}"),
	)

	DescribeTable("labels, owns and connects its children,", func(ctx SpecContext, name string) {
		ref := withChildren(ctx, app.Get(name))
		kind := strings.ToLower(ref.Kind)
		labels := map[string]string{"app": kind, kind: ref.Name}
		metadata := `metadata: {labels: %[1]s, ownerReferences: [{name: %[2]s, controller: true}]}`

		Expect(ref.Deployment(ctx)).To(HaveShape(`{`+metadata+`, spec: {replicas: 1, selector: {matchLabels: %[1]s}}}`, labels, ref.Name))
		Expect(ref.Service(ctx)).
			To(HaveShape(`{`+metadata+`, spec: {type: ClusterIP, selector: %[1]s, ports: [{port: 8000, targetPort: 8000}]}}`, labels, ref.Name))
		Expect(ref.HTTPRoute(ctx)).To(HaveShape(`{`+metadata+`}`, labels, ref.Name))
	}, forEachKind())

	DescribeTable("gives the route a default timeout,", func(ctx SpecContext, name string) {
		// The default itself is a value of the chart.
		Expect(withChildren(ctx, app.Get(name)).RouteTimeout(ctx)).To(MatchRegexp(`^[1-9]`))
	}, forEachKind())

	DescribeTable("copies the Deployment's counts into the status,", func(ctx SpecContext, name string) {
		Eventually(ctx, withChildren(ctx, app.Get(name)).Object).
			Should(HaveShape(`{status: {deployment: {replicas: 1, updatedReplicas: 1, conditions: [<any>, <any>]}}}`))
	}, forEachKind())
})
