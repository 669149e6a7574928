package integration

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
)

// The specs may not depend on these, and pass on users' clusters only if the stand-in has them all the same.
func TestTheStandInMakesAnAgentsPodAsKAOSDoes(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.write("app.yaml", `{apiVersion: kaos.tools/v1alpha1, kind: ModelAPI, metadata: {name: m}, spec: {mode: Proxy, proxyConfig: {models: [any]},
  podSpec: {schedulerName: none, containers: []}}}
---
{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: a}, spec: {modelAPI: m, model: any, waitForDependencies: false,
  podSpec: {schedulerName: none, containers: [{name: agent}]},
  container: {env: [{name: MINE, value: "$(AGENT_NAME)"}, {name: AGENT_AUTH_TOKEN_FILE, value: ""}]}}}`)
	const k = "kubectl -n later "
	u.shell("kubectl create namespace later; " + k + "apply -f app.yaml; " + k + "wait --for=create deployment/agent-a serviceaccount/kaos-agent-a")
	defer u.shell("kubectl delete namespace later --wait=false")
	u.shell(k + `wait deployment/agent-a --for='jsonpath={.spec.template.spec.containers[0].env[?(@.name=="MODEL_API_URL")].value}'`)

	u.Expect(json.RawMessage(u.shell(k + "get deployment agent-a -o jsonpath={.spec.template.spec}"))).To(HaveShape(`{
		serviceAccountName: kaos-agent-a, automountServiceAccountToken: false,
		volumes: [{projected: {sources: [{serviceAccountToken: {audience: kaos-gateway, path: token}}]}}],
		containers: [{livenessProbe: {initialDelaySeconds: 5}, env: [
			{name: MINE}, {name: AGENT_NAME}, {name: MODEL_API_URL}, {name: MODEL_NAME}, {name: LOG_LEVEL}, {name: AGENT_AUTH_IDENTITY},
			{name: AGENT_AUTH_TOKEN_FILE, value: /var/run/secrets/kaos-agent/token}]}]}`))

	for patch, refusal := range map[string]string{
		`{"config": {"memory": {"contextLimit": 4}}}`: `unknown field "spec.config.memory.contextLimit"`,
		`{"podSpec": {"containers": null}}`:           "spec.podSpec.containers: Required value",
	} {
		u.Expect(u.shell(k + `patch agent a --dry-run=server --type=merge -p '{"spec": ` + patch + `}' 2>&1 || true`)).To(ContainSubstring(refusal))
	}

	// KAOS's operator exits unless its own account can read these.
	u.shell("for path in /.well-known/openid-configuration /openid/v1/jwks; do kubectl get --raw $path --as system:serviceaccount:later:default; done")
}
