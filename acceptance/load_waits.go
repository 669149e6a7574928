package acceptance

import (
	"sync/atomic"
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

// waits has the specs in which one turn takes long. They come last, since a fault in them may stop an agent for good.
func waits(team *loadTeam) {
	It("waits for a model, a tool and a peer that take more than ten seconds, and asks each once", func(ctx SpecContext) {
		const longerThanShortTimeouts = 11 * time.Second
		patient := func(agent gateway.Agent) gateway.Agent {
			return gateway.Agent{Route: agent.Within(longerThanShortTimeouts + suite.Limits().Call), Name: agent.Name}
		}
		slow, key, order := newCrowd(ctx, 4, holding), suite.Unique("key"), suite.Unique("Order")
		job := slow.prompts[3]
		model := suite.Script(ctx, order, script.Call("meet", meeting(key, 2, "Met.")).And(ask("colleague", job)), script.Say("Done."))
		native := byChat(ctx, patient(team.aide), slow.prompts[0], slow.prompts[0])
		streamed := byStream(ctx, patient(team.aide), slow.prompts[1], slow.prompts[1])
		inWords := byChat(ctx, patient(team.stringy), slow.prompts[2], slow.prompts[2])
		delegating := byChat(ctx, patient(team.foreman), order, order)
		slow.awaitAtModel(ctx)

		Consistently(ctx, model.Count).WithTimeout(longerThanShortTimeouts).WithPolling(time.Second).
			Should(Equal(1), "the turns of the foreman's model")
		slow.release(ctx)
		Expect(team.bench.Call(ctx, "meet", meeting(key, 2, "Here."))).To(Equal(gateway.Result{Text: "Here."}))
		Expect(delegating()).To(Equal("Done."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements("Met.", answerTo(job)))
		for i, answer := range []func() string{native, streamed, inWords} {
			Expect(answer()).To(Equal(answerTo(slow.prompts[i])))
		}
		for _, asked := range slow.models {
			Expect(asked.Count(ctx)).To(Equal(1))
		}
	})

	It("streams a tool call's progress while the tool is still at work", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		key := suite.Unique("Wait")
		suite.Script(ctx, key, script.Call("meet", meeting(key, 2, "Met.")), script.Say("Done."))
		var reported atomic.Bool
		watching := gateway.Watching(func(chunk string) { reported.CompareAndSwap(false, reportsACall(chunk)) })
		stream := inBackground(func() (gateway.Stream, error) { return team.foreman.Stream(ctx, key, watching) })
		Eventually(ctx, reported.Load).Should(BeTrue(), "whether the stream has reported the call")

		Expect(team.bench.Call(ctx, "meet", meeting(key, 2, "Here."))).To(Equal(gateway.Result{Text: "Here."}))
		Expect(must(stream()).Text()).To(Equal("Done."))
	})

	It("stays healthy while its broker is slow, and asks it for one token for all who wait", needsIdentity, func(ctx SpecContext) {
		const toToken = "POST /token"
		token := tokens(3600, "test-token-for-all")
		token[0].Hold = true
		site := withPeer(ctx, team.brokered, recorder.Answers{toToken: token})
		DeferCleanup(site.Release)
		guests := newCrowd(ctx, 12, func(prompt string) []script.Reply {
			return []script.Reply{ask("peer", prompt), script.Say(answerTo(prompt))}
		})
		expectOwnAnswers := guests.start(ctx, team.brokered, byChat)
		Eventually(ctx, visitsTo(site, toToken)).ShouldNot(BeZero())
		Consistently(ctx, team.brokered.Health).Should(HaveField("Status", "healthy"))

		Expect(site.Release(ctx)).To(Succeed())
		expectOwnAnswers()
		Expect(visitsTo(site, toToken)(ctx)).To(Equal(1), "the requests for a token")
		Expect(site.Visits(ctx, toPeer)).
			To(And(HaveLen(len(guests.prompts)), HaveEach(HaveShape(`{headers: {x-agent-authorization: Bearer test-token-for-all}}`))))
	})

	It("answers others while a peer is slow to give its card", needsA2A, func(ctx SpecContext) {
		const card = "GET /slow/.well-known/agent.json"
		site := withPeer(ctx, team.foreman, recorder.Answers{
			card: {{JSON: a2aCard, Hold: true}}, "POST /slow/": answers(`{"result": {"output": "At last."}}`),
		})
		DeferCleanup(site.Release)
		prompt := suite.Unique("Ask")
		model := suite.Script(ctx, prompt, ask("slow", "Weather?"), script.Say("Done."))
		answer := byChat(ctx, team.foreman, prompt, prompt)
		Eventually(ctx, visitsTo(site, card)).ShouldNot(BeZero())

		Expect(resultsOf(ctx, team.foreman, ask("peer", "Weather?"))).To(HaveExactElements("Sunny."))
		Expect(site.Release(ctx)).To(Succeed())
		Expect(answer()).To(Equal("Done."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements("At last."))
	})

	It("answers others while a task pauses between its iterations, and cancels it there", needsA2A, func(ctx SpecContext) {
		goal := suite.Unique("Goal")
		model := suite.Script(ctx, goal, record(goal), script.Say("Resting."), script.Say("Too soon."))
		task := must(team.foreman.SendMessage(ctx, gateway.Message(goal).Autonomously(gateway.Budgets{IntervalSeconds: 3600})))
		Eventually(ctx, model.Count).Should(Equal(2))

		expectToKeepAnswering(ctx, team.foreman)
		other := newCrowd(ctx, 1, answering)
		other.start(ctx, team.foreman, byAutonomousTask)()
		Expect(team.foreman.GetTask(ctx, task.ID)).To(BeInState("working"))
		Expect(team.foreman.CancelTask(ctx, task.ID)).To(BeInState("canceled"))
		Expect(model.Count(ctx)).To(Equal(2))
	})
}
