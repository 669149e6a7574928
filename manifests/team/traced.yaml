# A team that exports telemetry. The collector runs acceptance/programs/collector.py in the agent image.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: collector}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: worker}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [shared-tools]
  config:
    telemetry: {enabled: true, endpoint: "http://agent-collector:8000"}
  container:
    env:
      - {name: OTEL_BSP_SCHEDULE_DELAY, value: "100"}
      - {name: OTEL_BLRP_SCHEDULE_DELAY, value: "100"}
      - {name: OTEL_METRIC_EXPORT_INTERVAL, value: "500"}
      - {name: OTEL_INCLUDE_HTTP_SERVER, value: "true"}
      - {name: OTEL_INCLUDE_HTTP_CLIENT, value: "true"}
      - {name: AGENT_SUB_AGENTS, value: "peer:http://mcpserver-shared-recorder:8000/site/worker/peer"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: boss}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  agentNetwork: {access: [worker]}
  config:
    telemetry: {enabled: true, endpoint: "http://agent-collector:8000"}
  container:
    env:
      - {name: OTEL_BSP_SCHEDULE_DELAY, value: "100"}
      - {name: OTEL_BLRP_SCHEDULE_DELAY, value: "100"}
      - {name: OTEL_METRIC_EXPORT_INTERVAL, value: "500"}
      - {name: OTEL_INCLUDE_HTTP_SERVER, value: "false"}
---
apiVersion: kaos.tools/v1alpha1
kind: MemoryStore
metadata: {name: store}
spec:
  models:
    summarization: {modelAPI: shared-model, model: scripted}
    embedding: {modelAPI: shared-model, model: spare}
  storage: {type: local}
  shortTerm: {hardEventCap: 1}
  mediumTerm: {enabled: true}
  telemetry: {enabled: true, endpoint: "http://agent-collector:8000"}
  container:
    env:
      - {name: OTEL_BSP_SCHEDULE_DELAY, value: "100"}
      - {name: OTEL_BLRP_SCHEDULE_DELAY, value: "100"}
      - {name: OTEL_INCLUDE_HTTP_CLIENT, value: "true"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: keeper}
spec:
  modelAPI: shared-model
  model: scripted
  waitForDependencies: false
  config:
    memory: {type: remote, memoryStore: store}
    telemetry: {enabled: true, endpoint: "http://agent-collector:8000"}
  container:
    env:
      - {name: OTEL_BSP_SCHEDULE_DELAY, value: "100"}
      - {name: OTEL_BLRP_SCHEDULE_DELAY, value: "100"}
      - {name: OTEL_METRIC_EXPORT_INTERVAL, value: "500"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: lonely}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  config:
    telemetry: {enabled: true, endpoint: "http://agent-collector:8000"}
  container:
    env:
      - {name: OTEL_BSP_SCHEDULE_DELAY, value: "100"}
      - {name: MEMORY_STORE_ENDPOINT, value: "http://mcpserver-shared-recorder:8000/absent"}
