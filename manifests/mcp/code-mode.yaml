# The common tools behind the fastmcp-codemode runtime.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: coder}
spec:
  runtime: fastmcp-codemode
  params: '{"servers": [{"name": "up", "url": "http://mcpserver-common-tools:8000/mcp"}]}'
