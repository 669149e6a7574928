# An agent with three servers and three peers, named out of order. The suite parks the pods.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: server-c}
spec: {runtime: python-string}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: peer-c}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: server-a}
spec: {runtime: python-string}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: peer-a}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: server-b}
spec: {runtime: python-string}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: peer-b}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: hub}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
  mcpServers: [server-c, server-a, server-b]
  agentNetwork: {access: [peer-c, peer-a, peer-b]}
