apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: word-tools}
spec:
  runtime: python-string
  params: |
    def reverse(text: str) -> str:
        return text[::-1]
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: more-number-tools}
spec:
  runtime: python-string
  params: |
    def cube(n: int) -> int:
        return n**3
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [word-tools, more-number-tools]
