# Workloads whose pods can start only while the gate exists. So a spec can take their pods away, and leave their resources as they are.
apiVersion: v1
kind: ConfigMap
metadata: {name: gate}
data: {state: open}
---
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  mode: Proxy
  proxyConfig: {models: [scripted]}
  container:
    env: [{name: GATE, valueFrom: {configMapKeyRef: {name: gate, key: state}}}]
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec:
  runtime: python-string
  container:
    env: [{name: GATE, valueFrom: {configMapKeyRef: {name: gate, key: state}}}]
---
apiVersion: kaos.tools/v1alpha1
kind: MemoryStore
metadata: {name: store}
spec:
  models:
    summarization: {modelAPI: shared-hollow-model, model: scripted}
    embedding: {modelAPI: shared-hollow-model, model: spare}
  storage: {type: local}
  container:
    env:
      - {name: GATE, valueFrom: {configMapKeyRef: {name: gate, key: state}}}
      - {name: HOLLOW_PORT, value: "8080"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
  container:
    env: [{name: GATE, valueFrom: {configMapKeyRef: {name: gate, key: state}}}]
---
# The rest have no gate.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: prompt-tools}
spec: {runtime: python-string}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: first}
spec: {modelAPI: shared-hollow-model, model: scripted}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: second}
spec: {modelAPI: shared-hollow-model, model: scripted}
