# Read-only fixtures in a process's own namespace, for what cannot name those of common.yaml from there.
# An object stands before those that refer to it.
apiVersion: v1
kind: Secret
metadata: {name: shared-keys}
stringData:
  a: test-key-of-tenant-a
  b: test-key-of-tenant-b
---
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: shared-model}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    models: [scripted, spare]
    apiBase: http://mcpserver-shared-recorder:8000/v1
    apiKey: {valueFrom: {secretKeyRef: {name: shared-keys, key: a}}}
---
# For specs that are not about a ModelAPI. The suite parks it, and has its agents call its apiBase themselves.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata:
  name: shared-direct-model
  annotations: {kaos-acceptance/bypassed: "true"}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    models: [scripted, spare]
    apiBase: http://mcpserver-shared-recorder:8000/direct/v1
---
# For specs about the operator, which waits for a ModelAPI to be Ready. The suite runs no LiteLLM in it.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: shared-hollow-model}
spec:
  mode: Proxy
  proxyConfig: {provider: openai, models: [scripted, spare]}
---
# For agents that DEBUG_MOCK_RESPONSES scripts. The suite parks it, so it never answers.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: shared-unused-model}
spec:
  mode: Proxy
  proxyConfig: {provider: openai, models: [unused]}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: shared-tools}
spec:
  runtime: python-string
  params: |
    calls = dict[str, int]()
    released = set[str]()


    def add(a: int, b: int) -> int:
        """Add two numbers."""
        return a + b


    def record(key: str) -> str:
        """Count one call under a key."""
        global calls
        calls[key] = calls.get(key, 0) + 1
        return f"call {calls[key]}"


    def count(key: str) -> int:
        """How many calls a key has had."""
        global calls
        return calls.get(key, 0)


    async def block(key: str) -> str:
        """Count one call, then wait until the key is released."""
        import asyncio

        global calls, released
        calls[key] = calls.get(key, 0) + 1
        while key not in released:
            await asyncio.sleep(0.05)
        return "released"


    def release(key: str) -> str:
        """Let blocked calls return."""
        global released
        released.add(key)
        return "released"


    def inspect(word: str) -> dict[str, object]:
        """Facts about a word."""
        return {"length": len(word), "palindrome": word == word[::-1], "meaning": None}


    def explode(key: str) -> str:
        """Count one call, then fail."""
        global calls
        calls[key] = calls.get(key, 0) + 1
        raise ValueError(f"exploded on call {calls[key]}")
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: shared-agent}
spec:
  modelAPI: shared-direct-model
  model: scripted
  mcpServers: [shared-tools]
  waitForDependencies: false
  config:
    description: Answers as its script says.
    instructions: |-
      You are under test.
        Keep "quotes", indentation and ünïcode.
    reasoningLoopMaxSteps: 4
