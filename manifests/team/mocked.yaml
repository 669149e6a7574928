# Specs script all three through DEBUG_MOCK_RESPONSES.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: busy-worker}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: idle-worker}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: coordinator}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
  agentNetwork: {access: [busy-worker, idle-worker]}
