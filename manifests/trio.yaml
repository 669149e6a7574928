# One resource of each kind. The preflight applies it too.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  mode: Proxy
  proxyConfig: {provider: openai, models: [one]}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec:
  runtime: python-string
  params: |
    def version() -> str:
        return "first"
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: model
  model: one
  mcpServers: [tools]
  waitForDependencies: false
