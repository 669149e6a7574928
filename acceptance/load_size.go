package acceptance

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// longTexts has the specs in which what is long, or has many parts, must arrive whole.
func longTexts(team *loadTeam) {
	Context("passes on whole", func() {
		var prompt, question, answer string

		BeforeEach(func() {
			prompt = suite.Unique("Long")
			question, answer = longText(prompt, longBytes), longText("The answer.", longBytes)
		})

		DescribeTable("a long question and answer, and replays them, in",
			func(ctx SpecContext, begin way) {
				model := suite.Script(ctx, prompt, script.Say(answer), script.Say("Again."))

				Expect(begin(ctx, team.aide, prompt, question)()).To(Equal(answer))
				Expect(team.aide.Events(ctx, prompt)).To(HaveExactElements(gateway.UserMessage(question), gateway.AgentResponse(answer)))
				Expect(begin(ctx, team.aide, prompt, prompt)()).To(Equal("Again."))
				Expect(model.Transcripts(ctx)).
					To(Equal([][]string{{"user: " + question}, {"user: " + question, "assistant: " + answer, "user: " + prompt}}))
			},
			everyWay(),
		)

		It("a tool's long argument and result", func(ctx SpecContext) {
			model := suite.Script(ctx, prompt, script.Call("echo", script.Args{"text": answer}), script.Say("Done."))

			Expect(team.foreman.Chat(ctx, prompt, gateway.InSession(prompt))).To(HaveText("Done."))
			Expect(model.ToolResults(ctx)).To(HaveExactElements(answer))
			Expect(team.foreman.Events(ctx, prompt)).To(HaveExactElements(
				gateway.UserMessage(prompt), gateway.ToolCall("echo", script.Args{"text": answer}), gateway.ToolResult("echo", answer),
				gateway.AgentResponse("Done."),
			))
		})

		It("a long delegated task and its answer", func(ctx SpecContext) {
			worker := suite.Script(ctx, prompt, script.Say(answer))

			Expect(resultsOf(ctx, team.foreman, ask("colleague", question))).To(HaveExactElements(answer))
			Expect(worker.Transcripts(ctx)).To(Equal([][]string{{"user: " + question}}))
		})

		It("a long task, its context and its answer, for a peer that has no A2A", func(ctx SpecContext) {
			const toChat = "POST /chatty" + completions
			site := suite.Site(ctx, team.foreman.Name, recorder.Answers{
				"GET /chatty/.well-known/agent.json": answers(`{}`), toChat: completion(answer),
			})
			task := longText("The task.", longBytes)
			model := suite.Script(ctx, prompt, ask("chatty", task), script.Say("Done."))

			Expect(team.foreman.Chat(ctx, question)).To(HaveText("Done."))
			Expect(model.ToolResults(ctx)).To(HaveExactElements(answer))
			Expect(site.Visits(ctx, toChat)).To(HaveShape(`[{body: {messages: [{content: %s}, {content: %s}]}}]`, question, task))
		})

		It("long instructions, a question, a call, its result and an answer, in string mode", func(ctx SpecContext) {
			job := suite.Unique("Job")
			task, result := longText(job, longBytes), longText("The result.", longBytes)
			model := suite.Script(ctx, prompt, askInWords("colleague", task), script.Say(answer))
			worker := suite.Script(ctx, job, script.Say(result))

			Expect(team.stringy.Chat(ctx, question)).To(HaveText(answer))
			Expect(worker.Transcripts(ctx)).To(Equal([][]string{{"user: " + task}}))
			request := must(model.Requests(ctx))[1]
			Expect(request.Said("system")).To(HaveExactElements(HavePrefix(team.instructions)))
			Expect(request.Said("user")).To(HaveExactElements(question, ContainSubstring(result)))
		})

		It("long instructions, what its store recalls, and the turn that it writes there", needsMemory, func(ctx SpecContext) {
			facts, earlier := longText("The facts.", longBytes), longText("Earlier.", longBytes)
			summary := longText("The summary.", longBytes)
			recalled := fmt.Sprintf(`{"long_term": {"block": %q}, "medium_term": {"summary": %q}, "short_term": {"window": [["user", %q]]}}`,
				facts, summary, earlier)
			site := suite.Site(ctx, team.keeper.Name, recorder.Answers{toRecall: answers(recalled), toWrite: answers(`{}`)})
			model := suite.Script(ctx, prompt, script.Say(answer))

			Expect(team.keeper.Chat(ctx, question)).To(HaveText(answer))
			request := must(model.Requests(ctx))[0]
			Expect(request.Said("system")).To(ConsistOf(team.instructions, ContainSubstring(facts)))
			Expect(request.Said("user")).To(HaveExactElements(ContainSubstring(summary), earlier, question))
			Expect(site.Visits(ctx, toWrite)).To(HaveShape(`[{body: {turns: [{content: %s}, {content: %s}]}}]`, question, answer))
		})

		It("each of a turn's many long results, to its store", needsMemory, func(ctx SpecContext) {
			const calls = 12
			site, job := suite.Site(ctx, team.keeper.Name, recorder.Answers{toWrite: answers(`{}`)}), suite.Unique("Job")
			result := longText("The result.", longBytes/calls)
			suite.Script(ctx, job, script.Say(result).Forever())
			Expect(resultsOf(ctx, team.keeper, ask("colleague", job).Times(calls))).To(Equal(slices.Repeat([]string{result}, calls)))

			writes := must(site.Visits(ctx, toWrite))
			Expect(writes).To(HaveLen(1))
			var written struct{ Turns []recorder.Message }
			Expect(json.Unmarshal(writes[0].Body, &written)).To(Succeed())
			turns := recorder.Request{Messages: written.Turns}
			Expect(turns.Said("user")).To(HaveLen(1))
			Expect(turns.Said("tool")).To(HaveExactElements(slices.Repeat([]OmegaMatcher{ContainSubstring(result)}, calls)))
		})

		It("a long question and answer through a ModelAPI", func(ctx SpecContext) {
			backend := suite.Script(ctx, prompt, script.Say(answer))

			Expect(suite.Common(ctx, "common-model").Model("common-model").Chat(ctx, "scripted", question)).To(HaveText(answer))
			Expect(backend.Transcripts(ctx)).To(Equal([][]string{{"user: " + question}}))
		})

		It("a message of hundreds of parts", needsA2A, func(ctx SpecContext) {
			model := suite.Script(ctx, prompt, script.Say("Read."))
			var words []string
			var parts []script.Args
			for i := range 300 {
				words = append(words, fmt.Sprint(prompt, "-", i))
				parts = append(parts, script.Args{"type": "text", "text": words[i]})
			}

			Expect(team.aide.SendMessage(ctx, gateway.Message("").InMessage("parts", parts))).To(BeInState("completed"))
			Expect(strings.Fields(strings.Join(must(model.Requests(ctx))[0].Said("user"), " "))).To(Equal(words))
		})

		It("the last of hundreds of messages", func(ctx SpecContext) {
			model := suite.Script(ctx, prompt, script.Say("Heard."))
			messages := slices.Repeat([]script.Args{{"role": "user", "content": "Earlier."}, {"role": "assistant", "content": "Yes?"}}, 300)
			messages = append(messages, script.Args{"role": "user", "content": prompt})

			Expect(team.aide.Chat(ctx, "", gateway.WithField("messages", messages))).To(HaveText("Heard."))
			said := must(model.Requests(ctx))[0].Said("user")
			Expect(said[len(said)-1]).To(Equal(prompt))
		})

		It("a long id of a session, which it tells from those that differ only at the end", func(ctx SpecContext) {
			for _, end := range []string{"a", "A", "b"} {
				session, text := strings.Repeat(prompt+":", 12)+end, suite.Unique("Hello")
				Expect(say(ctx, team.aide, session, text)).To(HaveExactElements("user: " + text))
				Expect(team.aide.Sessions(ctx)).To(ContainElement(session))
			}
		})
	})

	It("takes each of a dozen steps that its limit allows, and gives the model every result", func(ctx SpecContext) {
		const steps = 13
		key := suite.Unique("key")
		var results []string
		for step := range steps {
			results = append(results, fmt.Sprint("call ", step+1))
		}
		Expect(resultsOf(ctx, team.foreman, slices.Repeat([]script.Reply{record(key)}, steps)...)).To(Equal(results))
	})
}

