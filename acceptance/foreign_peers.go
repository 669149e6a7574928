package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("Delegating to another maker's agent, an Agent", oneSetup, Label("multi-agent", "delegation"), needsA2A, func() {
	var agent gateway.Agent

	BeforeAll(func(ctx SpecContext) { agent = variant(ctx, "envoy") })

	It("sends the task as one SendMessage", func(ctx SpecContext) {
		site := withPeer(ctx, agent, nil)
		Expect(resultsOf(ctx, agent, ask("peer", "Weather?"))).To(HaveExactElements("Sunny."))
		Expect(site.Visits(ctx, toPeer)).
			To(HaveShape(`[{headers: {content-type: application/json}, body: {jsonrpc: "2.0", id: <any>, method: SendMessage,
			params: {message: {role: user, parts: [{text: "Weather?"}], metadata: {delegation: true}}}}}]`))
	})

	parts := func(text string) string {
		return fmt.Sprintf(`"parts": [{"type": "file", "file": {"uri": "https://files.invalid/map.png"}}, {"type": "text", "text": %q}]`, text)
	}
	DescribeTable("takes the answer from",
		func(ctx SpecContext, task string) {
			withPeer(ctx, agent, recorder.Answers{toPeer: answers(`{"result": {` + task + `}}`)})
			Expect(resultsOf(ctx, agent, ask("peer", "Weather?"))).To(HaveExactElements("Right."))
		},
		Entry("the first text artifact", `"artifacts": [{`+parts("Right.")+`}, {`+parts("Later.")+`}], "output": "Wrong."`),
		Entry("else the output", `"output": "Right.", "history": [{"role": "agent", `+parts("Wrong.")+`}]`),
		Entry("else the agent's last words", `"status": {"message": "Wrong."}, "history": [{"role": "agent", `+parts("Earlier.")+`}, 
			{"role": "agent", `+parts("Right.")+`}, {"role": "user", `+parts("Wrong.")+`}]`),
		Entry("else the status", `"status": {"message": "Right."}`),
	)

	DescribeTable("falls back to a chat after",
		func(ctx SpecContext, refusal recorder.Answer) {
			withPeer(ctx, agent, recorder.Answers{toPeer: {refusal}, "POST /peer" + completions: completion("By chat.")})
			Expect(resultsOf(ctx, agent, ask("peer", "Weather?"))).To(HaveExactElements("By chat."))
		},
		Entry("a JSON-RPC error", recorder.Answer{JSON: `{"error": {"message": "no"}}`}),
		Entry("an HTTP error", recorder.Answer{Status: http.StatusNotImplemented, JSON: `{"result": {"output": "Wrong."}}`}),
	)

	It("chats with one that has no A2A, and gives it the newest turns", func(ctx SpecContext) {
		const toChat = "POST /chatty" + completions
		site := suite.Site(ctx, agent.Name, recorder.Answers{
			"GET /chatty/.well-known/agent.json": answers(`{}`), "POST /chatty/": answers(`{"result": {"output": "Wrong."}}`),
			toChat: answers(`{"choices": [{"message": {"content": "By chat."}}, {"message": {"content": "Wrong."}}]}`),
		})
		session, second, third := suite.Unique("First"), suite.Unique("Second"), suite.Unique("Third")
		say(ctx, agent, session, session)
		say(ctx, agent, session, second)
		model := suite.Script(ctx, third, ask("chatty", "Weather?"), script.Say("Done."))

		must(agent.Chat(ctx, third, gateway.InSession(session)))
		Expect(model.ToolResults(ctx)).To(HaveExactElements("By chat."))
		Expect(site.Visits(ctx, toChat)).To(HaveShape(`[{body: {messages: [
			{role: user, content: %s}, {role: assistant, content: %s}, {role: user, content: %s},
			{role: user, content: "Weather?"}]}}]`, second, "re "+second, third))
	})

	It("does not pass another peer's answer off as its own turn", func(ctx SpecContext) {
		const toChat = "POST /chatty" + completions
		site := withPeer(ctx, agent, recorder.Answers{"GET /chatty/.well-known/agent.json": answers(`{}`), toChat: completion("By chat.")})
		first, second := suite.Unique("First"), suite.Unique("Second")
		suite.Script(ctx, first, ask("peer", "Weather?"), script.Say("It is fine."))
		suite.Script(ctx, second, ask("chatty", "Plans?"), script.Say("Done."))
		Expect(agent.Chat(ctx, first, gateway.InSession(first))).To(HaveText("It is fine."))

		must(agent.Chat(ctx, second, gateway.InSession(first)))
		visits := must(site.Visits(ctx, toChat))
		Expect(visits).To(HaveLen(1))
		var chat recorder.Request
		Expect(json.Unmarshal(visits[0].Body, &chat)).To(Succeed())
		Expect(chat.Said("assistant")).To(HaveExactElements("It is fine."))
	})

	// An agent may read a card as early and as often as it likes. So these change the peer, and count no reads.
	It("says that one without a card is unavailable, and looks again next time", func(ctx SpecContext) {
		const card = "GET /late/.well-known/agent.json"
		peer := recorder.Answers{
			card: {{Status: http.StatusNotFound, JSON: a2aCard}}, "POST /late/": answers(`{"result": {"output": "Here."}}`),
		}
		suite.Site(ctx, agent.Name, peer)
		Expect(resultsOf(ctx, agent, ask("late", "One"))).To(HaveExactElements(ContainSubstring("late")))

		peer[card] = answers(a2aCard)
		suite.Site(ctx, agent.Name, peer)
		Expect(resultsOf(ctx, agent, ask("late", "Two"), ask("late", "Three"))).To(HaveExactElements("Here.", "Here."))
	})

	It("reads the card again after a failed chat", func(ctx SpecContext) {
		const card, toChat = "GET /fickle/.well-known/agent.json", "POST /fickle" + completions
		suite.Site(ctx, agent.Name, recorder.Answers{card: answers(`{}`), toChat: completion("By chat.")})
		Expect(resultsOf(ctx, agent, ask("fickle", "One"))).To(HaveExactElements("By chat."))

		By("moving the peer from chat to A2A")
		suite.Site(ctx, agent.Name, recorder.Answers{
			card: answers(a2aCard), "POST /fickle/": answers(`{"result": {"output": "Here."}}`),
			toChat: {{Status: http.StatusGone, JSON: completion("Wrong.")[0].JSON}},
		})
		Expect(resultsOf(ctx, agent, ask("fickle", "Two"), ask("fickle", "Three"))).
			To(HaveExactElements(Or(ContainSubstring("fickle"), Equal("Here.")), "Here."))
	})

	It("describes it to the model by name, and by its card once that is read", func(ctx SpecContext) {
		suite.Site(ctx, agent.Name,
			recorder.Answers{"GET /described/.well-known/agent.json": answers(a2aCard), "POST /described/": answers(`{"result": {}}`)})
		prompt := suite.Unique("Ask")
		model := suite.Script(ctx, prompt, ask("described", "Weather?"), script.Say("Done."))
		must(agent.Chat(ctx, prompt))

		requests := must(model.Requests(ctx))
		Expect(requests[0].Functions()).To(ContainElement(And(
			HaveField("Name", "delegate_to_described"), HaveField("Description", MatchRegexp(`described|Knows the weather\.`)))))
		Expect(requests[1].Functions()).To(ContainElement(And(
			HaveField("Name", "delegate_to_described"), HaveField("Description", ContainSubstring("Knows the weather.")))))
	})

	It("streams the hand-over as progress", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		withPeer(ctx, agent, nil)
		prompt := suite.Unique("Ask")
		suite.Script(ctx, prompt, ask("peer", "Weather?"), script.Say("Done."))
		Expect(stepsOf(must(agent.Stream(ctx, prompt)))).To(HaveExactElements(progress(1, 5, "delegate", "peer"), "Done."))
	})

	DescribeTable("tells the model of its mistake, and delegates the second try, after",
		func(ctx SpecContext, arguments string) {
			withPeer(ctx, agent, nil)
			Expect(resultsOf(ctx, agent, ask("peer", "Weather?"))).To(HaveExactElements("Sunny."))

			Expect(attempt(ctx, agent, script.CallRaw("delegate_to_peer", arguments), ask("peer", "Weather?"))).
				To(HaveExactElements(Not(BeEmpty()), "Sunny."), "what the model was told after its mistake")
		},
		Entry("JSON that is cut off", `{"task": "Weath`), Entry("a wrong key", `{"job": "Weather?"}`),
	)
})

