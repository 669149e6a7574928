# Every field that all supported KAOS versions share. The suite parks the pods.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    models: [one, two]
    apiBase: http://models.invalid/v1
    apiKey: {valueFrom: {secretKeyRef: {name: absent, key: key}}}
    configYaml: {fromString: "model_list: []"}
  gatewayRoute: {timeout: 1m30s}
  telemetry: {enabled: true, endpoint: "http://collector.invalid:4317"}
  container:
    image: example.invalid/mine:1
    command: [serve]
    args: [--quietly]
    env: [{name: COLOUR, value: green}]
    resources: {limits: {memory: 300Mi}, requests: {cpu: 10m}}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec:
  runtime: python-string
  params: |
    def noop() -> None:
        pass
  serviceAccountName: default
  gatewayRoute: {timeout: 1m30s}
  telemetry: {enabled: true, endpoint: "http://collector.invalid:4317"}
  container:
    image: example.invalid/mine:1
    command: [serve]
    args: [--quietly]
    env: [{name: COLOUR, value: green}]
    resources: {limits: {memory: 300Mi}, requests: {cpu: 10m}}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: model
  model: two
  mcpServers: [tools]
  agentNetwork: {expose: true, access: [peer]}
  waitForDependencies: false
  config:
    description: Has every field.
    instructions: Be complete.
    reasoningLoopMaxSteps: 7
    memory: {enabled: true, type: local}
    telemetry: {enabled: true, endpoint: "http://collector.invalid:4317"}
  gatewayRoute: {timeout: 1m30s}
  container:
    image: example.invalid/mine:1
    command: [serve]
    args: [--quietly]
    env: [{name: COLOUR, value: green}]
    resources: {limits: {memory: 300Mi}, requests: {cpu: 10m}}
