package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An Agent whose MCPServer", Label("mcp", "tools"), early, func() {
	expectWorkingTool := func(ctx SpecContext, agent gateway.Agent) {
		GinkgoHelper()
		prompt := suite.Unique("Cube")
		model := suite.Script(ctx, prompt, script.Call("cube", script.Args{"n": 7}), script.Say("Done."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Done."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements("343"))
	}

	It("starts late uses the tool once the server is up", func(ctx SpecContext) {
		app := suite.Load("mcp/unreliable.yaml").Park("tools").Deploy(ctx)
		agent := app.Agent("agent")
		Expect(agent.Skills(ctx)).To(BeEmpty())

		app.Unpark("tools").Deploy(ctx, "tools")
		Expect(agent.Skills(ctx)).To(ConsistOf("cube", "hang", "hung"))
		expectWorkingTool(ctx, agent)
	})

	It("is edited uses the new tool on a session's next turn", func(ctx SpecContext) {
		app := suite.Deploy(ctx, "mcp/unreliable.yaml")
		agent := app.Agent("agent").As("X-Session-ID", suite.Unique("session"))
		Expect(agent.Skills(ctx)).To(ContainElement("cube"))
		expectWorkingTool(ctx, agent)

		app.Update(ctx, "tools", `spec: {params: "def square(n: int) -> int: return n * n"}`)
		Expect(resultsOf(ctx, agent, script.Call("square", script.Args{"n": 7}))).To(HaveExactElements("49"))
		Expect(agent.Skills(ctx)).To(ConsistOf("square"))
	})

	It("dies during a call ends that run with an error, and recovers", func(ctx SpecContext) {
		app := suite.Deploy(ctx, "mcp/unreliable.yaml")
		agent, prompt := app.Agent("agent"), suite.Unique("Hang")
		model := suite.Script(ctx, prompt, script.Call("hang", nil), script.Say("The tool is gone."))
		chat := inBackground(func() (gateway.Reply, error) { return agent.Chat(ctx, prompt, gateway.InSession(prompt)) })
		Eventually(ctx, app.MCP("tools").Call).WithArguments("hung", script.Args{}).Should(Equal(gateway.Result{Text: "1"}))

		By("killing the server's pod")
		Expect(app.Get("tools").KillPods(ctx)).To(Succeed())
		// Either the run fails, or the model hears of the error and goes on.
		if told(chat()) == "The tool is gone." {
			Expect(model.ToolResults(ctx)).To(HaveExactElements(Not(BeElementOf("", "woke up"))))
		} else {
			Expect(agent.Events(ctx, prompt)).To(ContainElement(HaveField("Type", "error")))
		}

		app.AwaitReplacement(ctx, "tools")
		expectWorkingTool(ctx, agent)
	})
})
