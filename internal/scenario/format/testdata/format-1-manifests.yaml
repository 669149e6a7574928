apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: desk}}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: wide}}
  - apiVersion: kaos.tools/v1alpha1
    kind: Agent
    metadata: {name: boss, namespace: desk, resourceVersion: "7"}
    spec:
      modelAPI: model
      model: any
      mcpServers: [crm]
      agentNetwork: {access: [clerk]}
      config: {toolCallMode: string}
---
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: clerk}
spec:
  modelAPI: model
  model: any
  config: {autonomous: {goal: File things., intervalSeconds: 600}}
  container: {env: [{name: DEBUG_MOCK_RESPONSES, value: '["Mocked."]'}]}
