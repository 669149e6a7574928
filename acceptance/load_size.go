package acceptance

import (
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
			recalled := fmt.Sprintf(`{"long_term": {"block": %q}, "short_term": {"window": [["user", %q]]}}`, facts, earlier)
			site := suite.Site(ctx, team.keeper.Name, recorder.Answers{toRecall: answers(recalled), toWrite: answers(`{}`)})
			model := suite.Script(ctx, prompt, script.Say(answer))

			Expect(team.keeper.Chat(ctx, question)).To(HaveText(answer))
			request := must(model.Requests(ctx))[0]
			Expect(request.Said("system")).To(ConsistOf(team.instructions, ContainSubstring(facts)))
			Expect(request.Said("user")).To(HaveExactElements(earlier, question))
			Expect(site.Visits(ctx, toWrite)).To(HaveShape(`[{body: {turns: [{content: %s}, {content: %s}]}}]`, question, answer))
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
