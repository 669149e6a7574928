package acceptance

import (
	"encoding/json"
	"net/http"
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An Agent with assorted tools", oneSetup, Label("mcp", "tools"), early, func() {
	const orderSchema = `{required: [items], properties: {
		items: {type: array, items: {type: string}}, size: {enum: [small, large], default: small},
		note: {anyOf: [{type: string}, {type: "null"}]}}}`
	var app *suite.App
	var agent gateway.Agent

	BeforeAll(func(ctx SpecContext) {
		app = suite.Common(ctx, "common-native")
		agent = app.Agent("common-native")
	})

	It("offers the model a list's items, an enum and an optional argument", func(ctx SpecContext) {
		prompt := suite.Unique("Order")
		model := suite.Script(ctx, prompt, script.Say("Seen."))
		must(agent.Chat(ctx, prompt))

		var offered []json.RawMessage
		Expect(json.Unmarshal(must(model.Requests(ctx))[0].Offered, &offered)).To(Succeed())
		Expect(offered).To(ContainElement(HaveShape(`{function: {name: order, parameters: ` + orderSchema + `}}`)))
	})

	It("passes typed arguments on, and tells the model of one that is not allowed", func(ctx SpecContext) {
		Expect(resultsOf(ctx, agent,
			script.Call("order", script.Args{"items": []string{"tea", "bun"}, "size": "large", "note": nil}),
			script.Call("order", script.Args{"items": []string{}}),
			script.Call("order", script.Args{"items": []string{"tea"}, "size": "huge"}),
		)).To(HaveExactElements("(['tea', 'bun'], 'large', None)", "([], 'small', None)", naming("small", "large")))
	})

	It("gives the model a tool's image, and goes on in that session", func(ctx SpecContext) {
		prompt := suite.Unique("Look")
		model := suite.Script(ctx, prompt, script.Call("snapshot", nil), script.Say("A pixel."), script.Say("Still here."))
		var direct struct{ Content []struct{ Data string } }
		result := must(app.MCP("common-assorted").CallForAll(ctx, "snapshot", script.Args{}))
		Expect(json.Unmarshal(must(json.Marshal(result)), &direct)).To(Succeed())

		Expect(agent.Chat(ctx, prompt, gateway.InSession(prompt))).To(HaveText("A pixel."))
		Expect(must(model.Requests(ctx))[1].Messages).
			To(ContainElement(HaveField("Images", HaveExactElements("data:image/png;base64,"+direct.Content[0].Data))))
		Expect(agent.Chat(ctx, prompt, gateway.InSession(prompt))).To(HaveText("Still here."))
		Expect(gateway.Contents(must(agent.Events(ctx, prompt)), "agent_response")).To(HaveExactElements("A pixel.", "Still here."))
	})

	DescribeTable("gives the model a result of a million characters, from a tool",
		func(ctx SpecContext, reports bool) {
			const size = 1_100_000
			result := resultsOf(ctx, agent, script.Call("dump", script.Args{"size": size, "progress": reports}))[0]
			Expect(result[max(0, len(result)-200):]).To(HaveSuffix("xEND"))
			Expect(len(result)).To(Equal(size)) //nolint:ginkgolinter // HaveLen would print it all
		},
		Entry("that answers at once", false), Entry("that reports progress", true),
	)

	DescribeTable("stores a text result that is",
		func(ctx SpecContext, text string, stored any) {
			prompt := suite.Unique("Echo")
			suite.Script(ctx, prompt, script.Call("echo", script.Args{"text": text}), script.Say("Done."))
			Expect(agent.Events(ctx, must(agent.Chat(ctx, prompt)).ID)).To(ContainElement(gateway.ToolResult("echo", stored)))
		},
		Entry("JSON as its value", `{"a": [1]}`, script.Args{"a": []int{1}}), Entry("no JSON as it is", `{"a":`, `{"a":`),
	)

	It("lists them at /tools, by name and with their schemas", suite.Needs(capability.ToolsRoute), func(ctx SpecContext) {
		Expect(agent.Get(ctx, "/tools")).To(AnswerWith(http.StatusOK, `{agent: %s, tools: [
			{name: caller}, {name: dump, description: A long text.}, {name: echo}, {name: lookup},
			{name: order, parameters_json_schema: `+orderSchema+`}, {name: snapshot, description: ""}]}`, agent.Name))
	})

	It("lets nobody call one through /tools", suite.Needs(capability.ToolsRoute), func(ctx SpecContext) {
		for _, path := range []string{"/tools", "/tools/echo"} {
			Expect(agent.Post(ctx, path, script.Args{})).To(Answer(http.StatusNotFound, http.StatusMethodNotAllowed))
		}
	})

	It("has a skill with an empty description for a tool that has none", func(ctx SpecContext) {
		Expect(agent.Card(ctx)).To(HaveField("Skills", ContainElement(gateway.Skill{Name: "snapshot"})))
	})

	It("tells a tool who calls", Label("identity"), needsIdentity, func(ctx SpecContext) {
		Expect(gateway.MCP{Route: app.Route("common-assorted").With("x-principal", "ada")}.Call(ctx, "caller", script.Args{})).
			To(Equal(gateway.Result{Text: "ada"}))
		Expect(resultsOf(ctx, agent.As("x-principal", "ada"), script.Call("caller", nil))).To(HaveExactElements("ada"))
	})
})

