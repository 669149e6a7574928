package acceptance

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A MemoryStore on its own volume", oneSetup, ofAStore, earliest, func() {
	var app *suite.App

	BeforeAll(func(ctx SpecContext) { app = suite.Load("memory/stores.yaml").Deploy(ctx, "local") })
	anyStorage(&app, "local")
	storeAPI(&app, "local")
	storeUnderLoad(&app, "local")
})

var _ = Describe("A MemoryStore on PostgreSQL", oneSetup, ofAStore, Label("postgres"), earliest, func() {
	var app *suite.App

	BeforeAll(func(ctx SpecContext) {
		app = suite.Load("memory/stores.yaml")
		app.Edit("dsn", `stringData: {password: %[1]s, dsn: "postgresql://postgres:%[1]s@mcpserver-%[2]s:8000/postgres"}`,
			suite.Unique("password"), app.Name("database"))
		app.Apply(ctx, "dsn", "database").Deploy(ctx, "embedder")
		database := app.Get("database")
		suite.WhileStarting(ctx, database, database.State).Should(BeReady()) // it speaks no HTTP, so Await cannot ask it
		app.Deploy(ctx, "external")
	})
	anyStorage(&app, "external")

	It("is not ready once its database has gone", func(ctx SpecContext) {
		Expect(app.Store("external").Get(ctx, "/readyz")).To(AnswerWith(http.StatusOK, `{ready: true}`))
		app.Delete(ctx, "database")
		// Only the first to ask gets the store's own 503 at once. If that was the node's probe, the gateway's follows.
		Eventually(retry.Never(ctx), app.Store("external").Get).WithArguments("/readyz").WithTimeout(suite.Limits().Ready).
			Should(Answer(http.StatusServiceUnavailable))
	})
})

// anyStorage has the specs that must hold wherever a store keeps its data. Its window is four turns and 100 tokens.
func anyStorage(app **suite.App, name string) {
	const window = 4
	var store gateway.Store
	var owner gateway.Owner

	BeforeEach(func() { store, owner = (*app).Store(name), someone() })
	expectFacts := func(ctx SpecContext, scope gateway.Owner, facts ...string) {
		GinkgoHelper()
		Expect(store.Facts(ctx, scope)).To(ConsistOf(facts), "the facts of %+v", scope)
	}

	It("keeps exactly hardEventCap turns, and makes a fact of the one that leaves", func(ctx SpecContext) {
		Expect(store.Write(ctx, gateway.Turns(owner, "one", "two", "three", "four"))).
			To(AnswerWith(http.StatusOK, `{accepted: true, scheduled: false, degraded: false}`))
		Expect(store.Write(ctx, gateway.Turns(owner, "five"))).
			To(AnswerWith(http.StatusAccepted, `{accepted: true, scheduled: true, degraded: false}`))
		Eventually(ctx, store.List).WithArguments(owner.At("session")).
			Should(Equal(gateway.Memories{Facts: []string{"one"}, Window: []string{"two", "three", "four", "five"}}))
	})

	It("shows each scope only its own facts", func(ctx SpecContext) {
		other := someone()
		remember(ctx, store, window, owner, "own")
		remember(ctx, store, window, gateway.Owner{Principal: owner.Principal, Agent: other.Agent, Session: other.Session}, "same user")
		remember(ctx, store, window, gateway.Owner{Principal: other.Principal, Agent: owner.Agent, Session: suite.Unique("session")},
			"same agent")

		expectFacts(ctx, owner.At("session"), "own")
		expectFacts(ctx, owner.At("agent"), "own")
		expectFacts(ctx, owner.At("user"), "own", "same user")
		expectFacts(ctx, gateway.Owner{Level: "agent", Agent: owner.Agent}, "own", "same agent")
		Expect(store.List(ctx, gateway.Owner{Level: "session", Session: owner.Session, Principal: other.Principal})).To(BeZero())
	})

	DescribeTable("forgets the facts and the window of one",
		func(ctx SpecContext, level string) {
			other := someone()
			remember(ctx, store, window, owner, "first", "second")
			remember(ctx, store, window, other, "kept")

			Expect(store.Forget(ctx, owner.At(level))).To(AnswerWith(http.StatusOK, `{forgotten: true, degraded: false}`))
			Expect(store.List(ctx, owner.At("user"))).To(BeZero())
			Expect(store.List(ctx, gateway.Owner{Level: "session", Session: owner.Session})).To(BeZero())
			Expect(store.List(ctx, other.At("user"))).To(And(HaveField("Facts", ConsistOf("kept")), HaveField("Window", HaveLen(window))))
		},
		Entry("session", "session"), Entry("agent", "agent"), Entry("user", "user"),
	)

	It("forgets all of a user's facts, however many", func(ctx SpecContext) {
		var facts []string
		for i := range 101 {
			facts = append(facts, fmt.Sprint("fact", i))
		}
		remember(ctx, store, window, owner, facts...)
		Expect(store.Forget(ctx, owner.At("user"))).To(Answer(http.StatusOK))
		Expect(store.Facts(ctx, owner.At("user"))).To(BeEmpty())
	})

	It("forgets a session's fact that has no principal", func(ctx SpecContext) {
		owner.Principal = ""
		remember(ctx, store, window, owner, "ownerless")
		Expect(store.Forget(ctx, owner.At("session"))).To(Answer(http.StatusOK))
		Expect(store.Facts(ctx, owner.At("agent"))).To(BeEmpty())
	})

	It("recalls facts and turns after its pod is lost", func(ctx SpecContext) {
		remember(ctx, store, window, owner, "green tea")
		before := must((*app).Get(name).Pods(ctx))[0].UID

		Expect((*app).Get(name).KillPods(ctx)).To(Succeed())
		Eventually(ctx, (*app).Get(name).Pods).WithTimeout(suite.Limits().Ready).Should(HaveExactElements(HaveField("UID", Not(Equal(before)))))
		(*app).AwaitReplacement(ctx, name)
		Expect(store.Post(ctx, "/v1/recall", gateway.Params{"scope": owner.At("user"), "query": "green tea"})).
			To(AnswerWith(http.StatusOK, `{degraded: false,
			long_term: {facts: [{memory: green tea}], block: "~.*green tea.*"}, medium_term: {summary: ""},
			short_term: {window: [[user, so], [user, so], [user, so], [user, so]]}}`))
	})
}
