# MemoryStores with small windows, so that a few turns make facts. A spec deploys those that it needs.
apiVersion: kaos.tools/v1alpha1
kind: MemoryStore
metadata: {name: local}
spec:
  models:
    summarization: {modelAPI: shared-model, model: scripted}
    embedding: {modelAPI: shared-model, model: spare}
  storage: {type: local}
  shortTerm: {tokenBudget: 100, hardEventCap: 4}
  longTerm: {defaultTopK: 2}
---
apiVersion: v1
kind: Secret
metadata: {name: dsn}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: database}
spec:
  runtime: custom
  container:
    image: pgvector/pgvector:0.8.1-pg18
    env:
      - {name: PGPORT, value: "8000"}
      - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: dsn, key: password}}}
---
# On pgvector the store asks for dimensions, which LiteLLM allows only for a model with such a name.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: embedder}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    models: [scripted, text-embedding-3-small]
    apiBase: http://mcpserver-shared-recorder:8000/v1
    apiKey: {valueFrom: {secretKeyRef: {name: shared-keys, key: a}}}
---
apiVersion: kaos.tools/v1alpha1
kind: MemoryStore
metadata: {name: external}
spec:
  models:
    summarization: {modelAPI: embedder, model: scripted}
    embedding: {modelAPI: embedder, model: text-embedding-3-small}
  replicas: 1
  storage: {type: external, external: {connectionSecretRef: {name: dsn, key: dsn}, embeddingDims: 256}}
  shortTerm: {tokenBudget: 100, hardEventCap: 4}
  longTerm: {defaultTopK: 2}
---
apiVersion: kaos.tools/v1alpha1
kind: MemoryStore
metadata: {name: summarising}
spec:
  models:
    summarization: {modelAPI: shared-model, model: scripted}
    embedding: {modelAPI: shared-model, model: spare}
  storage: {type: local}
  defaultFailureMode: strict
  shortTerm: {tokenBudget: 20}
  mediumTerm: {enabled: true, compactionTrigger: 10, compactionTarget: 4, digestRetention: 1, systemPrompt: Sum it up.}
  longTerm: {enabled: false}
  container:
    env:
      - {name: KAOS_MEMORY_REQUIRE_PRINCIPAL, value: "true"}
      - {name: KAOS_MEMORY_REQUIRE_AGENT_IDENTITY, value: "true"}
---
apiVersion: kaos.tools/v1alpha1
kind: MemoryStore
metadata: {name: picky}
spec:
  models:
    summarization: {modelAPI: shared-model, model: scripted}
    embedding: {modelAPI: shared-model, model: spare}
  storage: {type: local}
  shortTerm: {hardEventCap: 2}
  longTerm: {scoreThreshold: 0.6, extraction: {maxRetries: 1, systemPrompt: Keep only colours.}}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: keeper}
spec:
  modelAPI: shared-model
  model: scripted
  waitForDependencies: false
  config: {memory: {type: remote, memoryStore: picky, tools: all}}
