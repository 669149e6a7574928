package acceptance

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A strict MemoryStore that summarises", oneSetup, ofAStore, early, func() {
	var store gateway.Store
	var owner gateway.Owner

	BeforeAll(func(ctx SpecContext) {
		store = suite.Load("memory/stores.yaml").Deploy(ctx, "summarising").Store("summarising")
	})
	BeforeEach(func() { owner = someone() })

	It("keeps exactly compactionTrigger tokens", func(ctx SpecContext) {
		must(store.Write(ctx, gateway.Turns(owner, words("a", 6), words("b", 4))))
		Expect(store.List(ctx, owner.At("session"))).To(Equal(gateway.Memories{Window: []string{words("a", 6), words("b", 4)}}))
	})

	It("folds the turns that leave into one summary after another, and makes no facts", func(ctx SpecContext) {
		old, kept := suite.Unique("old")+" "+words("a", 10), words("b", 4)
		model := suite.Script(ctx, old, script.Say("First."), script.Say("Second."), script.Say("Third."))
		for _, summary := range []string{"First.", "Second.", "Third."} {
			Expect(store.Write(ctx, gateway.Turns(owner, old, kept))).
				To(AnswerWith(http.StatusOK, `{accepted: true, scheduled: false, degraded: false}`))
			Eventually(ctx, store.List).WithArguments(owner.At("session")).
				Should(Equal(gateway.Memories{Summary: summary, Window: []string{kept}}))
		}

		requests := must(model.Requests(ctx))
		Expect(requests[0]).To(And(HaveField("Model", "scripted"), HaveField("Messages", HaveExactElements(
			HaveField("Content", "Sum it up."), HaveField("Content", ContainSubstring(old))))))
		Expect(requests[2].Said("user")).
			To(HaveExactElements(And(MatchRegexp(`(?s)Second\..*%s.*%s`, kept, old), Not(ContainSubstring("First.")))))
		Expect(store.Post(ctx, "/v1/recall", gateway.Params{"scope": owner.At("session"), "query": recorder.Unembeddable})).
			To(HaveShape(`{medium_term: {summary: Third.}, long_term: {facts: []}, degraded: false}`))
		Expect(store.List(ctx, gateway.Owner{Level: "session", Session: owner.Session, Principal: "another"})).To(BeZero())

		must(store.Forget(ctx, owner.At("user")))
		Expect(store.List(ctx, gateway.Owner{Level: "session", Session: owner.Session})).To(BeZero())
	})

	It("tries a summary three times, and keeps the turns for the next one", func(ctx SpecContext) {
		old, refusal := suite.Unique("old")+" "+words("a", 10), script.Refuse(http.StatusBadRequest, "not now")
		model := suite.Script(ctx, old, refusal, refusal, refusal, script.Say("At last."))
		must(store.Write(ctx, gateway.Turns(owner, old, "b")))
		Eventually(ctx, model.Count).Should(Equal(3))
		Consistently(ctx, model.Count).Should(Equal(3))

		must(store.Write(ctx, gateway.Turns(owner, words("c", 10), "d")))
		Eventually(ctx, store.List).WithArguments(owner.At("session")).Should(HaveField("Summary", "At last."))
	})

	It("refuses a write that lacks a principal or an agent", func(ctx SpecContext) {
		Expect(store.Write(ctx, gateway.Turns(gateway.Owner{Agent: "a", Session: "s"}, "so"))).
			To(AnswerWith(http.StatusForbidden, `{accepted: false, error: "~.+"}`))
		Expect(store.Write(ctx, gateway.Turns(gateway.Owner{Principal: "p", Session: "s"}, "so"))).
			To(AnswerWith(http.StatusForbidden, `{accepted: false, error: "~.+"}`))
	})

	It("fails a failed write, unless that is soft", func(ctx SpecContext) {
		owner.Session = ""
		Expect(store.Write(ctx, gateway.Turns(owner, "so"))).To(Answer(http.StatusInternalServerError))
		Expect(store.Write(ctx, gateway.Turns(owner, "so").With("failure_mode", "soft"))).To(AnswerWith(http.StatusOK, `{degraded: true}`))
	})
})

