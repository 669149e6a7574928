package acceptance

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// laterTurns has the specs in which a session's later turns must go as its first does.
func laterTurns(team *loadTeam) {
	Context("on a session's later turns", func() {
		// Together they take more steps than one turn may, and more events than are replayed.
		const turns = 5
		var session, job string

		BeforeEach(func() { session, job = suite.Unique("session"), suite.Unique("Job") })

		// Tasks come back, so that an answer that was kept shows, and they change, so that a task that was kept does.
		taskOf := func(turn int) string { return fmt.Sprint(job, " ", turn%2) }
		scriptWorker := func(ctx SpecContext) recorder.Conversation {
			var replies []script.Reply
			for turn := range turns {
				replies = append(replies, script.Say(fmt.Sprint("Report ", turn)))
			}
			return suite.Script(ctx, job, replies...)
		}
		lastHeard := func(ctx SpecContext, worker recorder.Conversation, turn int) string {
			GinkgoHelper()
			requests := must(worker.Requests(ctx))
			Expect(len(requests)).To(Equal(turn+1), "the worker's requests") //nolint:ginkgolinter // HaveLen would print them all
			said := requests[turn].Said("user")
			return said[len(said)-1]
		}

		DescribeTable("calls its tools and delegates as on the first, in",
			func(ctx SpecContext, begin way) {
				worker, colleague := scriptWorker(ctx), gateway.Agent{Name: "colleague"}
				var events []gateway.Event
				for turn := range turns {
					By(fmt.Sprint("having turn ", turn+1))
					prompt, count, report := suite.Unique("Turn"), fmt.Sprint("call ", turn+1), fmt.Sprint("Report ", turn)
					model := suite.Script(ctx, prompt, record(session), delegate(colleague, taskOf(turn)), script.Say(answerTo(prompt)))

					Expect(begin(ctx, team.foreman, session, prompt)()).To(Equal(answerTo(prompt)))
					Expect(lastHeard(ctx, worker, turn)).To(Equal(taskOf(turn)), "the worker's task")
					Expect(model.ToolResults(ctx)).To(HaveExactElements(count, report))
					Expect(model.Requests(ctx)).To(HaveEach(And(
						WithTransform(instructionsOf, HaveExactElements("Be brief.")),
						HaveField("Functions()", ContainElements(HaveField("Name", "record"), HaveField("Name", colleague.DelegationTool()))),
					)))
					events = append(events,
						gateway.UserMessage(prompt), gateway.ToolCall("record", script.Args{"key": session}), gateway.ToolResult("record", count),
						gateway.DelegationRequest(colleague, taskOf(turn)), gateway.DelegationResponse(colleague, report),
						gateway.AgentResponse(answerTo(prompt)))
				}
				Expect(team.foreman.Events(ctx, session)).To(Equal(events))
			},
			directWays(),
		)

		It("delegates as on the first, in string mode", func(ctx SpecContext) {
			worker := scriptWorker(ctx)
			for turn := range 3 {
				prompt := suite.Unique("Turn")
				model := suite.Script(ctx, prompt, askInWords("colleague", taskOf(turn)), script.Say("Done."))

				Expect(team.stringy.Chat(ctx, prompt, gateway.InSession(session))).To(HaveText("Done."))
				Expect(lastHeard(ctx, worker, turn)).To(Equal(taskOf(turn)), "the worker's task")
				requests := must(model.Requests(ctx))
				Expect(requests).To(HaveEach(WithTransform(instructionsOf, HaveExactElements(naming("Be thorough.", "delegate_to_colleague")))))
				said := requests[1].Said("user")
				Expect(said[len(said)-2:]).To(HaveExactElements(prompt, ContainSubstring("Report %d", turn)))
			}
		})

		It("counts a stream's steps from one again", suite.Needs(capability.Streaming), func(ctx SpecContext) {
			for range 2 {
				prompt := suite.Unique("Turn")
				suite.Script(ctx, prompt, record(session), script.Say("Done."))
				Expect(stepsOf(must(team.foreman.Stream(ctx, prompt, gateway.InSession(session))))).
					To(HaveExactElements(progress(1, 14, "tool_call", "record"), "Done."))
			}
		})

		It("uses its tools after a turn that failed at the step limit", func(ctx SpecContext) {
			agent, prompt := team.foreman.As("X-Session-ID", session), suite.Unique("Loop")
			suite.Script(ctx, prompt, record(session).Forever())
			told(agent.Chat(ctx, prompt))

			Expect(resultsOf(ctx, agent, record(session))).To(HaveExactElements("call 15"))
		})

		It("tells a peer what that turn's caller may do", needsIdentity, func(ctx SpecContext) {
			for _, scopes := range []string{"read write", "read"} {
				caller := team.foreman.As("X-Session-ID", session, "x-principal", "ada", "x-aib-scopes", scopes)
				Expect(peerHears(ctx, caller)).To(HaveShape(`{x-principal: ada, x-aib-scopes: %s}`, scopes))
			}
		})

		DescribeTable("recalls afresh, and writes only what is new to its store, in", needsMemory,
			func(ctx SpecContext, begin way) {
				for turn := range 2 {
					prompt, fact := suite.Unique("Turn"), fmt.Sprint("Fact ", turn)
					recalled := fmt.Sprintf(`{"long_term": {"block": %q}, "short_term": {"window": [["user", "Tea?"], ["assistant", "Yes."]]}}`, fact)
					site := suite.Site(ctx, team.keeper.Name, recorder.Answers{toRecall: answers(recalled), toWrite: answers(`{}`)})
					model := suite.Script(ctx, prompt, script.Say("Done."))

					Expect(begin(ctx, team.keeper, session, prompt)()).To(Equal("Done."))
					request := must(model.Requests(ctx))[0]
					Expect(request.Said("system")).To(ConsistOf(team.instructions, ContainSubstring(fact)))
					Expect(request.Transcript()).To(HaveExactElements("user: Tea?", "assistant: Yes.", "user: "+prompt))
					Expect(site.Visits(ctx, toRecall, toWrite)).To(HaveShape(`[{body: {query: %[1]s}},
						{body: {attribution: {session_id: %[2]s}, turns: [{content: %[1]s}, {content: Done.}]}}]`, prompt, session))
				}
			},
			directWays(),
		)
	})
}

func instructionsOf(request recorder.Request) []string { return request.Said("system") }