var _ = Describe("An Agent with a hundred tools and a dozen peers", Label("mcp", "load"), early, func() {
	It("lists each in its card, offers each to the model, and can call the last", func(ctx SpecContext) {
		var code string
		var names, peers []string
		for i := range 100 {
			names = append(names, fmt.Sprint("tool_", i))
			code += fmt.Sprintf("def %s() -> int: return %d\n", names[i], i*i)
		}
		for i := range 12 {
			names = append(names, fmt.Sprint("delegate_to_peer", i))
			peers = append(peers, fmt.Sprintf("peer%d:http://mcpserver-shared-recorder:8000/site/nobody", i))
		}
		agent := suite.Load("mcp/unreliable.yaml").Edit("tools", "spec: {params: %q}", code).
			Env("agent", "AGENT_SUB_AGENTS", strings.Join(peers, ",")).Deploy(ctx).Agent("agent")
		prompt := suite.Unique("Choose")
		model := suite.Script(ctx, prompt, script.Call("tool_99", nil), script.Say("Done."))

		Expect(agent.Skills(ctx)).To(ConsistOf(names))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Done."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements("9801"))
		var offered []string
		for _, function := range must(model.Requests(ctx))[0].Functions() {
			offered = append(offered, function.Name)
		}
		Expect(offered).To(ConsistOf(names))
	})
})