var _ = Describe("An Agent with one MCPServer up and one down", oneSetup, Label("mcp", "tools"), func() {
	var agent gateway.Agent

	BeforeAll(func(ctx SpecContext) {
		agent = load("agent/variants.yaml").Park("down").Deploy(ctx, "down", "half-served").Agent("half-served")
	})

	It("lists the tools of the one that is up as skills", func(ctx SpecContext) {
		Expect(agent.Skills(ctx)).To(ConsistOf(must(suite.CommonTools(ctx).ToolNames(ctx))))
	})

	It("answers 503 at /tools", pinned, suite.Needs(capability.ToolsRoute), func(ctx SpecContext) {
		Expect(agent.Get(retry.Never(ctx), "/tools")).
			To(AnswerWith(http.StatusServiceUnavailable, `{detail: "~Could not list agent tools: .+"}`))
	})

	It("still uses the one that is up", func(ctx SpecContext) {
		add := script.Call("add", script.Args{"a": 19, "b": 23})
		Expect(resultsOf(ctx, suite.CommonAgent(ctx), add)).To(HaveExactElements("42"))
		Expect(attempt(ctx, agent, add)).To(HaveExactElements("42"), "what the model was told with a server down")
	})
})

var _ = Describe("An Agent whose servers and peers are set by hand", Label("mcp", "tools"), func() {
	It("uses those that have a URL, whatever the spaces, brackets and slashes", pinned, func(ctx SpecContext) {
		Expect(variant(ctx, "by-hand").Skills(ctx)).To(ConsistOf(append(must(suite.CommonTools(ctx).ToolNames(ctx)), "delegate_to_my-peer")))
	})
})

var _ = Describe("An MCPServer's address with a trailing slash", ofPythonString, Label("mcp", "python-string"), func() {
	It("answers, or redirects within its route", func(ctx SpecContext) {
		tools := suite.CommonTools(ctx).With("Accept", "application/json, text/event-stream")
		hello := rpc(1, "initialize", script.Args{"protocolVersion": "2025-06-18", "capabilities": script.Args{},
			"clientInfo": script.Args{"name": "spec", "version": "1"}})

		plain := must(tools.Post(ctx, "/mcp", hello))
		Expect(plain).To(Answer(http.StatusOK))
		if slashed := must(tools.Post(ctx, "/mcp/", hello)); slashed.Status != http.StatusOK {
			Expect(must(url.Parse(slashed.Location)).Path).To(Equal(must(url.Parse(plain.URL)).Path))
		}
	})
})
