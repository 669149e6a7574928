apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: openai, namespace: parcels}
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
metadata: {name: customers, namespace: parcels}
spec:
  engine: mem0
  storage: {type: local}
  maxReadScope: user # needs a KAOS that authenticates its users
  models:
    summarization: {modelAPI: openai, model: gpt-4o-mini}
    embedding: {modelAPI: openai, model: text-embedding-3-small}
