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

// storeAPI has the specs that do not depend on where a store keeps its data. Its window is four turns and 100 tokens.
func storeAPI(app **suite.App, name string) {
	const window = 4
	var store gateway.Store
	var owner gateway.Owner
	reads := []TableEntry{Entry("a recall", "/v1/recall"), Entry("a list", "/v1/list")}

	BeforeEach(func() { store, owner = (*app).Store(name), someone() })
	read := func(scope gateway.Owner, query string) gateway.Params {
		return gateway.Params{"scope": scope, "query": query}
	}

	It("reports its health and both of its parts", func(ctx SpecContext) {
		Expect(store.Get(ctx, "/healthz")).To(AnswerWith(http.StatusOK, `{status: ok}`))
		Expect(store.Get(ctx, "/readyz")).To(AnswerWith(http.StatusOK, `{ready: true, stores: {short_term: true, longterm: true}}`))
	})

	It("keeps exactly tokenBudget tokens, and then goes down to half", func(ctx SpecContext) {
		Expect(store.Write(ctx, gateway.Turns(owner, words("a", 50), "b", words("c", 49), ""))).To(Answer(http.StatusOK))
		Expect(must(store.List(ctx, owner.At("session"))).Window).To(HaveLen(4))

		owner = someone()
		Expect(store.Write(ctx, gateway.Turns(owner, words("a", 50), "b", "c", words("d", 49)))).To(Answer(http.StatusAccepted))
		Expect(must(store.List(ctx, owner.At("session"))).Window).To(HaveExactElements("c", words("d", 49)))
	})

	It("keeps the newest turn, however long", func(ctx SpecContext) {
		must(store.Write(ctx, gateway.Turns(owner, "a", "b", words("c", 101))))
		Expect(must(store.List(ctx, owner.At("session"))).Window).To(HaveExactElements(words("c", 101)))
	})

	DescribeTable("cuts the window to a reader's own budget, in", func(ctx SpecContext, path string) {
		must(store.Write(ctx, gateway.Turns(owner, "a a a", "b b", "c")))
		for budget, turns := range map[int]string{
			6: "[<any>, <any>, <any>]", 5: "[[user, b b], [user, c]]", 3: "[<any>, <any>]", 2: "[[user, c]]", 0: "[[user, c]]",
		} {
			Expect(store.Post(ctx, path, read(owner.At("session"), "a").With("short_term_token_budget", budget))).
				To(HaveShape(`{short_term: {window: `+turns+`}}`), "budget %d", budget)
		}
	}, reads)

	DescribeTable("gives only the tiers that are asked for, and no window without a session, in", func(ctx SpecContext, path string) {
		remember(ctx, store, window, owner, "tea")
		for tier, shape := range map[string]string{
			"long_term": `{long_term: {facts: [{memory: tea}], block: "~.*tea.*"},
				medium_term: <absent>, short_term: <absent>, degraded: false}`,
			"medium_term": `{long_term: <absent>, medium_term: {summary: ""}, short_term: <absent>}`,
			"short_term":  `{long_term: <absent>, medium_term: <absent>, short_term: {window: [<any>, <any>, <any>, <any>]}}`,
		} {
			Expect(store.Post(ctx, path, read(owner.At("user"), "tea").With("include", []string{tier}))).To(AnswerWith(http.StatusOK, shape))
		}
		Expect(store.Post(ctx, path, read(gateway.Owner{Level: "user", Principal: owner.Principal}, "tea"))).
			To(AnswerWith(http.StatusOK, `{short_term: {window: []}}`))
		Expect(store.Post(ctx, path, read(someone().At("user"), "tea"))).To(HaveShape(`{long_term: {facts: [], block: ""}}`))
	}, reads)

	It("recalls the nearest facts first, defaultTopK of them unless it is asked for more", func(ctx SpecContext) {
		remember(ctx, store, window, owner, "green tea cup spoon", "green tea", "green tea cup")
		Expect(store.Post(ctx, "/v1/recall", read(owner.At("user"), "green tea"))).To(HaveShape(
			`{long_term: {facts: [{memory: green tea}, {memory: green tea cup}], block: "~.*green tea.+green tea cup.*"}}`))
		Expect(store.Post(ctx, "/v1/recall", read(owner.At("user"), "green tea").With("top_k", 3))).
			To(HaveShape(`{long_term: {facts: [<any>, <any>, <any>]}}`))
	})

	It("has its model extract facts, unless it is told not to", func(ctx SpecContext) {
		said := suite.Unique("said")
		model := suite.Script(ctx, said, script.Extract("Likes green."))
		turns := gateway.Turns(owner, said, "so", "so", "so", "so")
		delete(turns, "infer")

		must(store.Write(ctx, turns))
		Eventually(ctx, store.Facts).WithArguments(owner.At("user")).Should(ConsistOf("Likes green."))
		Expect(model.Extractions(ctx)).To(HaveExactElements(HaveField("Model", "scripted")))
	})

	It("takes one turn as a role and a content, before any others", pinned, func(ctx SpecContext) {
		must(store.Write(ctx, gateway.Turns(owner, "second").With("role", "assistant").With("content", "first")))
		Expect(store.Post(ctx, "/v1/list", read(owner.At("session"), ""))).
			To(HaveShape(`{short_term: {window: [[assistant, first], [user, second]]}}`))
		Expect(store.Write(ctx, gateway.Turns(owner).With("role", "user"))).To(Answer(http.StatusUnprocessableEntity))
		Expect(store.Write(ctx, gateway.Turns(owner, "third").With("content", "no role"))).To(Answer(http.StatusOK))
	})

	DescribeTable("refuses a scope that lacks its owner, in", func(ctx SpecContext, path string) {
		for _, scope := range []gateway.Owner{
			{Level: "session", Principal: "p", Agent: "a", Session: " "}, {Level: "agent", Principal: "p", Session: "s"},
			{Level: "user", Agent: "a", Session: "s"},
		} {
			Expect(store.Post(ctx, path, read(scope, "tea"))).To(AnswerWith(http.StatusBadRequest, `{error: "~.+"}`))
		}
	}, reads)

	DescribeTable("keeps the whole store from an agent, and nothing less, in", func(ctx SpecContext, path string) {
		asAgent := store.With("x-actor", "kaos://agent/any")
		Expect(asAgent.Post(ctx, path, read(gateway.Owner{Level: "store"}, "tea"))).To(AnswerWith(http.StatusForbidden, `{error: "~.+"}`))
		for _, level := range []string{"session", "user"} {
			Expect(asAgent.Post(ctx, path, read(owner.At(level), "tea"))).To(Answer(http.StatusOK))
		}
	}, reads, Entry("a forget", "/v1/forget"))

	It("says that a recall is degraded when embeddings fail, and still gives the window", func(ctx SpecContext) {
		must(store.Write(ctx, gateway.Turns(owner, "so")))
		Expect(store.Post(ctx, "/v1/recall", read(owner.At("user"), recorder.Unembeddable))).
			To(AnswerWith(http.StatusOK, `{degraded: true, short_term: {window: [[user, so]]}}`))
	})

	It("says that a failed write is degraded, or fails it if that is strict", func(ctx SpecContext) {
		owner.Session = " " // a window needs one
		for _, mode := range []any{nil, "soft"} {
			Expect(store.Write(ctx, gateway.Turns(owner, "so").With("failure_mode", mode))).
				To(AnswerWith(http.StatusOK, `{scheduled: false, degraded: true}`))
		}
		Expect(store.Write(ctx, gateway.Turns(owner, "so").With("failure_mode", "strict"))).
			To(AnswerWith(http.StatusInternalServerError, `{accepted: false, error: "~.+"}`))
	})

	It("says that a failed list or forget is degraded, or fails the forget if that is strict", func(ctx SpecContext) {
		request := read(gateway.Owner{Level: "user", Principal: "two words"}, "") // the engine refuses such an id
		Expect(store.Post(ctx, "/v1/list", request)).To(AnswerWith(http.StatusOK, `{degraded: true}`))
		for _, mode := range []any{nil, "soft"} {
			Expect(store.Post(ctx, "/v1/forget", request.With("failure_mode", mode))).To(AnswerWith(http.StatusOK, `{degraded: true}`))
		}
		Expect(store.Post(ctx, "/v1/forget", request.With("failure_mode", "strict"))).
			To(AnswerWith(http.StatusInternalServerError, `{forgotten: false}`))
	})

	It("does not report a failed forget as forgotten", func(ctx SpecContext) {
		refused := gateway.Owner{Level: "user", Principal: "two words"} // the engine refuses such an id
		Expect(store.Forget(ctx, refused)).To(HaveShape(`{degraded: true, forgotten: false}`))
	})

	DescribeTable("refuses to forget a scope that lacks its owner:", func(ctx SpecContext, level string) {
		Expect(store.Forget(ctx, gateway.Owner{Level: level})).To(HaveShape(`{forgotten: false, error: "~.+"}`))
	}, Entry("a session", "session"), Entry("an agent", "agent"), Entry("a user", "user"))

	DescribeTable("keeps a user's window when another user forgets", func(ctx SpecContext, level string) {
		must(store.Write(ctx, gateway.Turns(owner, "mine")))
		intruder := owner
		intruder.Principal = suite.Unique("user")

		must(store.Forget(ctx, intruder.At(level)))
		Expect(must(store.List(ctx, owner.At("session"))).Window).To(HaveExactElements("mine"))
	}, Entry("that agent", "agent"), Entry("that session", "session"))

	It("keeps a user's window from another who writes to the same session", func(ctx SpecContext) {
		intruder := owner
		intruder.Principal = suite.Unique("user")
		must(store.Write(ctx, gateway.Turns(owner, "private")))
		must(store.Write(ctx, gateway.Turns(intruder, "hello")))
		Expect(must(store.List(ctx, intruder.At("session"))).Window).To(HaveExactElements("hello"))
	})

	It("lists and forgets the whole store for an administrator", func(ctx SpecContext) {
		whole, fact := gateway.Owner{Level: "store"}, suite.Unique("fact")
		remember(ctx, store, window, owner, fact)
		Expect(store.Facts(ctx, whole)).To(ContainElement(fact))

		Expect(store.Forget(ctx, whole)).To(AnswerWith(http.StatusOK, `{forgotten: true, degraded: false}`))
		Expect(store.List(ctx, owner.At("user"))).To(BeZero())
	})
}
