package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A Hosted ModelAPI", ofOperator, oneSetup, Label("core", "model-api"), func() {
	var hosted cluster.Ref

	BeforeAll(func(ctx SpecContext) {
		hosted = suite.Load("modelapi/hosted.yaml").Park().Apply(ctx, "hosted").Get("hosted")
		Eventually(ctx, hosted.Children).Should(ConsistOf("Deployment", "Service", "HTTPRoute"))
	})

	It("pulls its model into the volume that Ollama then serves from", func(ctx SpecContext) {
		pod := must(hosted.Deployment(ctx)).Spec.Template.Spec
		store := pod.Containers[0].VolumeMounts
		Expect(store).To(ContainElement(HaveField("MountPath", HaveSuffix(".ollama"))))

		Expect(pod.InitContainers).To(HaveExactElements(And(
			HaveField("VolumeMounts", store), HaveField("Args", ContainElement(MatchRegexp(`pull .?smollm2:135m`))),
		)))
		Expect(pod.Containers[0].Image).To(ContainSubstring("ollama"))
	})

	It("probes the port that it serves", func(ctx SpecContext) {
		Expect(hosted.Container(ctx)).To(HaveShape(`{ports: [{name: http, containerPort: 11434}],
			readinessProbe: {httpGet: {path: /, port: 11434}}, livenessProbe: {httpGet: {path: /, port: 11434}, initialDelaySeconds: <number>}}`))
	})

	It("has a Service and an accepted route on Ollama's port", func(ctx SpecContext) {
		Expect(must(hosted.Service(ctx)).Spec.Ports).To(HaveExactElements(And(
			HaveField("Port", BeEquivalentTo(11434)), HaveField("TargetPort.IntVal", BeEquivalentTo(11434)),
		)))
		Eventually(ctx, hosted.HTTPRoute).WithTimeout(suite.Limits().Route).Should(BeAccepted())
		Expect(must(hosted.HTTPRoute(ctx)).Spec.Rules).To(HaveExactElements(HaveField("BackendRefs", HaveExactElements(And(
			HaveField("Name", BeEquivalentTo(hosted.ChildName())), HaveField("Port", HaveValue(BeEquivalentTo(11434))),
		)))))
	})
})

var _ = Describe("A real model in a Hosted ModelAPI", oneSetup, earliest,
	Label("core", "model-api", "real-model"), suite.Needs(capability.RealModel), func() {
		const model, question = "smollm2:135m", "What is the capital of France?"
		greedy, brief := gateway.WithField("temperature", 0), gateway.WithField("max_tokens", 20)
		var app *suite.App

		BeforeAll(func(ctx SpecContext) { app = suite.Deploy(ctx, "modelapi/hosted.yaml") })

		It("answers a question", func(ctx SpecContext) {
			Expect(app.Model("hosted").Models(ctx)).To(ContainElement(model))
			Expect(app.Model("hosted").Chat(ctx, model, question, greedy, brief)).To(HaveField("Text", ContainSubstring("Paris")))
		})

		It("answers through a Proxy in front of it", func(ctx SpecContext) {
			Expect(app.Model("proxy").Chat(ctx, model, question, greedy, brief)).To(HaveField("Text", ContainSubstring("Paris")))
		})

		It("answers for an Agent, which remembers the turn", func(ctx SpecContext) {
			// An agent samples, so the words vary. What counts is that they are the model's.
			reply := must(app.Agent("agent").Chat(ctx, question))
			Expect(reply.Text).To(MatchRegexp(`\w`))
			Expect(app.Agent("agent").Events(ctx, reply.ID)).
				To(HaveExactElements(gateway.UserMessage(question), gateway.AgentResponse(reply.Text)))
		})
	})
