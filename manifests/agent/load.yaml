# The team that the load specs share. Each agent has only what its specs need, since each tool server slows every turn.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: bench}
spec:
  runtime: python-string
  params: |
    calls = dict[str, int]()
    meetings = dict[str, object]()


    def echo(text: str) -> str:
        """The text as it came."""
        return text


    def record(key: str) -> str:
        """Count one call under a key."""
        global calls
        calls[key] = calls.get(key, 0) + 1
        return f"call {calls[key]}"


    def count(key: str) -> int:
        """How many calls a key has had."""
        global calls
        return calls.get(key, 0)


    async def meet(key: str, party: int, text: str) -> str:
        """Count one call, and give the text back once that many have come."""
        import asyncio

        global calls, meetings
        calls[key] = calls.get(key, 0) + 1
        complete = meetings.setdefault(key, asyncio.Event())
        assert isinstance(complete, asyncio.Event)
        if calls[key] >= party:
            complete.set()
        await complete.wait()
        return text
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: aide}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
---
# A site plays its peers other than the aide.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: foreman}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [bench]
  config: {instructions: Be brief., reasoningLoopMaxSteps: 14}
  container:
    env:
      - {name: PEERS, value: "http://mcpserver-shared-recorder:8000/site/foreman"}
      - {name: AGENT_SUB_AGENTS, value: "colleague:http://agent-aide:8000,peer:$(PEERS)/peer,chatty:$(PEERS)/chatty,slow:$(PEERS)/slow"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: stringy}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  container:
    env:
      - {name: TOOL_CALL_MODE, value: "string"}
      - {name: AGENT_SUB_AGENTS, value: "colleague:http://agent-aide:8000"}
---
# A site plays its store.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: keeper}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  container:
    env:
      - {name: MEMORY_STORE_ENDPOINT, value: "http://mcpserver-shared-recorder:8000/site/keeper/store"}
      - {name: AGENT_SUB_AGENTS, value: "colleague:http://agent-aide:8000"}
---
# A site plays its peer, and the broker that gives it its token. The suite has it run acceptance/programs/brokered_agent.py.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: brokered}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  container:
    env:
      - {name: AGENT_SUB_AGENTS, value: "peer:http://mcpserver-shared-recorder:8000/site/brokered/peer"}
      - {name: AGENT_AUTH_TOKEN_ENDPOINT, value: "http://mcpserver-shared-recorder:8000/site/brokered/token"}
      - {name: AGENT_AUTH_CLIENT_ID, value: "client"}
      - {name: AGENT_AUTH_CLIENT_SECRET, value: "test-secret-of-the-client"}
