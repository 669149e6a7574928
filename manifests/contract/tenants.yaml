# Tenant A's is common-model.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: tenant-b}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    models: [scripted]
    apiBase: http://mcpserver-shared-recorder:8000/v1
    apiKey: {valueFrom: {secretKeyRef: {name: shared-keys, key: b}}}
