# Tools with the kinds of arguments and results that trip clients up.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: assorted}
spec:
  runtime: python-string
  params: |
    from typing import Literal

    def order(items: list[str], size: Literal["small", "large"] = "small", note: str | None = None) -> str:
        """Echo the arguments as Python sees them."""
        return repr((items, size, note))

    def snapshot():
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
        return get_http_headers().get("x-principal", "nobody")

    def echo(text: str) -> str:
        """The text as it came."""
        return text
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: native}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [assorted]
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: stringy}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [assorted, shared-tools]
  config: {instructions: Be brief.}
  container:
    env:
      - {name: TOOL_CALL_MODE, value: "string"}
      - {name: AGENT_SUB_AGENTS, value: "peer:http://mcpserver-shared-recorder:8000/site/stringy/peer"}
