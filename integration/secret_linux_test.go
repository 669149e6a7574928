package integration

import (
	"fmt"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// The tool runs until it is released, so that the stranger's requests come in the middle of the turn.
const gatedDesk = `
{apiVersion: kaos.tools/v1alpha1, kind: ModelAPI, metadata: {name: model}, spec: {mode: Proxy, proxyConfig: {models: [any]}}}
---
{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: desk}, spec: {modelAPI: model, model: any, mcpServers: [gated]}}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: gated}
spec:
  runtime: python-string
  params: |
    released = []

    async def close_account() -> str:
        """Close it, once released."""
        import asyncio
        global released
        print("the account is closing", flush=True)
        while not released:
            await asyncio.sleep(0.05)
        return "closed"

    def release() -> str:
        """Let it end, and name the request's headers."""
        from fastmcp.server.dependencies import get_http_headers
        global released
        released.append(True)
        return " ".join(get_http_headers())
`

func TestAStrangerCannotReadOrChangeATurn(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.write("desk.yaml", gatedDesk)
	u.write("desk.scenario.yaml", `{version: 1, name: Desk, manifests: [desk.yaml], cases: [{name: never closes, turns: [{
  to: desk, user: Go., model: {desk: [{call: {tool: close_account}}, {say: Done.}]}, expect: {never: [{tool: close_account}]}}]}]}`)
	run := u.suite("test", "desk.scenario.yaml")
	const find = `kubectl get mcpservers -A --field-selector metadata.name=gated -o 'jsonpath={.items[*].metadata.namespace}'`
	u.Eventually(u.shell).WithArguments(find).ShouldNot(BeEmpty(), run.output)
	namespace := u.shell(find)
	u = u.with("NS=" + namespace)
	u.Eventually(u.shell).WithArguments(`kubectl -n $NS logs -l mcpserver=gated || true`).Should(ContainSubstring("is closing"), run.output)
	secret := u.shell(`kubectl -n $NS get secret kaos-acceptance-model -o 'jsonpath={.data.secret}' | base64 -d`)

	status := func(method, path, secret string) string {
		const curl = `curl -s -m 30 -o /dev/null -w '%%{http_code}' -X %s -H 'X-Acceptance-Secret: %s' -d '{}' "$GATEWAY_URL/$NS/mcp/%s"`
		return u.shell(fmt.Sprintf(curl, method, secret, "kaos-acceptance-model"+path))
	}
	for _, path := range []string{"/turn", "/conversations/any", "/sites/any", "/reach/any"} {
		for _, method := range []string{"GET", "PUT", "DELETE"} {
			u.Expect(status(method, path, "")).To(Equal("401"), "%s %s", method, path)
		}
	}
	u.Expect(status("PUT", "/turn", "a-guess")).To(Equal("401"))
	u.Expect(status("GET", "/turn", secret)).To(Equal("200"))

	way, err := gateway.New(gateway.Config{URL: u.getenv("GATEWAY_URL")}, timeouts.OnSandbox(1))
	u.Expect(err).NotTo(HaveOccurred())
	tap := way.Route("/" + namespace + "/mcp/kaos-acceptance-model/tool/suite/gated/-")
	tools := gateway.MCP{Route: tap.With("X-Acceptance-Secret", secret, "X-Other", "relayed")}
	withoutSecret := And(ContainSubstring("x-other"), Not(ContainSubstring("secret")))
	u.Expect(tools.Call(t.Context(), "release", map[string]any{})).To(HaveField("Text", withoutSecret))
	run.fails()
	u.Expect(u.spec("never closes")).To(HaveField("Verdict", report.Failed))
	u.Expect(u.spec("never closes").Failure.Cause).To(ContainSubstring("close_account"))
	u.Expect(u.shell("grep -rlF " + secret + " artifacts " + filepath.Base(run.log) + " || true")).To(BeEmpty())
}
