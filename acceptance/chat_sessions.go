package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An Agent's sessions", oneSetup, Label("core", "agent-memory"), func() {
	var agent gateway.Agent

	BeforeAll(func(ctx SpecContext) { agent = suite.CommonAgent(ctx) })

	DescribeTable("keep the caller's id, and give the second turn the first, with the id",
		func(ctx SpecContext, in func(string) gateway.ChatOption) {
			session, first := suite.Unique("session"), suite.Unique("First")
			second := first + " again"
			model := suite.Script(ctx, first, script.Say("One."), script.Say("Two."))

			Expect(agent.Chat(ctx, first, in(session))).To(And(HaveText("One."), HaveField("ID", session)))
			Expect(agent.Chat(ctx, second, in(session))).To(And(HaveText("Two."), HaveField("ID", session)))
			Expect(model.Transcripts(ctx)).To(Equal([][]string{
				{"user: " + first},
				{"user: " + first, "assistant: One.", "user: " + second},
			}))
			Expect(agent.Events(ctx, session)).To(HaveExactElements(
				gateway.UserMessage(first), gateway.AgentResponse("One."), gateway.UserMessage(second), gateway.AgentResponse("Two."),
			))
		},
		Entry("in the header", gateway.InSession),
		Entry("in the body", gateway.InSessionByBody),
	)

	It("start afresh for each chat that names none", func(ctx SpecContext) {
		prompt := suite.Unique("Hello")
		model := suite.Script(ctx, prompt, script.Say("One."), script.Say("Two."))

		first, second := must(agent.Chat(ctx, prompt)), must(agent.Chat(ctx, prompt))
		Expect(second.ID).NotTo(Equal(first.ID))
		Expect(model.Transcripts(ctx)).To(Equal([][]string{{"user: " + prompt}, {"user: " + prompt}}))
	})
})

var _ = Describe("An Agent", Label("core", "agent-memory"), func() {
	It("keeps sessions apart while one waits for its model", func(ctx SpecContext) {
		agent := suite.CommonAgent(ctx)
		patient, hasty := suite.Unique("patient"), suite.Unique("hasty")
		held := suite.Script(ctx, patient, script.Say("At last.").Held())
		quick := suite.Script(ctx, hasty, script.Say("At once."))

		waiting := inBackground(func() (gateway.Reply, error) { return agent.Chat(ctx, patient, gateway.InSession(patient)) })
		Eventually(ctx, held.Count).Should(Equal(1))
		Expect(agent.Chat(ctx, hasty, gateway.InSession(hasty))).To(HaveText("At once."))
		Expect(held.Release(ctx)).To(Succeed())
		Expect(waiting()).To(HaveText("At last."))

		Expect(quick.Transcripts(ctx)).To(Equal([][]string{{"user: " + hasty}}))
		Expect(agent.Events(ctx, patient)).To(HaveExactElements(gateway.UserMessage(patient), gateway.AgentResponse("At last.")))
		Expect(agent.Events(ctx, hasty)).To(HaveExactElements(gateway.UserMessage(hasty), gateway.AgentResponse("At once.")))
	})

	It("gives the model no history when its memory is off", func(ctx SpecContext) {
		agent := common(ctx, "common-bare")
		prompt := suite.Unique("Remember")
		model := suite.Script(ctx, prompt, script.Say("One."), script.Say("Two."))

		Expect(agent.Chat(ctx, prompt, gateway.InSession("same"))).To(HaveText("One."))
		Expect(agent.Chat(ctx, prompt, gateway.InSession("same"))).To(HaveText("Two."))
		Expect(model.Transcripts(ctx)).To(Equal([][]string{{"user: " + prompt}, {"user: " + prompt}}))
		Expect(agent.Events(ctx, "")).To(BeEmpty())
	})
})
