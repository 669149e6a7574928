package acceptance

import (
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

const toRecall, toWrite, toForget = "POST /store/v1/recall", "POST /store/v1/write", "POST /store/v1/forget"

var _ = Describe("Towards its store, an Agent", Ordered, ContinueOnFailure, Label("multi-agent", "agent-memory"), suite.Needs(capability.RemoteMemory), func() {
	var agent gateway.Agent
	var identity, prompt string

	BeforeAll(func(ctx SpecContext) {
		app := suite.Load("agent/variants.yaml").Deploy(ctx, "remembering")
		agent, identity = app.Agent("remembering").As("x-principal", "ada"), identityOf(ctx, app.Get("remembering"))
	})
	BeforeEach(func() { prompt = suite.Unique("Recall") })
	store := func(ctx SpecContext, recalls ...string) recorder.Site {
		return withPeer(ctx, agent, recorder.Answers{toRecall: answers(recalls...), toWrite: answers(`{}`)})
	}

	It("recalls before a turn, at its widest level, and writes after it", func(ctx SpecContext) {
		site := store(ctx, `{}`)
		say(ctx, agent, "mine", prompt)
		Expect(site.Visits(ctx)).To(HaveShape(`[
			{to: POST /store/v1/recall, headers: {x-principal: ada}, body: {query: %[1]s, top_k: 10, short_term_token_budget: 77,
				include: [short_term, medium_term, long_term], scope: {level: user, principal: ada, agent_client_id: %[2]s, session_id: mine}}},
			{to: POST /store/v1/write, body: {attribution: {principal: ada, agent_client_id: %[2]s, session_id: mine}, infer: true, failure_mode: <absent>,
				turns: [{role: user, content: %[1]s}, {role: assistant, content: %[3]s}]}}]`, prompt, identity, "re "+prompt))
		Expect(agent.Sessions(ctx)).To(BeEmpty())
		Expect(agent.Events(ctx, "mine")).To(BeEmpty())
	})

	It("writes tool calls and delegated tasks as turns, from a stream too", func(ctx SpecContext) {
		site := store(ctx, `{}`)
		suite.Script(ctx, prompt, script.Call("inspect", script.Args{"word": "ab"}), ask("peer", "Weather?"), script.Say("Done."))
		must(agent.Stream(ctx, prompt))
		Expect(site.Visits(ctx, toWrite)).To(HaveShape(`[{body: {turns: [{role: user},
			{role: assistant, content: '[called tool inspect({"word":"ab"})]'},
			{role: tool, content: '[tool result inspect: {"length": 2, "palindrome": false, "meaning": null}]'},
			{role: assistant, content: '[delegated to delegate_to_peer({"task":"Weather?"})]'},
			{role: tool, content: "[delegation result delegate_to_peer: Sunny.]"}, {role: assistant, content: Done.}]}}]`))
	})

	DescribeTable("gives the model",
		func(ctx SpecContext, recalled string, before ...string) {
			store(ctx, recalled)
			Expect(say(ctx, agent, "mine", prompt)).To(Equal(append(before, "user: "+prompt)))
		},
		Entry("the newest turns of the window", `{"short_term": {"window": [["user", "0"], ["user", "1"], ["assistant", "2"], ["user", "3"]]}}`, "user: 1", "assistant: 2", "user: 3"),
		Entry("any turn that is not the user's as its own", `{"short_term": {"window": [["wizard", "1"]]}}`, "assistant: 1"),
		Entry("the summary, when the window is empty", `{"medium_term": {"summary": "Tea."}}`, "user: Summary of earlier conversation:\nTea."),
	)

	It("gives the model recalled facts as a system message, beside the window", func(ctx SpecContext) {
		store(ctx, `{"long_term": {"block": "Ada likes green."}, "short_term": {"window": [["user", "Earlier."]]}}`, `{"long_term": {"block": "Alone."}}`)
		model := suite.Script(ctx, prompt, script.Say("Green.").Forever())
		must(agent.Chat(ctx, prompt))
		must(agent.Chat(ctx, prompt))

		requests := must(model.Requests(ctx))
		Expect(requests[0].Said("system")).To(ConsistOf("Be brief.", "Ada likes green."))
		Expect(requests[0].Said("user")).To(HaveExactElements("Earlier.", prompt))
		Expect(requests[1].Said("system")).To(ConsistOf("Be brief.", "Alone."))
	})

	It("answers while the store is down", func(ctx SpecContext) {
		site := suite.Site(ctx, agent.Name, nil)
		Expect(say(ctx, agent, "mine", prompt)).To(HaveLen(1))
		Expect(site.Visits(ctx)).To(HaveLen(2))
	})

	search := func(level, query string) script.Reply {
		return script.Call("search_memory", script.Args{"level": level, "query": query})
	}
	It("searches at the level that the model asks for", func(ctx SpecContext) {
		site := store(ctx, `{}`, `{"long_term": {"block": "A block.", "facts": [{"memory": "Wrong."}]}}`, `{"long_term": {"facts": [{"memory": "One."}, {"memory": "Two."}]}}`, `{}`)
		Expect(resultsOf(ctx, agent, search("session", " tea "), search("agent", "tea"), search("user", "tea"), search("user", " "))).
			To(HaveExactElements("A block.", "One.\nTwo.", "No relevant memories found.", "No query provided."))
		Expect(site.Visits(ctx, toRecall)).To(HaveShape(
			`[<any>, {body: {query: tea, scope: {level: session}}}, {body: {scope: {level: agent, agent_client_id: %s}}}, {body: {scope: {level: user, principal: ada}}}]`, identity))
	})

	It("saves what the model asks it to, and says when it could not", func(ctx SpecContext) {
		site := withPeer(ctx, agent, recorder.Answers{toWrite: {{JSON: `{}`}, {Status: http.StatusInternalServerError}}})
		save := func(content string) script.Reply { return script.Call("save_memory", script.Args{"content": content}) }
		Expect(resultsOf(ctx, agent, save(" Green. "), save("Blue."), save(" "))).
			To(HaveExactElements("Saved to long-term memory.", "Could not save to memory right now.", "Nothing to save."))
		Expect(must(site.Visits(ctx, toWrite))[0]).To(HaveShape(`{body: {attribution: {principal: ada}, infer: true, turns: [{role: user, content: Green.}]}}`))
	})
})

var _ = Describe("Towards its store, a strict Agent that may only read", Ordered, ContinueOnFailure, Label("multi-agent", "agent-memory"), suite.Needs(capability.RemoteMemory), func() {
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) { agent = variant(ctx, "strict") })
	BeforeEach(func() { prompt = suite.Unique("Recall") })

	It("offers only a search, up to its own level", func(ctx SpecContext) {
		Expect(agent.Get(ctx, "/tools")).To(HaveShape(`{tools: [{name: search_memory, parameters_json_schema: {
			required: [query, level], additionalProperties: false, properties: {query: {type: string}, level: {enum: [session, agent]}}}}]}`))
	})

	DescribeTable("does not search for a model that gives",
		func(ctx SpecContext, arguments script.Args) {
			site := suite.Site(ctx, agent.Name, recorder.Answers{toRecall: answers(`{}`), toWrite: answers(`{}`)})
			suite.Script(ctx, prompt, script.Call("search_memory", arguments), script.Say("Not asked."))
			Expect(must(agent.Chat(ctx, prompt)).Text).To(HavePrefix(apology + "Tool 'search_memory' exceeded max retries count of 0"))
			Expect(site.Visits(ctx, toRecall)).To(HaveShape(`[{body: {scope: {level: agent}}}]`))
		},
		Entry("a level above its own", script.Args{"query": "tea", "level": "user"}),
		Entry("another's principal", script.Args{"query": "tea", "level": "agent", "principal": "bob"}),
		Entry("no query", script.Args{"level": "agent"}), Entry("no level", script.Args{"query": "tea"}),
	)

	It("fails a turn that the store does not take", func(ctx SpecContext) {
		site := suite.Site(ctx, agent.Name, recorder.Answers{toWrite: {{Status: http.StatusInternalServerError}}})
		suite.Script(ctx, prompt, script.Say("Lost."))
		Expect(must(agent.Chat(ctx, prompt)).Text).To(And(HavePrefix(apology), ContainSubstring("500")))
		Expect(site.Visits(ctx, toWrite)).To(HaveShape(`[{body: {failure_mode: strict}}]`))
	})
})
