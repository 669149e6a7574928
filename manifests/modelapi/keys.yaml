# A ModelAPI for any model, and two places for its key. The recording model serves only tenant A.
apiVersion: v1
kind: Secret
metadata: {name: late-key}
stringData: {key: test-key-of-tenant-b}
---
apiVersion: v1
kind: Secret
metadata: {name: other-key}
stringData: {key: test-key-of-tenant-a}
---
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: keyed}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    models: ["*"]
    apiBase: http://mcpserver-shared-recorder:8000/v1
    apiKey: {valueFrom: {secretKeyRef: {name: late-key, key: key}}}
