package acceptance

import (
	"encoding/json"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A custom agent", oneSetup, Label("multi-agent", "custom-agent"), early, needsOwnTools, func() {
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) { agent = customAgent(ctx, customAgentProgram) })
	BeforeEach(func() { prompt = suite.Unique("Work") })

	It("keeps its own instructions, and gets KAOS's model", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("At work."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("At work."))
		Expect(must(model.Requests(ctx))[0].Said("system")).To(HaveExactElements("You run the workshop."))
	})

	It("runs its own tools beside MCP tools and peers", needsA2A, func(ctx SpecContext) {
		withPeer(ctx, agent, nil)
		Expect(resultsOf(ctx, agent, script.Call("double", script.Args{"number": 21}), record(prompt), ask("peer", "Weather?"))).
			To(HaveExactElements("42", "call 1", "Sunny."))
	})

	It("lists its own tools in its card", func(ctx SpecContext) {
		Expect(agent.Card(ctx)).To(HaveField("Skills", ContainElements(
			gateway.Skill{Name: "double", Description: "Double a number."}, gateway.Skill{Name: "whoami"},
			gateway.Skill{Name: "add", Description: "Add two numbers."}, HaveField("Name", "delegate_to_peer"),
		)))
	})

	It("lists its own tools at /tools", suite.Needs(capability.ToolsRoute), func(ctx SpecContext) {
		Expect(agent.Get(ctx, "/tools")).To(HaveField("Body", MatchRegexp(`"add".*"delegate_to_peer".*"double".*"whoami"`)))
	})

	It("has a pais command that fails for a file or an agent that is missing, and names it", func(ctx SpecContext) {
		Expect(runRoute(ctx, agent, "/pais/missing-targets", nil)).To(HaveShape(`{
			no_file: {failed: true, said: '~.*absent\.py.*'},
			no_agent: {failed: true, said: '~.*empty\.py.*'},
			no_such_name: {failed: true, said: '~.*helper.*'}}`))
	})

	It("keeps 500 events of a session, and serves 100 by default and 1000 at most", Label("agent-memory"), func(ctx SpecContext) {
		many := script.Call("double", script.Args{"number": 1}).Times(250)
		for _, session := range []string{"one", "two", "three"} {
			suite.Script(ctx, prompt+session, many, script.Say("Done."))
			Expect(agent.Chat(ctx, prompt+session, gateway.InSession(prompt+session))).To(HaveText("Done."))
		}
		for query, total := range map[string]int{"": 100, "?limit=2000": 1000, "?limit=1000&session_id=" + prompt + "one": 500} {
			Expect(agent.Get(ctx, "/memory/events"+query)).To(HaveShape(`{total: %s}`, total), query)
		}
	})

	It("gives its tools the session and the caller, and no token", Label("identity"), needsIdentity, func(ctx SpecContext) {
		caller := agent.As("x-principal", "ada", "x-aib-scopes", "read", "x-session-id", prompt, "authorization", "Bearer test-token-of-ada")
		Expect(json.RawMessage(resultsOf(ctx, caller, script.Call("whoami", nil))[0])).To(HaveShape(
			`{session: %[1]s, session_id: %[1]s, principal: ada, scopes: read, actor: "~kaos://.+",
				request_id: <any>, subject_token: <absent>}`, prompt))
	})

	Context("whose tool is refused by a gateway", Label("identity"), needsIdentity, func() {
		const resource = "mcpserver-shared-recorder"
		denied, expired := naming(resource, "no_grant"), naming(resource, "expired", "https://login.invalid")
		refuse := func(ctx SpecContext, wrap bool, headers map[string]string) {
			GinkgoHelper()
			suite.Site(ctx, agent.Name, recorder.Answers{"GET /guarded": {{Status: http.StatusForbidden, Headers: headers}}})
			suite.Script(ctx, prompt, script.Call("fetch", script.Args{"wrap": wrap}), script.Say("Not asked."))
		}
		noGrant := map[string]string{"x-kaos-access-reason": "no_grant"}
		noLogin := map[string]string{"x-kaos-access-reason": "expired", "x-kaos-reauth-url": "https://login.invalid"}

		DescribeTable("tells the user what to do, for",
			func(ctx SpecContext, wrap bool, headers map[string]string, words OmegaMatcher) {
				refuse(ctx, wrap, headers)
				reply := must(agent.Chat(ctx, prompt))
				Expect(reply.Text).To(words)
				Expect(agent.Events(ctx, reply.ID)).
					To(HaveExactElements(gateway.UserMessage(prompt), gateway.Event{Type: "access_outcome", Content: reply.Text}))
			},
			Entry("a missing grant", false, noGrant, denied),
			Entry("a missing grant that the tool wrapped in its own error", true, noGrant, denied),
			Entry("a login that has expired", false, noLogin, expired),
			Entry("a consent with nowhere to give it", false, map[string]string{"x-kaos-access-reason": "consent"}, naming(resource, "consent")),
		)

		DescribeTable("ends an autonomous task with what the user must do, for",
			func(ctx SpecContext, headers map[string]string, words OmegaMatcher, url string) {
				refuse(ctx, false, headers)
				task := finished(ctx, agent, must(agent.SendMessage(ctx, gateway.Message(prompt).Autonomously(gateway.Budgets{}))))

				Expect(task).To(And(BeInState("completed"), HaveField("Output", words)))
				Expect(task.Metadata).To(HaveShape(`{user_action_required: {reason: %s, resource: %s, message: %s, reauth_url: %s}}`,
					headers["x-kaos-access-reason"], "~"+resource+".+", task.Output, url))
				Expect(task.Events).To(ContainElement(HaveShape(`{Type: user_action_required, Data: {message: %s}}`, task.Output)))
			},
			Entry("a missing grant", noGrant, denied, "<absent>"), Entry("a login that has expired", noLogin, expired, "https://login.invalid"),
		)
	})
})

var _ = DescribeTable("pais run serves", Label("multi-agent", "custom-agent"),
	func(ctx SpecContext, name, instructions string) {
		agent := suite.Load("agent/pais-run.yaml").Deploy(ctx, "code", name).Agent(name)
		prompt := suite.Unique("Who")
		model := suite.Script(ctx, prompt, script.Say("Me."))

		Expect(agent.Chat(ctx, prompt)).To(HaveText("Me."))
		Expect(must(model.Requests(ctx))[0].Said("system")).To(HaveExactElements(instructions))
	},
	Entry("the first agent in a file, which may import its neighbours", "found", "You are the first."),
	Entry("the agent that is named", "named", "You are the second."),
)
