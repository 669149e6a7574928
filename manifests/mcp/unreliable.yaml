# A tool server that specs start late or kill.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec:
  runtime: python-string
  params: |
    hanging = 0


    def cube(n: int) -> int:
        return n**3


    async def hang() -> str:
        import asyncio

        global hanging
        hanging += 1
        await asyncio.sleep(3600)
        return "woke up"


    def hung() -> int:
        global hanging
        return hanging
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: agent}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [tools]
