package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A python-string MCPServer", oneSetup, Label("mcp", "python-string"), func() {
	var app *suite.App
	var server gateway.MCP

	BeforeAll(func(ctx SpecContext) {
		app = suite.Deploy(ctx, "mcp/python-string.yaml")
		server = app.MCP("tools")
	})

	It("is Ready, with its Service as its endpoint", ofOperator, Label("smoke"), func(ctx SpecContext) {
		ref := app.Get("tools")
		Expect(ref.State(ctx)).To(beServedAt(ref, "mcpserver"))
	})

	It("lists each function as a tool, with its docstring and type hints", ofPythonString, Label("smoke"), func(ctx SpecContext) {
		type properties = map[string]gateway.Property
		Expect(server.Tools(ctx)).To(ConsistOf(
			gateway.Tool{Name: "repeat", Description: "Repeat a text.", InputSchema: gateway.Schema{
				Properties: properties{"text": {Type: "string"}, "times": {Type: "integer", Default: 2.0}}, Required: []string{"text"},
			}},
			gateway.Tool{Name: "scale", Description: "Multiply each value.", InputSchema: gateway.Schema{
				Properties: properties{"values": {Type: "array"}, "factor": {Type: "number"}, "rounded": {Type: "boolean", Default: false}},
				Required:   []string{"values", "factor"},
			}},
			gateway.Tool{Name: "divide", Description: "Divide two numbers.", InputSchema: gateway.Schema{
				Properties: properties{"a": {Type: "integer"}, "b": {Type: "integer"}}, Required: []string{"a", "b"},
			}},
			gateway.Tool{Name: "greeting", Description: "Read the greeting from the environment.",
				InputSchema: gateway.Schema{Properties: properties{}}},
		))
	})

	DescribeTable("returns what a tool computes", ofPythonString,
		func(ctx SpecContext, tool string, arguments script.Args, want string) {
			Expect(server.Call(ctx, tool, arguments)).To(Equal(gateway.Result{Text: want}))
		},
		Entry("from its arguments", Label("smoke"), "repeat", script.Args{"text": "ab\n", "times": 3}, "ab\nab\nab\n"),
		Entry("from a default argument", "repeat", script.Args{"text": "ü"}, "üü"),
		Entry("when it is async", "divide", script.Args{"a": 7, "b": 2}, "3.5"),
		Entry("from container.env", "greeting", script.Args{}, "Góðan dag"),
	)

	DescribeTable("gives an MCP error, and serves on,", ofPythonString,
		func(ctx SpecContext, tool string, arguments script.Args, cause string) {
			Expect(server.Call(ctx, tool, arguments)).To(And(HaveField("IsError", true), HaveField("Text", ContainSubstring(cause))))
			Expect(server.Call(ctx, "divide", script.Args{"a": 1, "b": 4})).To(Equal(gateway.Result{Text: "0.25"}))
		},
		Entry("when a tool raises", "divide", script.Args{"a": 1, "b": 0}, "division by zero"),
		Entry("for an argument of the wrong type", "repeat", script.Args{"text": "a", "times": "often"}, "times"),
		Entry("for an unknown tool", "absent", script.Args{}, "absent"),
	)
})

var _ = Describe("An edit to a running MCPServer", ofOperator, Label("mcp", "python-string"), func() {
	It("replaces its tools", func(ctx SpecContext) {
		app := suite.Load("trio.yaml").Deploy(ctx, "tools")
		Expect(app.MCP("tools").Call(ctx, "version", nil)).To(Equal(gateway.Result{Text: "first"}))

		app.Update(ctx, "tools", `spec: {params: "def edition() -> str: return 'second'"}`)
		Expect(app.MCP("tools").ToolNames(ctx)).To(ConsistOf("edition"))
		Expect(app.MCP("tools").Call(ctx, "edition", nil)).To(Equal(gateway.Result{Text: "second"}))
	})
})
