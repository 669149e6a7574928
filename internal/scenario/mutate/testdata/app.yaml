apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: desk}
spec:
  modelAPI: llm
  model: m
  mcpServers: [till]
  agentNetwork: {access: [clerk]}
  config:
    instructions: |
      Be kind. Never pay 1.5 times!
      1. Ask the clerk first
    reasoningLoopMaxSteps: 3
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: clerk}
spec:
  modelAPI: llm
  model: m
  agentNetwork:
  config:
    autonomous: {goal: File., intervalSeconds: 3600}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: till}
spec:
  runtime: python-string
  params: |
    def pay(order: int) -> str:
        return f"paid {order}"
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: website}
spec: {runtime: custom, container: {image: "registry.example/web:1"}}
