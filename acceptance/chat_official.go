package acceptance

import (
	_ "embed"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

//go:embed programs/openai_caller.py
var openAICallerProgram string

// The client runs in the agent's pod, so that no target needs a Python of ours.
var _ = Describe("The official OpenAI client", Label("core", "chat"), func() {
	It("reads an Agent's reply, its stream and its refusal", func(ctx SpecContext) {
		agent := suite.Load("agent/openai-caller.yaml").RunPython("caller", openAICallerProgram).Deploy(ctx).Agent("caller")
		const answer = "Grüß dich,\n\"friend\"."
		prompt := suite.Unique("Hello")
		suite.Script(ctx, prompt, script.Say(answer), script.Say(answer))

		for _, route := range []string{"/official/whole", "/official/streamed"} {
			Expect(runRoute(ctx, agent, route, script.Args{"text": prompt})).To(HaveShape(`{error: <absent>, text: %s, finish: stop}`, answer))
		}
		By("sending no message")
		Expect(runRoute(ctx, agent, "/official/whole", nil)).To(HaveShape(`{error: "~BadRequestError: .+"}`))
	})
})