var _ = Describe("An Agent whose peer", Label("multi-agent", "delegation"), func() {
	It("has a long name offers it under a name that OpenAI allows, or the name is refused", func(ctx SpecContext) {
		app := suite.Load("team/pair.yaml").Park("worker")
		app.Rename("worker", app.Name("worker")+strings.Repeat("r", 54-len(app.Name("worker"))))
		suite.Shared(ctx, "shared-direct-model")
		if err := app.TryApply(ctx, "worker"); err != nil {
			Expect(err).To(MatchError(ContainSubstring("metadata.name")))
			return
		}
		prompt := suite.Unique("Hello")
		model := suite.Script(ctx, prompt, script.Say("Hello."))

		must(app.Deploy(ctx).Agent("boss").Chat(ctx, prompt))
		Expect(must(model.Requests(ctx))[0].Functions()).To(HaveExactElements(HaveField("Name", MatchRegexp(`^[a-zA-Z0-9_-]{1,64}$`))))
	})

	It("works for more than a minute sends it the job once", Label("slow"), earliest, func(ctx SpecContext) {
		const longerThanAMinute = 65 * time.Second
		app := suite.Load("team/pair.yaml").Edit("worker", "spec: {mcpServers: [shared-tools]}").OnCommonTools().Deploy(ctx)
		order, job := suite.Unique("Order"), suite.Unique("Job")
		block := script.Call("block", script.Args{"key": job})
		suite.Script(ctx, order, delegate(app.Agent("worker"), job), script.Say("Done."))
		suite.Script(ctx, job, block, block, script.Say("Finished.").Forever())
		DeferCleanup(func(ctx SpecContext) { must(suite.CommonTools(ctx).Call(ctx, "release", script.Args{"key": job})) })

		boss := gateway.Agent{Route: app.Route("boss").Within(longerThanAMinute + suite.Limits().Call), Name: app.Name("boss")}
		inBackground(func() (gateway.Reply, error) { return boss.Chat(ctx, order) })
		Eventually(ctx, callsOf(job)).Should(Equal("1"))
		Consistently(ctx, callsOf(job)).WithTimeout(longerThanAMinute).WithPolling(time.Second).Should(Equal("1"))
	})
})
