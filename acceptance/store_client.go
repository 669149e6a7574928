package acceptance

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("Towards its store, an Agent", oneSetup, ofAStoresClient, func() {
	var agent gateway.Agent
	var identity, prompt string

	BeforeAll(func(ctx SpecContext) {
		app := load("agent/variants.yaml").Deploy(ctx, "remembering")
		agent, identity = app.Agent("remembering").As("x-principal", "ada"), identityOf(ctx, app.Get("remembering"))
	})
	BeforeEach(func() { prompt = suite.Unique("Recall") })
	store := func(ctx SpecContext, recalls ...string) recorder.Site {
		GinkgoHelper()
		return withPeer(ctx, agent, recorder.Answers{toRecall: answers(recalls...), toWrite: answers(`{}`)})
	}

	It("recalls before a turn, at its widest level, and writes after it", func(ctx SpecContext) {
		site := store(ctx, `{}`)
		say(ctx, agent, "mine", prompt)
		Expect(site.Visits(ctx, toRecall, toWrite)).To(HaveShape(`[
			{to: POST /store/v1/recall, headers: {x-principal: ada}, body: {query: %[1]s, short_term_token_budget: 77,
				include: [short_term, medium_term, long_term], scope: {level: user, principal: ada, agent_client_id: %[2]s, session_id: mine}}},
			{to: POST /store/v1/write,
			body: {attribution: {principal: ada, agent_client_id: %[2]s, session_id: mine}, infer: true, failure_mode: <absent>,
				turns: [{role: user, content: %[1]s}, {role: assistant, content: %[3]s}]}}]`, prompt, identity, "re "+prompt))
	})

	It("writes tool calls and delegated tasks as turns, from a stream too", func(ctx SpecContext) {
		site := store(ctx, `{}`)
		suite.Script(ctx, prompt, script.Call("inspect", script.Args{"word": "ab"}), ask("peer", "Weather?"), script.Say("Done."))
		must(agent.Stream(ctx, prompt))
		Expect(site.Visits(ctx, toWrite)).To(HaveShape(`[{body: {turns: [{role: user},
			{role: assistant, content: "~.*inspect.*word.*ab.*"},
			{role: tool, content: "~.*palindrome.*false.*"},
			{role: assistant, content: "~.*peer.*Weather.*"},
			{role: tool, content: "~.*Sunny.*"}, {role: assistant, content: Done.}]}}]`))
	})

	DescribeTable("gives the model",
		func(ctx SpecContext, recalled string, before ...any) {
			store(ctx, recalled)
			Expect(say(ctx, agent, "mine", prompt)).To(HaveExactElements(append(before, "user: "+prompt)...))
		},
		Entry("the newest turns of the window", `{"short_term": {"window": [["user", "0"], ["user", "1"], ["assistant", "2"], ["user", "3"]]}}`,
			"user: 1", "assistant: 2", "user: 3"),
		Entry("any turn that is not the user's as its own", `{"short_term": {"window": [["tool", "1"]]}}`, "assistant: 1"),
		Entry("the summary, when the window is empty", `{"medium_term": {"summary": "Tea."}}`, ContainSubstring("Tea.")),
	)

	It("gives the model recalled facts as a system message, beside the window", func(ctx SpecContext) {
		store(ctx, `{"long_term": {"block": "Ada likes green."}, "short_term": {"window": [["user", "Earlier."]]}}`,
			`{"long_term": {"block": "Alone."}}`)
		model := suite.Script(ctx, prompt, script.Say("Green.").Forever())
		must(agent.Chat(ctx, prompt))
		must(agent.Chat(ctx, prompt))

		requests := must(model.Requests(ctx))
		Expect(requests[0].Said("system")).To(ConsistOf("Be brief.", ContainSubstring("Ada likes green.")))
		Expect(requests[0].Said("user")).To(HaveExactElements("Earlier.", prompt))
		Expect(requests[1].Said("system")).To(ConsistOf("Be brief.", ContainSubstring("Alone.")))
	})

	It("answers while the store is down", func(ctx SpecContext) {
		site := suite.Site(ctx, agent.Name, nil)
		Expect(say(ctx, agent, "mine", prompt)).To(HaveLen(1))
		Expect(site.Visits(ctx)).To(ContainElements(HaveField("To", toRecall), HaveField("To", toWrite)))
	})

	search := func(level, query string) script.Reply {
		return script.Call("search_memory", script.Args{"level": level, "query": query})
	}
	It("searches at the level that the model asks for", func(ctx SpecContext) {
		site := store(ctx, `{}`, `{"long_term": {"block": "A block.", "facts": [{"memory": "Wrong."}]}}`,
			`{"long_term": {"facts": [{"memory": "One."}, {"memory": "Two."}]}}`, `{}`)
		Expect(resultsOf(ctx, agent, search("session", " tea "), search("agent", "tea"), search("user", "tea"), search("user", " "))).
			To(HaveExactElements(naming("A block."), naming("One.", "Two."), Not(BeEmpty()), Not(BeEmpty())))
		Expect(site.Visits(ctx, toRecall)).To(HaveShape(
			`[<any>, {body: {query: tea, scope: {level: session}}}, {body: {scope: {level: agent, agent_client_id: %s}}},
				{body: {scope: {level: user, principal: ada}}}]`, identity))
	})

	It("saves what the model asks it to, and says when it could not", func(ctx SpecContext) {
		site := withPeer(ctx, agent, recorder.Answers{toWrite: {{JSON: `{}`}, {Status: http.StatusInternalServerError}}})
		save := func(content string) script.Reply { return script.Call("save_memory", script.Args{"content": content}) }
		results := resultsOf(ctx, agent, save("Green."), save("Blue."), save(" "))
		Expect(results[1:]).To(HaveEach(Not(BeElementOf("", results[0]))), "what the model was told of a refused and an empty save")
		Expect(must(site.Visits(ctx, toWrite))[0]).To(HaveShape(`{body: {attribution: {principal: ada}, turns: [{content: Green.}]}}`))
	})
})

var _ = Describe("Towards its store, a strict Agent that may only read", oneSetup, ofAStoresClient, func() {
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
			attempt(ctx, agent, script.Call("search_memory", arguments))
			Expect(site.Visits(ctx, toRecall)).To(HaveShape(`[{body: {scope: {level: agent}}}]`))
		},
		Entry("a level above its own", script.Args{"query": "tea", "level": "user"}),
		Entry("another's principal", script.Args{"query": "tea", "level": "agent", "principal": "bob"}),
		Entry("no query", script.Args{"level": "agent"}), Entry("no level", script.Args{"query": "tea"}),
	)

	It("fails a turn that the store does not take", func(ctx SpecContext) {
		site := suite.Site(ctx, agent.Name, recorder.Answers{toWrite: {{Status: http.StatusInternalServerError}}})
		suite.Script(ctx, prompt, script.Say("Lost."))
		Expect(told(agent.Chat(ctx, prompt))).To(And(ContainSubstring("500"), Not(ContainSubstring("Lost."))))
		Expect(site.Visits(ctx, toWrite)).To(HaveShape(`[{body: {failure_mode: strict}}]`))
	})
})
