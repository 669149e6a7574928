apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: librarian, namespace: library}
spec:
  modelAPI: openai
  model: gpt-4o-mini
  mcpServers: [lending]
  config: {instructions: You work at a library's desk. You look books up and lend them to members.}
---
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: openai, namespace: library}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    apiBase: https://api.openai.com/v1
    models: [gpt-4o-mini]
    apiKey: {valueFrom: {secretKeyRef: {name: provider, key: api-key}}}
