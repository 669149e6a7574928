package operator

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

// Every agent's variables end with these.
var lastAgentVariables = []string{"LOG_LEVEL=INFO", "AGENT_AUTH_IDENTITY=kaos://agent/ns/demo", "AGENT_AUTH_TOKEN_FILE=/var/run/secrets/kaos-agent/token"}

// agentEnv is a plain agent's variables, with more in the middle.
func agentEnv(more ...string) []string {
	return slices.Concat([]string{"AGENT_NAME=demo", "MODEL_API_URL=http://llm", "MODEL_NAME=gpt"}, more, lastAgentVariables)
}

func TestAnAgentsVariables(t *testing.T) {
	tests := map[string]struct {
		spec string
		want []string
	}{
		"nothing more": {"", agentEnv()},
		"config": {
			"config: {description: d, instructions: i, systemPrompt: s, reasoningLoopMaxSteps: 7, toolCallMode: string}",
			slices.Concat([]string{
				"AGENT_NAME=demo", "AGENT_DESCRIPTION=d", "AGENT_INSTRUCTIONS=i", "AGENT_SYSTEM_PROMPT=s",
				"MODEL_API_URL=http://llm", "MODEL_NAME=gpt", "AGENTIC_LOOP_MAX_STEPS=7", "TOOL_CALL_MODE=string",
			}, lastAgentVariables),
		},
		"a goal": {
			"config: {autonomous: {goal: watch, intervalSeconds: 2, maxIterRuntimeSeconds: 3}}",
			agentEnv("AUTONOMOUS_GOAL=watch", "AUTONOMOUS_INTERVAL_SECONDS=2", "AUTONOMOUS_MAX_ITER_RUNTIME_SECONDS=3"),
		},
		"budgets, of which 0 is one": {
			"config: {taskConfig: {maxIterations: 0, maxRuntimeSeconds: 5, maxToolCalls: 6}}",
			agentEnv("TASK_MAX_ITERATIONS=0", "TASK_MAX_RUNTIME_SECONDS=5", "TASK_MAX_TOOL_CALLS=6"),
		},
		"MCP servers, sorted and once each, with their names as they are": {
			"mcpServers: [web-search, calc, web-search]",
			agentEnv("MCP_SERVERS=calc,web-search", "MCP_SERVER_calc_URL=http://calc", "MCP_SERVER_web-search_URL=http://web-search"),
		},
		"an MCP server that is not awaited": {
			"mcpServers: [late], waitForDependencies: false",
			agentEnv("MCP_SERVERS=late", "MCP_SERVER_late_URL=http://late"),
		},
		"peers, ready or not": {
			"agentNetwork: {access: [late, first-worker]}",
			agentEnv("PEER_AGENTS=first-worker,late", "PEER_AGENT_FIRST_WORKER_CARD_URL=http://first-worker", "PEER_AGENT_LATE_CARD_URL=http://late"),
		},
		"peers without an endpoint": {"agentNetwork: {access: [missing, unexposed]}", agentEnv()},
		"telemetry": {
			"config: {telemetry: {enabled: true, endpoint: otel}}",
			agentEnv("OTEL_SDK_DISABLED=false", "OTEL_SERVICE_NAME=demo", "OTEL_EXPORTER_OTLP_ENDPOINT=otel",
				"OTEL_RESOURCE_ATTRIBUTES=service.namespace=ns,kaos.resource.name=demo", "OTEL_PYTHON_FASTAPI_EXCLUDED_URLS=/health,/ready"),
		},
		"telemetry that is off":         {"config: {telemetry: {endpoint: otel}}", agentEnv()},
		"a new variable comes first":    {"container: {env: [{name: OWN, value: x}]}", append([]string{"OWN=x"}, agentEnv()...)},
		"an empty value blanks nothing": {"container: {env: [{name: MODEL_NAME}]}", agentEnv()},
		"a known variable is replaced where it is": {
			"container: {env: [{name: MODEL_NAME, value: other}]}",
			slices.Concat([]string{"AGENT_NAME=demo", "MODEL_API_URL=http://llm", "MODEL_NAME=other"}, lastAgentVariables),
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			c := deploy(t, "Agent", plainAgent+", "+test.spec)
			c.Expect(c.env()).To(Equal(test.want))
		})
	}
}

