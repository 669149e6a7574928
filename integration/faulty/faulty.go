// Command faulty is a suite that fails on purpose. The integration tests look at how.
package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/cli"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

func main() { cli.Main() }

var _ = Describe("A faulty spec", Label("core"), func() {
	// The tool server that a spec deploys, with a Python function of its choice.
	serve := func(ctx SpecContext, function string) gateway.MCP {
		return suite.Load("separate.yaml").Edit("tools", "spec: {params: %q}", function).Deploy(ctx, "tools").MCP("tools")
	}

	It("leaks a secret everywhere", func(ctx SpecContext) {
		secret := os.Getenv("PLANTED_VALUE")
		app := suite.Load("agent/env.yaml").Edit("vault", "stringData: {code: %q}", secret).Mock("configured", script.Say(secret)).Deploy(ctx)
		Expect(app.Agent("configured").Chat(ctx, secret)).To(HaveField("Text", secret))
		serve(ctx, fmt.Sprintf("print(%q)", secret))
		Expect(app.Agent("configured").Get(ctx, "/absent?code="+secret)).To(HaveField("Status", http.StatusNotFound))
		card, _ := app.Agent("configured").Card(ctx)
		suite.Contract(card.Description, "nothing secret")
	})

	It("panics with the secret", func() {
		redact.Add(os.Getenv("PLANTED_VALUE"))
		panic(os.Getenv("PLANTED_VALUE"))
	})

	It("deploys a crashing server", func(ctx SpecContext) { serve(ctx, "raise SystemExit('no tools today')") })

	It("deploys an unmapped image", func(ctx SpecContext) {
		suite.Load("separate.yaml").Edit("tools", "spec: {container: {image: 'example.invalid/mine:1'}}").Deploy(ctx, "tools")
	})

	It("edits a server so that it keeps exiting", func(ctx SpecContext) {
		suite.Load("separate.yaml").Deploy(ctx, "tools").Update(ctx, "tools", "spec: {params: %q}", "raise SystemExit('no more tools')")
	})

	It("deploys a pod that the cluster refuses", func(ctx SpecContext) {
		suite.Load("separate.yaml").Edit("tools", "spec: {podSpec: {priorityClassName: absent, containers: [{name: mcp-server}]}}").Deploy(ctx, "tools")
	})

	It("gets a huge reply", func(ctx SpecContext) {
		Expect(serve(ctx, "def flood() -> str: return 'x' * 9_000_000").Call(ctx, "flood", nil)).To(HaveField("IsError", false))
	})

	It("reads a pod's environment", func(ctx SpecContext) {
		tools := serve(ctx, "def env() -> str: return str(dict(__import__('os').environ)) + open('/proc/self/environ').read()")
		Expect(tools.Call(ctx, "env", nil)).To(HaveField("Text", And(ContainSubstring("MCP_TOOLS_STRING"), Not(ContainSubstring("canary")))))
	})

	It("waits until it is stopped", func(ctx SpecContext) {
		app := suite.Load("separate.yaml").Deploy(ctx, "tools")
		Expect(os.WriteFile(filepath.Join(os.Getenv("E2E_WORKDIR"), "waiting"), nil, 0o600)).To(Succeed())
		Eventually(ctx, func(ctx context.Context) ([]string, error) {
			_, _ = app.Get("tools").State(ctx) // so that either side can refuse it
			return app.MCP("tools").ToolNames(ctx)
		}).WithTimeout(5 * time.Minute).Should(ContainElement("never"))
	})

	It("waits until its set-up ends", func(ctx SpecContext) {
		app := suite.Load("trio.yaml").Apply(ctx, "agent") // without its ModelAPI
		Expect(os.WriteFile(filepath.Join(os.Getenv("E2E_WORKDIR"), "waiting"), nil, 0o600)).To(Succeed())
		app.Await(ctx, "agent")
	})

	DescribeTable("has a goroutine that", func(body func()) {
		var running sync.WaitGroup
		running.Go(func() {
			defer GinkgoRecover()
			body()
		})
		running.Wait()
	}, Entry("fails", func() { Fail("on the side") }), Entry("blows up", func() { panic("on the side") }))

	It("overruns its limit", SpecTimeout(time.Second), func(ctx SpecContext) { <-ctx.Done() })

	DescribeTable("is listed and", func(value int) { Expect(value).To(Equal(1)) },
		Entry("passes", 1), Entry("fails as listed", 2), Entry("fails differently", 3))

	It("is listed and calls Ginkgo's own Fail", func() { Fail("2 to equal 1") })

	attempts := 0
	It("passes on its second attempt", FlakeAttempts(2), func() {
		attempts++
		Expect(attempts).To(Equal(2))
	})

	It("lacks a capability", suite.Needs(capability.RouteTimeouts), func() { Fail("it must not run") })
})
