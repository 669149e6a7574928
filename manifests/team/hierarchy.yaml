# A chief over a lead and a writer; the lead is over a calculator with tools.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: calculator}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [shared-tools]
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: writer}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: lead}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  agentNetwork: {access: [calculator]}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: chief}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  agentNetwork: {access: [lead, writer]}
