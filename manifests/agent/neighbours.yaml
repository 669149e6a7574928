# Two agents that need nothing else, so the file also works in a second namespace.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  mode: Proxy
  proxyConfig: {provider: openai, models: [unused]}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: north}
spec:
  modelAPI: model
  model: unused
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: north-east}
spec:
  modelAPI: model
  model: unused
  waitForDependencies: false
