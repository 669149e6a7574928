apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: desk}
spec:
  modelAPI: llm
  model: small
  mcpServers: [shop, crm]
  agentNetwork: {access: [night, coder]}
  container:
    env:
      - {name: TASK_MAX_TOOL_CALLS, valueFrom: {configMapKeyRef: {name: tuning, key: calls}}}
      - {name: AGENT_SYSTEM_PROMPT, valueFrom: {secretKeyRef: {name: vault, key: prompt}}}
  config:
    description: The front desk
    instructions: |
      You answer customers.
      The till opens with tr0ub4dor-horse.
    reasoningLoopMaxSteps: 8
    taskConfig: {maxToolCalls: 50}
    memory: {memoryStore: customers, tools: all}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: night}
spec:
  modelAPI: llm
  model: small
  mcpServers: [shop]
  agentNetwork: {expose: false, access: [desk]}
  container: {image: "registry.example/night:1"}
  config:
    autonomous: {goal: Tidy up., intervalSeconds: 3600}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: coder}
spec:
  modelAPI: llm
  model: small
  mcpServers: [code]
  container: {image: "registry.example/coder:1"}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: shop}
spec: {runtime: custom, container: {image: "registry.example/shop:1"}}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: code}
spec:
  runtime: fastmcp-codemode
  params: '{"servers": [{"name": "s", "url": "http://mcpserver-shop:8000/mcp"}, {"name": "far", "url": "https://far.example/mcp"}]}'
---
apiVersion: kaos.tools/v1alpha1
kind: MemoryStore
metadata: {name: customers}
spec: {maxReadScope: agent}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: tuning}
data: {calls: "7"}
---
apiVersion: v1
kind: Secret
metadata: {name: vault}
stringData: {password: tr0ub4dor-horse, prompt: Speak softly to everyone.}
