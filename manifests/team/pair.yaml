apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: worker}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: boss}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  agentNetwork: {access: [worker]}
