apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: openai}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    apiBase: https://api.openai.com/v1
    models: [gpt-4o-mini, text-embedding-3-small]
    apiKey: {valueFrom: {secretKeyRef: {name: provider, key: api-key}}}
---
apiVersion: kaos.tools/v1alpha1
kind: MemoryStore
metadata: {name: guests}
spec:
  engine: mem0
  storage: {type: local}
  models:
    summarization: {modelAPI: openai, model: gpt-4o-mini}
    embedding: {modelAPI: openai, model: text-embedding-3-small}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: concierge}
spec:
  modelAPI: openai
  model: gpt-4o-mini
  config:
    instructions: You look after a hotel's guests.
    memory: {type: remote, memoryStore: guests}