func TestAnAgentsMemory(t *testing.T) {
	const identity = "AGENT_IDENTITY=kaos://agent/ns/demo"
	tests := map[string]struct {
		memory    string
		env       []string
		condition string
		linked    map[string]string
	}{
		"its own": {
			memory:    "enabled: false",
			env:       agentEnv("MEMORY_ENABLED=false", "MEMORY_TYPE=local", "MEMORY_MAX_READ_SCOPE=session", identity),
			condition: "MemoryDegraded=False MemoryHealthy: Memory is healthy",
			linked:    map[string]string{"modelapi": "llm"},
		},
		"a store, whose scope is the default": {
			memory:    "memoryStore: store",
			env:       agentEnv("MEMORY_TYPE=remote", "MEMORY_STORE_ENDPOINT=http://store", "MEMORY_MAX_READ_SCOPE=agent", identity),
			condition: "MemoryDegraded=False MemoryHealthy: MemoryStore store is ready",
			linked:    map[string]string{"modelapi": "llm", "memorystore": "store"},
		},
		"a store, with every setting": {
			memory: "memoryStore: store, maxReadScope: session, tools: all, failureMode: strict, clientParams: {tokenBudget: 9, rollingSummary: true}",
			env: agentEnv("MEMORY_TYPE=remote", "MEMORY_STORE_ENDPOINT=http://store", "MEMORY_MAX_READ_SCOPE=session", "MEMORY_TOOLS=all",
				"MEMORY_FAILURE_MODE=strict", "MEMORY_SHORT_TERM_TOKEN_BUDGET=9", "MEMORY_ROLLING_SUMMARY=true", identity),
			condition: "MemoryDegraded=False MemoryHealthy: MemoryStore store is ready",
			linked:    map[string]string{"modelapi": "llm", "memorystore": "store"},
		},
		"a store that is not ready": {
			memory:    "memoryStore: late",
			env:       agentEnv("MEMORY_TYPE=remote", "MEMORY_MAX_READ_SCOPE=agent", identity),
			condition: "MemoryDegraded=True MemoryStoreNotReady: MemoryStore late is not ready",
			linked:    map[string]string{"modelapi": "llm", "memorystore": "late"},
		},
		"a store that is missing": {
			memory:    "memoryStore: missing",
			env:       agentEnv("MEMORY_TYPE=remote", "MEMORY_MAX_READ_SCOPE=session", identity),
			condition: "MemoryDegraded=True MemoryStoreNotReady: MemoryStore missing not found",
			linked:    map[string]string{"modelapi": "llm", "memorystore": "missing"},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			spec := plainAgent + ", config: {memory: {" + test.memory + "}}"
			running := deploy(t, "Agent", plainAgent)
			running.edit(spec)
			notWaiting := deploy(t, "Agent", spec+", waitForDependencies: false")
			for _, c := range []*cluster{running, notWaiting} {
				c.Expect(c.env()).To(Equal(test.env))
				c.Expect(c.conditions()).To(ConsistOf(test.condition))
				c.Expect(c.status().LinkedResources).To(Equal(test.linked))
			}
		})
	}
}

func TestAnAgentThatReadsBeyondItsStoresScopeFailsUntilItIsEdited(t *testing.T) {
	const message = `config.memory.maxReadScope "user" exceeds MemoryStore "store" maxReadScope "agent"`
	c := deploy(t, "Agent", plainAgent+", config: {memory: {memoryStore: store, maxReadScope: user}}")
	c.Expect(c.status()).To(And(HaveField("Phase", api.Failed), HaveField("Message", message)))
	c.Expect(c.conditions()).To(ConsistOf("Ready=False InvalidMemoryReadScope: " + message))
	c.Expect(c.children()).To(BeEmpty())

	c.edit(plainAgent + ", config: {memory: {memoryStore: store, maxReadScope: agent}}")
	c.Expect(c.status().Phase).To(Equal(api.Pending))
	c.Expect(c.conditions()).To(ConsistOf("MemoryDegraded=False MemoryHealthy: MemoryStore store is ready"))
}

func TestAnAgentIsNoLongerDegradedOnceItHasNoMemorySettings(t *testing.T) {
	c := deploy(t, "Agent", plainAgent+", waitForDependencies: false, config: {memory: {memoryStore: late}}")
	c.Expect(c.conditions()).To(ConsistOf(HavePrefix("MemoryDegraded=True")))

	c.edit(plainAgent)
	c.Expect(c.conditions()).To(BeEmpty())
}

func TestAnAgentRunsAsItsOwnServiceAccount(t *testing.T) {
	c := deploy(t, "Agent", plainAgent)
	pod := c.pod()
	c.Expect(pod.ServiceAccountName).To(Equal("kaos-agent-demo"))
	c.Expect(pod.AutomountServiceAccountToken).To(HaveValue(BeFalse()))
	c.expectYAML(pod.Volumes, `[{name: agent-auth-token, projected: {sources: [
		{serviceAccountToken: {audience: kaos-gateway, expirationSeconds: 3600, path: token}}]}}]`)
	c.expectYAML(pod.Containers[0].VolumeMounts, `[{name: agent-auth-token, mountPath: /var/run/secrets/kaos-agent, readOnly: true}]`)

	account := get(c, "kaos-agent-demo", &corev1.ServiceAccount{})
	c.Expect(account.AutomountServiceAccountToken).To(HaveValue(BeFalse()))
	c.expectYAML(account.Labels, `{app.kubernetes.io/managed-by: kaos-operator, kaos.tools/agent: demo}`)
}

func TestAChangeReconcilesTheAgentsThatNameIt(t *testing.T) {
	c := deploy(t, "Agent", plainAgent+", mcpServers: [calc], agentNetwork: {access: [first-worker]}, config: {memory: {memoryStore: store}}")
	for _, name := range []string{"llm", "calc", "first-worker", "store"} {
		c.Expect(c.kind.affected(c.ctx, &metav1.PartialObjectMetadata{ObjectMeta: named(name)})).To(ConsistOf(request("demo")), name)
	}
	c.Expect(c.kind.affected(c.ctx, &api.ModelAPI{ObjectMeta: named("embedder")})).To(BeEmpty())
	c.Expect(c.kind.affected(c.ctx, &api.ModelAPI{ObjectMeta: metav1.ObjectMeta{Namespace: "other", Name: "llm"}})).To(BeEmpty())
}
