package acceptance

import (
	"context"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// crowds has the specs with many turns at once. Each holds them all at one place, so none can have waited for another.
func crowds(team *loadTeam) {
	Context("answers others, and then each of dozens, who wait", func() {
		atTheModel := func(ctx SpecContext, agent gateway.Agent, begin way) crowd {
			GinkgoHelper()
			guests := newCrowd(ctx, dozens, holding)
			expectOwnAnswers := guests.start(ctx, agent, begin)
			guests.awaitAtModel(ctx)
			expectAnswering(ctx, agent)

			guests.release(ctx)
			expectOwnAnswers()
			return guests
		}

		DescribeTable("for the model, in",
			func(ctx SpecContext, begin way) {
				for _, prompt := range atTheModel(ctx, team.aide, begin).prompts {
					Expect(team.aide.Events(trace.Never(ctx), prompt)).
						To(HaveExactElements(gateway.UserMessage(prompt), gateway.AgentResponse(answerTo(prompt))))
				}
			},
			everyWay(),
		)

		It("for the model, in string mode", func(ctx SpecContext) { atTheModel(ctx, team.stringy, byChat) })

		It("for a tool", func(ctx SpecContext) {
			key := suite.Unique("key")
			guests := newCrowd(ctx, dozens, func(prompt string) []script.Reply {
				return []script.Reply{script.Call("meet", meeting(key, dozens+1, "For "+prompt)), script.Say(answerTo(prompt))}
			})
			expectOwnAnswers := guests.start(ctx, team.foreman, byChat)
			Eventually(ctx, team.callsOf(key)).Should(Equal(fmt.Sprint(dozens)), "the calls that are at the tool at once")

			By("having another chat make the call that they all wait for")
			Expect(resultsOf(ctx, team.foreman, script.Call("meet", meeting(key, dozens+1, "Last.")))).To(HaveExactElements("Last."))
			expectOwnAnswers()
			for i, model := range guests.models {
				Expect(model.ToolResults(trace.Never(ctx))).To(HaveExactElements("For " + guests.prompts[i]))
			}
		})

		It("for a peer", func(ctx SpecContext) {
			jobs, next := newCrowd(ctx, dozens, holding), 0
			guests := newCrowd(ctx, dozens, func(prompt string) []script.Reply {
				next++
				return []script.Reply{ask("colleague", jobs.prompts[next-1]), script.Say(answerTo(prompt))}
			})
			expectOwnAnswers := guests.start(ctx, team.foreman, byChat)
			jobs.awaitAtModel(ctx)
			quick := newCrowd(ctx, 1, answering).prompts[0]
			Expect(resultsOf(ctx, team.foreman, ask("colleague", quick))).To(HaveExactElements(answerTo(quick)))

			jobs.release(ctx)
			expectOwnAnswers()
			for i, model := range guests.models {
				Expect(model.ToolResults(trace.Never(ctx))).To(HaveExactElements(answerTo(jobs.prompts[i])))
			}
		})

		// An agent that gives up on its store still answers, so no verdict depends on how soon it does.
		DescribeTable("for its store to", needsMemory, needsIdentity,
			func(ctx SpecContext, slow string) {
				store := recorder.Answers{toRecall: answers(`{}`), toWrite: answers(`{}`)}
				store[slow] = []recorder.Answer{{JSON: `{}`, Hold: true}}
				site := suite.Site(ctx, team.keeper.Name, store)
				DeferCleanup(site.Release)
				asThemselves := func(ctx context.Context, agent gateway.Agent, session, text string) func() string {
					return byChat(ctx, agent.As("x-principal", text), session, text)
				}
				guests := newCrowd(ctx, dozens, answering)
				expectOwnAnswers := guests.start(ctx, team.keeper, asThemselves)
				Eventually(trace.Never(ctx), visitsTo(site, slow)).Should(Equal(dozens), "the requests that have reached the store")
				Expect(team.keeper.Health(ctx)).To(HaveField("Status", "healthy"))

				Expect(site.Release(ctx)).To(Succeed())
				expectOwnAnswers()
				var writes []OmegaMatcher
				for _, prompt := range guests.prompts {
					writes = append(writes, HaveShape(`{headers: {x-principal: %[1]s}, body: {
						attribution: {principal: %[1]s, session_id: %[1]s}, turns: [{content: %[1]s}, {content: %[2]s}]}}`, prompt, answerTo(prompt)))
				}
				Expect(site.Visits(ctx, toWrite)).To(ConsistOf(writes))
			},
			Entry("recall", toRecall), Entry("write", toWrite),
		)
	})

	It("runs the tool calls of one reply at the same time, and gives each its own result", func(ctx SpecContext) {
		const calls = 12
		key := suite.Unique("key")
		var reply script.Reply
		var results []string
		for i := range calls {
			results = append(results, fmt.Sprint("Result ", i))
			reply = reply.And(script.Call("meet", meeting(key, calls, results[i])))
		}
		Expect(resultsOf(ctx, team.foreman, reply)).To(Equal(results))
	})

	It("delegates the tasks of one reply at the same time, and gives each its own answer", func(ctx SpecContext) {
		jobs, prompt := newCrowd(ctx, 12, holding), suite.Unique("Order")
		var reply script.Reply
		var results []string
		for _, job := range jobs.prompts {
			reply = reply.And(ask("colleague", job))
			results = append(results, answerTo(job))
		}
		model := suite.Script(ctx, prompt, reply, script.Say("Done."))
		answer := byChat(ctx, team.foreman, prompt, prompt)
		jobs.awaitAtModel(ctx)

		jobs.release(ctx)
		Expect(answer()).To(Equal("Done."))
		Expect(model.ToolResults(ctx)).To(Equal(results))
	})

	// No reply is held, since an agent may take one session's turns one after another.
	It("loses no turn of many that come at once in one session", func(ctx SpecContext) {
		session, guests := suite.Unique("session"), newCrowd(ctx, 12, answering)
		guests.start(ctx, team.aide, func(ctx context.Context, agent gateway.Agent, _, text string) func() string {
			return byChat(ctx, agent, session, text)
		})()

		var events []gateway.Event
		for _, prompt := range guests.prompts {
			events = append(events, gateway.UserMessage(prompt), gateway.AgentResponse(answerTo(prompt)))
		}
		Expect(team.aide.Events(ctx, session)).To(ConsistOf(events))
	})

	It("keeps each task to its own budget, while another's is under way", needsA2A, func(ctx SpecContext) {
		var tasks []gateway.Task
		goals := newCrowd(ctx, 3, func(goal string) []script.Reply {
			return slices.Repeat([]script.Reply{record(goal).Held(), script.Say("Still at " + goal)}, 4)
		})
		for i, goal := range goals.prompts {
			tasks = append(tasks, must(team.foreman.SendMessage(ctx, gateway.Message(goal).Autonomously(gateway.Budgets{MaxToolCalls: i + 1}))))
		}
		goals.awaitAtModel(ctx)

		goals.release(ctx)
		for i, goal := range goals.prompts {
			Expect(finished(ctx, team.foreman, tasks[i])).To(endedBy("max_tool_calls"))
			Expect(team.callsOf(goal)(ctx)).To(Equal(fmt.Sprint(i + 1)))
		}
	})

	It("answers after dozens have hung up on their streams", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		prompt := suite.Unique("Leave")
		model := suite.Script(ctx, prompt, script.Say("Never sent.").Held().Forever())
		line, hangUp := context.WithCancel(trace.Never(ctx))
		defer hangUp()
		for range dozens {
			inBackground(func() (gateway.Stream, error) { return team.aide.Stream(line, prompt) })
		}
		Eventually(trace.Never(ctx), model.Count).Should(Equal(dozens), "the turns that are at the model at once")

		hangUp()
		expectAnswering(ctx, team.aide)
	})

	It("keeps each of more than a hundred tasks, and cancels only the one that is named", needsA2A, func(ctx SpecContext) {
		goals, prompt := newCrowd(ctx, 2, holding), suite.Unique("Task")
		kept := byAutonomousTask(ctx, team.aide, goals.prompts[0], goals.prompts[0])
		canceled := must(team.aide.SendMessage(ctx, gateway.Message(goals.prompts[1]).Autonomously(gateway.Budgets{})))
		goals.awaitAtModel(ctx)
		suite.Script(ctx, prompt, script.Say("Done.").Forever())
		var tasks []gateway.Task
		for range 110 {
			tasks = append(tasks, must(team.aide.SendMessage(trace.Never(ctx), gateway.Message(prompt))))
		}

		Expect(tasks).To(HaveEach(BeInState("completed")))
		Expect(team.aide.GetTask(ctx, tasks[0].ID)).To(Equal(tasks[0]))
		Expect(team.aide.Events(ctx, tasks[0].SessionID)).To(HaveExactElements(gateway.UserMessage(prompt), gateway.AgentResponse("Done.")))
		if suite.Has(ctx, capability.ListTasks) {
			Expect(asked(must(team.aide.ListTasks(gateway.ForLongReply(ctx))).Tasks, prompt)).To(ConsistOf(tasks))
		}
		Expect(team.aide.CancelTask(ctx, canceled.ID)).To(BeInState("canceled"))
		goals.release(ctx)
		Expect(kept()).To(Equal(answerTo(goals.prompts[0])))
	})
}

// meeting gives the arguments of the bench's tool meet, which returns the text once that many calls have come.
func meeting(key string, party int, text string) script.Args {
	return script.Args{"key": key, "party": party, "text": text}
}

// callsOf reads the bench's own count for a key.
func (t *loadTeam) callsOf(key string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		result, err := t.bench.Call(trace.Never(ctx), "count", script.Args{"key": key})
		return result.Text, err
	}
}

func visitsTo(site recorder.Site, to string) func(context.Context) (int, error) {
	return func(ctx context.Context) (int, error) {
		visits, err := site.Visits(ctx, to)
		return len(visits), err
	}
}
