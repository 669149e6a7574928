apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: hosted}
spec:
  mode: Hosted
  hostedConfig: {model: "smollm2:135m"}
---
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: proxy}
spec:
  mode: Proxy
  proxyConfig:
    provider: ollama
    models: ["smollm2:135m"]
    apiBase: http://modelapi-hosted:11434
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: hosted
  model: "smollm2:135m"
  waitForDependencies: false
  config: {instructions: Answer in one short sentence.}
