apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec:
  runtime: python-string
  params: |
    def lookup(latency: int, deadline: int) -> str:
        """Both numbers are synthetic: no time passes."""
        if latency >= deadline:
            raise TimeoutError(f"deadline {deadline} reached")
        return f"value {deadline - latency + 41}"
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [tools]
