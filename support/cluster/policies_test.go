package cluster

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func TestWhomAWorkloadsSecondPolicyLetsThrough(t *testing.T) {
	const (
		agentPods = "podSelector: {matchLabels: {app: agent, agent: a}}"
		proxyPods = "podSelector: {matchLabels: {app: mcpserver, mcpserver: proxy}}"
		runsPods  = "[{podSelector: {}}, {namespaceSelector: {matchLabels: {kaos-acceptance/run: run}}}]"
	)
	agent, proxy := Ref{Kind: Agent, Name: "a"}, Ref{Kind: MCPServer, Name: "proxy"}
	in, both := OperatorPolicies{Ingress: true}, OperatorPolicies{Ingress: true, Egress: true}
	for name, c := range map[string]struct {
		workload    Ref
		closed      OperatorPolicies
		proxy, want string
	}{
		"a spec's, closed inwards": {agent, in, "", agentPods + ", policyTypes: [Ingress], ingress: [{from: " + runsPods + "}]"},
		"a spec's, closed both ways": {
			agent, both, "", agentPods + ", policyTypes: [Ingress, Egress], ingress: [{from: " + runsPods + "}], egress: [{to: " + runsPods + "}]",
		},
		"a user's": {agent, in, "proxy", agentPods + ", policyTypes: [Ingress], ingress: [{from: [{" + proxyPods + "}]}]"},
		"a scenario's proxy, which must not leave its namespace": {proxy, both, "proxy", proxyPods + `, policyTypes: [Ingress, Egress],
			ingress: [{from: [{podSelector: {}}]}], egress: [{to: [{podSelector: {}}]}]`},
	} {
		spec := c.closed.opening(c.workload, ownPods(c.workload, "run", c.proxy))
		NewWithT(t).Expect(yaml.Marshal(spec)).To(MatchYAML("{"+strings.ReplaceAll(c.want, "\t", " ")+"}"), name)
	}
}
