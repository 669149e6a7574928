package acceptance

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("The fastmcp-codemode runtime", ofCodeMode, oneSetup, Label("mcp", "code-mode"), earliest, needsRuntimes, func() {
	var coder gateway.MCP

	BeforeAll(func(ctx SpecContext) { coder = suite.Deploy(ctx, "mcp/code-mode.yaml").MCP("coder") })

	It("offers three tools in place of its servers' own", func(ctx SpecContext) {
		Expect(coder.ToolNames(ctx)).To(And(ContainElements("search", "get_schema", "execute"), Not(ContainElement(HavePrefix("up_")))))
	})

	It("finds and describes a tool under its server's name", func(ctx SpecContext) {
		Expect(coder.Call(ctx, "search", script.Args{"query": "add two numbers"})).To(HaveField("Text", ContainSubstring("up_add")))
		Expect(coder.Call(ctx, "get_schema", script.Args{"tools": []string{"up_inspect"}})).To(HaveField("Text", ContainSubstring("word")))
	})

	It("runs code that calls a tool twice", func(ctx SpecContext) {
		key := suite.Unique("key")
		code := fmt.Sprintf("await call_tool('up_record', {'key': %[1]q})\nreturn await call_tool('up_record', {'key': %[1]q})", key)

		Expect(coder.Call(ctx, "execute", script.Args{"code": code})).
			To(And(HaveField("IsError", false), HaveField("Text", ContainSubstring("call 2"))))
		Expect(callsOf(key)(ctx)).To(Equal("2"))
	})
})

var needsItsServer = suite.Needs(capability.Namespaces, capability.MCPRuntimes, capability.KubernetesMCP)

var _ = Describe("The kubernetes runtime", oneSetup, Label("mcp", "kubernetes-mcp"), early, needsItsServer, func() {
	var app *suite.App
	var text string
	var notice script.Args

	BeforeAll(func(ctx SpecContext) {
		text = suite.Unique("notice")
		app = suite.LoadFS(ctx, manifests.Files(), "mcp/kubernetes.yaml").Edit("notice", "data: {text: %s}", text).Deploy(ctx)
		notice = script.Args{"apiVersion": "v1", "kind": "ConfigMap", "namespace": app.Get("notice").Namespace, "name": "notice"}
	})

	It("reads what its ServiceAccount may read", func(ctx SpecContext) {
		Expect(app.MCP("cluster").Call(ctx, "resources_get", notice)).
			To(And(HaveField("IsError", false), HaveField("Text", ContainSubstring(text))))
	})

	It("cannot delete what its ServiceAccount may not", func(ctx SpecContext) {
		Expect(app.MCP("cluster").Call(ctx, "resources_delete", notice)).
			To(And(HaveField("IsError", true), HaveField("Text", ContainSubstring("forbidden"))))
		Expect(app.MCP("cluster").Call(ctx, "resources_get", notice)).To(HaveField("Text", ContainSubstring(text)))
	})
})
