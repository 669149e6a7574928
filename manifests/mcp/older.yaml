# The suite has this server run acceptance/programs/older_server.py.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: older}
spec: {runtime: python-string}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [older]
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: coder}
spec:
  runtime: fastmcp-codemode
  params: '{"servers": [{"name": "up", "url": "http://mcpserver-older:8000/mcp"}]}'
