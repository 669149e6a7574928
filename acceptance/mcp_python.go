package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("Top-level Python in an MCPServer", ofPythonString, oneSetup, Label("mcp", "python-string"), func() {
	var server gateway.MCP

	BeforeAll(func(ctx SpecContext) { server = suite.Deploy(ctx, "mcp/top-level.yaml").MCP("tools") })

	It("publishes no imported function as a tool", func(ctx SpecContext) {
		Expect(server.ToolNames(ctx)).To(ConsistOf("double", "quadruple", "root", "offset"))
	})

	DescribeTable("is visible inside a tool:",
		func(ctx SpecContext, tool, want string) {
			Expect(server.Call(ctx, tool, script.Args{"x": 9})).To(Equal(gateway.Result{Text: want}))
		},
		Entry("an import", "root", "3.0"),
		Entry("another function", "quadruple", "36"),
		Entry("a constant", "offset", "109"),
	)
})

var _ = DescribeTable("An MCPServer whose code cannot load is Failed, and names", ofOperator, unconfirmed, Label("mcp", "python-string"),
	func(ctx SpecContext, code, cause string) {
		tools := suite.Load("trio.yaml").Edit("tools", "spec: {params: %q}", code).Apply(ctx, "tools").Get("tools")

		By("waiting for the pod to crash")
		Eventually(ctx, tools.Trouble).WithTimeout(suite.Limits().Ready).Should(MatchError(cluster.ErrCrashed))
		Eventually(ctx, tools.State).Should(And(HaveField("Status.Phase", "Failed"), HaveField("Status.Message", ContainSubstring(cause))))
	},
	Entry("a syntax error", "def oops(:\n    return 1", "SyntaxError"),
	Entry("a missing module", "import no_such_module", "ModuleNotFoundError"),
)
