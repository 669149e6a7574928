# Read-only fixtures that all processes of a run use at once. The first spec to need one deploys it.
# They may be in another namespace, so other manifests reach them by URL only.
# An object stands before those that refer to it.
apiVersion: v1
kind: Secret
metadata: {name: common-keys}
stringData:
  a: test-key-of-tenant-a
  b: test-key-of-tenant-b
---
# The suite fills in the secret with which the recording model takes orders.
apiVersion: v1
kind: Secret
metadata: {name: common-recorder-secret}
---
# The recording model. The suite passes support/recorder/recorder.py in container.args.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: shared-recorder}
spec:
  runtime: python-string
  container:
    command: [python, -c]
    env:
      - {name: RECORDER_KEY_A, valueFrom: {secretKeyRef: {name: common-keys, key: a}}}
      - {name: RECORDER_KEY_B, valueFrom: {secretKeyRef: {name: common-keys, key: b}}}
      - {name: RECORDER_SECRET, valueFrom: {secretKeyRef: {name: common-recorder-secret, key: secret}}}
---
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: common-model}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    models: [scripted, spare]
    apiBase: http://mcpserver-shared-recorder:8000/v1
    apiKey: {valueFrom: {secretKeyRef: {name: common-keys, key: a}}}
---
# For specs that are not about a ModelAPI. The suite parks it, and has its agents call its apiBase themselves.
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata:
  name: common-direct-model
  annotations: {kaos-acceptance/bypassed: "true"}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    models: [scripted, spare]
    apiBase: http://mcpserver-shared-recorder:8000/direct/v1
---
# The suite gives it the params of shared-tools.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: common-tools}
spec: {runtime: python-string}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: common-agent}
spec:
  modelAPI: common-direct-model
  model: scripted
  mcpServers: [common-tools]
  waitForDependencies: false
  config:
    description: Answers as its script says.
    instructions: |-
      You are under test.
        Keep "quotes", indentation and ünïcode.
    reasoningLoopMaxSteps: 4
---
# It reaches the recording model through LiteLLM, at the address that the operator gives it.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: common-proxied}
spec:
  modelAPI: common-model
  model: spare
  waitForDependencies: false
  mcpServers: [common-tools]
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: common-bare}
spec:
  modelAPI: common-direct-model
  model: scripted
  waitForDependencies: false
  config: {memory: {enabled: false}}
  container:
    env:
      - {name: TASK_STORE_TYPE, value: "none"}
      - {name: LOG_LEVEL, value: "Warning"}
---
# Tools with the kinds of arguments and results that trip clients up.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: common-assorted}
spec:
  runtime: python-string
  params: |
    from typing import Literal


    def order(items: list[str], size: Literal["small", "large"] = "small", note: str | None = None) -> str:
        """Echo the arguments as Python sees them."""
        return repr((items, size, note))


    def snapshot():  # type: ignore[no-untyped-def]  # a tool that declares nothing about its result
        from mcp.types import ImageContent

        pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
        return ImageContent(type="image", data=pixel, mimeType="image/png")


    async def dump(size: int, progress: bool) -> str:
        """A long text."""
        from fastmcp.server.dependencies import get_context

        if progress:
            await get_context().report_progress(1, 2)
        return "x" * (size - 3) + "END"


    def caller() -> str:
        """Who the request says is calling."""
        from fastmcp.server.dependencies import get_http_headers

        return str(get_http_headers().get("x-principal", "nobody"))


    def echo(text: str) -> str:
        """The text as it came."""
        return text


    def lookup(latency: int, deadline: int) -> str:
        """Both numbers are synthetic: no time passes."""
        if latency >= deadline:
            raise TimeoutError(f"deadline {deadline} reached")
        return f"value {deadline - latency + 41}"
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: common-native}
spec:
  modelAPI: common-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [common-assorted]
