apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: keeper}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: stranger}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
