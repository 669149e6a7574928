package acceptance

import (
	_ "embed"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

//go:embed programs/older_server.py
var olderServerProgram string

var _ = Describe("The tool of a server with an older MCP protocol", oneSetup, Label("mcp"), early, func() {
	var app *suite.App
	word := script.Args{"text": "stressed"}

	BeforeAll(func(ctx SpecContext) {
		app = suite.Load("mcp/older.yaml").RunPython("older", olderServerProgram).Deploy(ctx, "older")
		Expect(app.MCP("older").Call(ctx, "mirror", word)).To(Equal(gateway.Result{Text: "desserts"}))
	})

	It("serves an Agent", Label("tools"), func(ctx SpecContext) {
		Expect(resultsOf(ctx, app.Deploy(ctx, "agent").Agent("agent"), script.Call("mirror", word))).To(HaveExactElements("desserts"))
	})

	It("serves code mode", ofCodeMode, Label("code-mode"), needsRuntimes, func(ctx SpecContext) {
		code := script.Args{"code": "return await call_tool('up_mirror', {'text': 'stressed'})"}
		Expect(app.Deploy(ctx, "coder").MCP("coder").Call(ctx, "execute", code)).
			To(And(HaveField("Text", ContainSubstring("desserts")), HaveField("IsError", false)))
	})
})
