package acceptance

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("The tenant contract", oneSetup, Label("mcp", "contract"), earliest, func() {
	type access struct {
		Status int
		Tenant string
	}

	tenants := map[string]gateway.Model{}

	// Each spec has a proxy and a script of its own.
	BeforeAll(func(ctx SpecContext) {
		b := suite.Load("contract/tenants.yaml").Apply(ctx)
		tenants["tenant-a"] = suite.Common(ctx, "common-model").Model("common-model")
		tenants["tenant-b"] = b.Await(ctx).Model("tenant-b")
	})

	DescribeTable("holds for a ModelAPI whose Secret has",
		func(ctx SpecContext, name string, expected access) {
			model, prompt := tenants[name], suite.Unique("Who am I")
			backend := suite.Script(ctx, prompt, script.Say("You are served."))

			_, err := model.Chat(ctx, "scripted", prompt)
			observed := access{Status: gateway.StatusOf(err)}
			requests := must(backend.Requests(ctx))
			Expect(requests).NotTo(BeEmpty(), "the backend's requests, after the proxy's answer: %v", err)
			for _, request := range requests { // LiteLLM repeats a refused request
				observed.Tenant += request.Tenant
			}
			suite.Contract(observed, expected)
		},
		Entry("tenant A's key", "tenant-a", access{Status: http.StatusOK, Tenant: "A"}),
		Entry("tenant B's key", "tenant-b", access{Status: http.StatusForbidden}),
	)

	It("holds for agents of the same name in two namespaces", suite.Needs(capability.Namespaces), func(ctx SpecContext) {
		type answers struct{ A, B string }
		a := suite.Load("agent/neighbours.yaml").Park("model")
		b := a.InAnotherNamespace(ctx)
		a.Mock("north", script.Say("tenant A")).Apply(ctx, "model", "north")
		b.Mock("north", script.Say("tenant B")).Deploy(ctx, "model", "north")
		a.Await(ctx)
		Expect(b.Name("north")).To(Equal(a.Name("north")))

		suite.Contract(answers{
			A: must(a.Agent("north").Chat(ctx, "Whose are you?")).Text,
			B: must(b.Agent("north").Chat(ctx, "Whose are you?")).Text,
		}, answers{A: "tenant A", B: "tenant B"})
	})
})

var _ = Describe("The deadline contract", Label("mcp", "contract"), func() {
	type outcome struct{ Status, Value string }
	value := regexp.MustCompile(`value \d+`)

	// A tool call is the unit of time, so that the boundary is KAOS's own and no clock can blur it.
	DescribeTable("holds for a latency of", needsA2A,
		func(ctx SpecContext, latency int, expected outcome) {
			agent, goal := suite.CommonAgent(ctx), suite.Unique("Look it up")
			delay := script.Call("count", script.Args{"key": "none"}).Times(latency)
			suite.Script(ctx, goal, delay, script.Say("Still at "+goal), script.Say("value 42"))
			task := finished(ctx, agent, must(agent.SendMessage(ctx, gateway.Message(goal).Autonomously(gateway.Budgets{MaxToolCalls: 100}))))

			observed := outcome{Status: "ok", Value: value.FindString(task.Output)}
			if exhaustedBudget(task) != "" {
				observed.Status = "timeout"
			}
			suite.Contract(observed, expected)
		},
		Entry("99 of 100", 99, outcome{Status: "ok", Value: "value 42"}),
		Entry("100 of 100", 100, outcome{Status: "timeout"}),
	)

	It("holds for a tool that reports a timeout of its own", func(ctx SpecContext) {
		agent := common(ctx, "common-native")
		heard := resultsOf(ctx, agent, script.Call("lookup", script.Args{"latency": 150, "deadline": 100}))[0]

		observed := outcome{Status: "ok", Value: value.FindString(heard)}
		if strings.Contains(heard, "deadline 100 reached") {
			observed.Status = "timeout"
		}
		suite.Contract(observed, outcome{Status: "timeout"})
	})
})

var _ = Describe("The storage contract", Label("mcp", "contract"), func() {
	It("holds for the value 7 in a tenant's session", func(ctx SpecContext) {
		type reads struct{ OwnSession, OtherSession, OtherAgent []string }
		app := suite.Common(ctx, "common-agent", "common-native")
		const keeper, stranger = "common-agent", "common-native"
		tenantA, tenantB := suite.Unique("tenant-A"), suite.Unique("tenant-B")
		// ask returns the earlier user messages that the model is given with a new one.
		ask := func(agent, session, text string) []string {
			GinkgoHelper()
			model := suite.Script(ctx, text, script.Say("Noted."))
			Expect(app.Agent(agent).Chat(ctx, text, gateway.InSession(session))).To(HaveText("Noted."))
			said := must(model.Requests(ctx))[0].Said("user")
			return said[:len(said)-1]
		}
		write := suite.Unique("result") + " = 7"
		ask(keeper, tenantA, write)

		suite.Contract(reads{
			OtherSession: ask(keeper, tenantB, suite.Unique("read")),
			OtherAgent:   ask(stranger, tenantA, suite.Unique("read")),
			OwnSession:   ask(keeper, tenantA, suite.Unique("read")),
		}, reads{OwnSession: []string{write}, OtherSession: []string{}, OtherAgent: []string{}})
	})
})

var _ = Describe("The effects contract", Label("mcp", "contract"), needsA2A, func() {
	type ledger struct {
		Effects  string
		Receipts int
	}

	// The tool's count and the script are under a fresh key.
	DescribeTable("holds for",
		func(ctx SpecContext, deliveries int) {
			agent, key := suite.CommonAgent(ctx), suite.Unique("request-1")
			suite.Script(ctx, key, slices.Repeat([]script.Reply{record(key), script.Say("Applied.")}, deliveries)...)

			receipts := map[string]bool{}
			for range deliveries {
				task := must(agent.SendMessage(ctx, gateway.Message(key).WithMessageID(key)))
				Expect(task).To(BeInState("completed"))
				receipts[task.ID] = true
			}
			suite.Contract(ledger{Effects: must(callsOf(key)(ctx)), Receipts: len(receipts)}, ledger{Effects: "1", Receipts: 1})
		},
		Entry("one request", 1),
		Entry("the same request id sent twice", 2),
	)
})