var _ = Describe("An Agent with a MemoryStore", oneSetup, Label("multi-agent", "memory-store"), earliest, needsStores, needsMemory, func() {
	const window = 2
	var app *suite.App
	var agent gateway.Agent
	var store gateway.Store
	var owner gateway.Owner
	var prompt string

	BeforeAll(func(ctx SpecContext) { app = suite.Load("memory/stores.yaml").Deploy(ctx, "picky", "keeper") })
	BeforeEach(func(ctx SpecContext) {
		owner, prompt = someone(), suite.Unique("Hello")
		agent, store = app.Agent("keeper").As("x-principal", owner.Principal), app.Store("picky")
		owner.Agent = identityOf(ctx, app.Get("keeper"))
	})
	systemOf := func(ctx SpecContext, caller gateway.Agent, text string) []string {
		GinkgoHelper()
		model := suite.Script(ctx, text, script.Say("Heard."))
		Expect(caller.Chat(ctx, text)).To(HaveText("Heard."))
		return must(model.Requests(ctx))[0].Said("system")
	}

	It("is linked to it, and healthy", ofOperator, unconfirmed, func(ctx SpecContext) {
		Expect(app.Get("keeper").Object(ctx)).To(HaveShape(`{status: {linkedResources: {memorystore: %s}}}`, app.Name("picky")))
		Expect(conditionsOf(ctx, app.Get("keeper"))).To(ContainElement("MemoryDegraded=False"))
	})

	It("continues a session after its own pod is lost", func(ctx SpecContext) {
		next := suite.Unique("Next")
		say(ctx, agent, owner.Session, prompt)
		before := must(app.Get("keeper").Pods(ctx))[0].UID

		Expect(app.Get("keeper").KillPods(ctx)).To(Succeed())
		Eventually(ctx, app.Get("keeper").Pods).WithTimeout(suite.Limits().Ready).
			Should(HaveExactElements(HaveField("UID", Not(Equal(before)))))
		app.AwaitReplacement(ctx, "keeper")
		Expect(say(ctx, agent, owner.Session, next)).To(HaveExactElements("user: "+prompt, "assistant: re "+prompt, "user: "+next))
	})

	It("recalls in a new session what one user said, for that user alone", func(ctx SpecContext) {
		fact := "green tea with lemon and honey in a large cup"
		suite.Script(ctx, prompt, script.Say("Noted."), script.Extract(fact))
		must(agent.Chat(ctx, prompt, gateway.InSession(owner.Session)))
		say(ctx, agent, owner.Session, suite.Unique("Later"))
		Eventually(ctx, store.Facts).WithArguments(owner.At("user")).Should(ConsistOf(fact))

		Expect(systemOf(ctx, agent, suite.Unique(fact))).To(ContainElement(ContainSubstring(fact)))
		Expect(systemOf(ctx, app.Agent("keeper").As("x-principal", "another"), suite.Unique(fact))).
			NotTo(ContainElement(ContainSubstring(fact)))
	})

	It("finds only facts above scoreThreshold", func(ctx SpecContext) {
		remember(ctx, store, window, owner, "green tea", "green door frame handle paint")
		Expect(resultsOf(ctx, agent, script.Call("search_memory", script.Args{"level": "agent", "query": "green tea"}))).
			To(HaveExactElements(And(ContainSubstring("green tea"), Not(ContainSubstring("door")))))
	})

	It("makes a fact of what save_memory is given", func(ctx SpecContext) {
		fact := suite.Unique("Likes")
		suite.Script(ctx, fact, script.Extract(fact))
		model := suite.Script(ctx, prompt, script.Call("save_memory", script.Args{"content": fact}), script.Say("Saved.").Held())
		reply := inBackground(func() (gateway.Reply, error) { return agent.Chat(ctx, prompt) })
		Eventually(ctx, model.ToolResults).Should(HaveLen(1))

		// The turn is held open, since its own end would push the fact out of this small window.
		Eventually(ctx, store.Facts).WithArguments(owner.At("user")).WithTimeout(3*suite.Limits().Quiet).
			Should(ConsistOf(fact), "the facts after the save")
		Expect(model.Release(ctx)).To(Succeed())
		Expect(reply()).To(HaveText("Saved."))
	})

	It("has facts extracted with the store's own prompt", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt)
		must(store.Write(ctx, gateway.Turns(owner, prompt, "so", "so").With("infer", true)))
		Eventually(ctx, model.Extractions).Should(HaveLen(1))
		Expect(strings.Count(fmt.Sprint(must(model.Extractions(ctx))[0].Messages), "Keep only colours.")).
			To(Equal(1), "how often the model got the prompt")
	})
})
