apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: coder}
spec: {runtime: fastmcp-codemode, params: '{"servers": [{"name": "up", "url": "http://mcpserver-tools:8000/mcp"}]}'}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec: {runtime: python-string, params: "def cancel(order: int) -> str: return f'cancelled {order}'"}
