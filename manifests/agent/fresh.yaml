# A fresh agent on the recording model, for specs that change it or count its sessions.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [shared-tools]
