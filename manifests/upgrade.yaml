# What stays running across an upgrade. The suite pins the agents named old-* to the image that they start with.
apiVersion: v1
kind: Secret
metadata: {name: key}
stringData: {a: test-key-of-tenant-a}
---
# The suite fills in the secret with which the recording model takes orders.
apiVersion: v1
kind: Secret
metadata: {name: recorder-secret}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: recorder}
spec:
  runtime: python-string
  container:
    env:
      - {name: RECORDER_KEY_A, valueFrom: {secretKeyRef: {name: key, key: a}}}
      - {name: RECORDER_SECRET, valueFrom: {secretKeyRef: {name: recorder-secret, key: secret}}}
---
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    models: [scripted, spare]
    apiBase: http://mcpserver-recorder:8000/v1
    apiKey: {valueFrom: {secretKeyRef: {name: key, key: a}}}
  gatewayRoute: {timeout: 90s}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec:
  runtime: python-string
  params: |
    def multiply(a: int, b: int) -> int:
        """Multiply two numbers."""
        return a * b
---
apiVersion: kaos.tools/v1alpha1
kind: MemoryStore
metadata: {name: store}
spec:
  models:
    summarization: {modelAPI: model, model: scripted}
    embedding: {modelAPI: model, model: spare}
  storage: {type: local}
  shortTerm: {hardEventCap: 2}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: worker}
spec:
  modelAPI: model
  model: scripted
  mcpServers: [tools]
  config:
    description: Multiplies.
    instructions: You multiply.
    reasoningLoopMaxSteps: 4
    memory: {enabled: true}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: old-worker}
spec: {modelAPI: model, model: scripted, mcpServers: [tools]}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: lead}
spec: {modelAPI: model, model: scripted, agentNetwork: {access: [worker, old-worker]}}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: old-lead}
spec: {modelAPI: model, model: scripted, agentNetwork: {access: [worker]}}
---
# It answers any number of chats, for the traffic during an upgrade.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: echo}
spec:
  modelAPI: model
  model: scripted
  container:
    env: [{name: DEBUG_MOCK_RESPONSES, value: '["Here."]'}]
---
# Between the two halves its model has no script, so each iteration fails and costs nothing.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: watcher}
spec:
  modelAPI: model
  model: scripted
  mcpServers: [tools]
  config:
    instructions: Keep watch.
    autonomous: {goal: Keep watch., intervalSeconds: 3}
