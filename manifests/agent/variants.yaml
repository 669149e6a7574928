# Agents that differ in their settings. A spec deploys the one that it needs.
# Settings are variables where not every release has a field. Those in podSpec win over the operator's.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: forgetful}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [shared-tools]
  config: {instructions: Be brief.}
  container:
    env:
      - {name: MEMORY_MAX_SESSIONS, value: "3"}
      - {name: MEMORY_MAX_SESSION_EVENTS, value: "7"}
      - {name: MEMORY_CONTEXT_LIMIT, value: "3"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: unlimited}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  config: {instructions: Be brief.}
  container:
    env:
      - {name: MEMORY_CONTEXT_LIMIT, value: "0"}
      - {name: AGENT_SYSTEM_PROMPT, value: "You are a clerk."}
      - {name: LOG_LEVEL, value: "TRACE"}
---
# Its servers and peers are written as a person might, in place of the operator.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: by-hand}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  container:
    env:
      - {name: MCP_SERVERS, value: " [absent, ,first] "}
      - {name: MCP_SERVER_first_URL, value: "http://mcpserver-common-tools:8000/mcp/"}
      - {name: PEER_AGENTS, value: "no-url, ,my-peer"}
      - {name: PEER_AGENT_MY_PEER_CARD_URL, value: "http://mcpserver-shared-recorder:8000/site/by-hand/peer"}
---
# Its peers are other makers' agents, played by a site, and itself.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: envoy}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  container:
    env:
      - {name: MEMORY_CONTEXT_LIMIT, value: "3"}
      - {name: PEERS, value: "http://mcpserver-shared-recorder:8000/site/envoy"}
      - name: AGENT_SUB_AGENTS
        value: "peer:$(PEERS)/peer,chatty:$(PEERS)/chatty,late:$(PEERS)/late,fickle:$(PEERS)/fickle,\
          described:$(PEERS)/described,again:http://agent-envoy:8000"
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: badged}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [shared-tools]
  container:
    env:
      - {name: AGENT_SUB_AGENTS, value: "peer:http://mcpserver-shared-recorder:8000/site/badged/peer"}
      - {name: SECURITY_ACTOR, value: "kaos://badge"}
      - {name: SECURITY_ACTOR_TOKEN, value: "test-token-of-the-badge"}
      - {name: SECURITY_PRINCIPAL, value: "house"}
      - {name: LOG_LEVEL, value: "debug"}
      - {name: MEMORY_STORE_ENDPOINT, value: "http://mcpserver-shared-recorder:8000/site/badged/store"}
      - {name: MEMORY_TOOLS, value: "write"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: guarded}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  container:
    env:
      - {name: AGENT_SUB_AGENTS, value: "peer:http://mcpserver-shared-recorder:8000/site/guarded/peer"}
      - {name: MEMORY_REQUIRE_PRINCIPAL, value: "true"}
      - {name: MEMORY_REQUIRE_AGENT_IDENTITY, value: "true"}
      - {name: AGENT_AUTH_TOKEN, value: "Bearer test-token-of-the-guard"}
---
# A site plays its model, and so sees the headers that a ModelAPI would take off.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: witnessed}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  podSpec:
    containers:
      - name: agent
        env:
          - {name: MODEL_API_URL, value: "http://mcpserver-shared-recorder:8000/site/witnessed/model/v1/"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: witnessed-string}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  config: {instructions: Be brief.}
  container:
    env:
      - {name: TOOL_CALL_MODE, value: "string"}
      - {name: MEMORY_STORE_ENDPOINT, value: "http://mcpserver-shared-recorder:8000/site/witnessed-string/store"}
      - {name: AGENT_SYSTEM_PROMPT, value: "You are a clerk."}
  podSpec:
    containers:
      - name: agent
        env:
          - {name: MODEL_API_URL, value: "http://mcpserver-shared-recorder:8000/site/witnessed-string/model/"}
---
# A site plays its store.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: remembering}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [shared-tools]
  config: {instructions: Be brief.}
  container:
    env:
      - {name: MEMORY_STORE_ENDPOINT, value: "http://mcpserver-shared-recorder:8000/site/remembering/store/"}
      - {name: MEMORY_TOOLS, value: "all"}
      - {name: MEMORY_SHORT_TERM_TOKEN_BUDGET, value: "77"}
      - {name: MEMORY_CONTEXT_LIMIT, value: "3"}
      - {name: AGENT_SUB_AGENTS, value: "peer:http://mcpserver-shared-recorder:8000/site/remembering/peer"}
  podSpec:
    containers:
      - name: agent
        env:
          - {name: MEMORY_MAX_READ_SCOPE, value: "user"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: strict}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  container:
    env:
      - {name: MEMORY_STORE_ENDPOINT, value: "http://mcpserver-shared-recorder:8000/site/strict/store"}
      - {name: MEMORY_TOOLS, value: "read"}
      - {name: MEMORY_FAILURE_MODE, value: "strict"}
  podSpec:
    containers:
      - name: agent
        env:
          - {name: MEMORY_MAX_READ_SCOPE, value: "agent"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: half-served}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [shared-tools, down]
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: down}
spec:
  runtime: python-string
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: stringy}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [common-assorted, shared-tools]
  config: {instructions: Be brief.}
  container:
    env:
      - {name: TOOL_CALL_MODE, value: "string"}
      - {name: AGENT_SUB_AGENTS, value: "peer:http://mcpserver-shared-recorder:8000/site/stringy/peer"}
