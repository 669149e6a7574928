# An agent, and all that an edit can give it. The suite parks the pods.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  mode: Proxy
  proxyConfig: {models: [one]}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec: {runtime: python-string}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: more-tools}
spec: {runtime: python-string}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: peer}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: hidden}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
  agentNetwork: {expose: false}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
