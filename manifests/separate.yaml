# One resource of each kind, none of which needs another, so a spec can apply just one.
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
spec: {runtime: python-string}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
