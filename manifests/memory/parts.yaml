# A store with all that it needs, and an agent on it. The suite keeps their pods from starting.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: late-model}
spec: {mode: Proxy, proxyConfig: {provider: openai, models: [scripted]}}
---
apiVersion: kaos.tools/v1alpha1
kind: MemoryStore
metadata: {name: store}
spec:
  models:
    summarization: {modelAPI: shared-hollow-model, model: scripted}
    embedding: {modelAPI: shared-hollow-model, model: spare}
  storage: {type: local}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
  config: {memory: {type: remote, memoryStore: store}}
---
apiVersion: kaos.tools/v1alpha1
kind: AccessGrant
metadata: {name: grant}
spec:
  subjects: [{kind: User, name: ada}]
  resources: [{kind: Agent, name: agent}]
