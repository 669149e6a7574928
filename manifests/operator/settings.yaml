# One workload of each sort, with settings that the operator must pass on. The suite parks the pods, so nothing that they name must exist.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  mode: Proxy
  proxyConfig: {models: [one]}
  telemetry: {enabled: true, endpoint: "http://collector.invalid:4317"}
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
spec:
  runtime: python-string
  serviceAccountName: reader
  telemetry: {enabled: true, endpoint: "http://collector.invalid:4317"}
  container:
    resources: {requests: {ephemeral-storage: 11Mi}, limits: {ephemeral-storage: 22Mi}}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: model
  model: one
  waitForDependencies: false
  config:
    memory: {type: local}
    telemetry: {enabled: true, endpoint: "http://collector.invalid:4317"}
