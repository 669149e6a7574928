# Workloads that leave everything to the chart's values. The suite parks the pods.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  mode: Proxy
  proxyConfig: {models: [one]}
---
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: hosted}
spec:
  mode: Hosted
  hostedConfig: {model: tiny}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec: {runtime: python-string}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec: {modelAPI: model, model: one, waitForDependencies: false}
