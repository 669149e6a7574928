"""Serves the fixed tools of a scenario, which take any arguments."""

import asyncio
import json
from typing import Any

import entries
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.dependencies import get_http_headers
from fastmcp.tools import Tool


class Stub(Tool):  # type: ignore[misc]
    answers: list[entries.Json]

    async def run(self, arguments: dict[str, Any]) -> Any:
        entry = entries.take(get_http_headers().get(entries.CASE_HEADER, ""), self.name, self.answers, arguments)
        if entry is None:
            raise ToolError(f"the stub {self.name} has no entry left that fits {json.dumps(arguments)}")
        await asyncio.sleep(entries.delay_of(entry))
        if "raises" in entry:
            raise ToolError(entry["raises"])
        return self.convert_result(entry["returns"])


server = FastMCP("stub")
for name, answers in entries.load().items():
    server.add_tool(Stub(name=name, parameters={"type": "object", "additionalProperties": True}, answers=answers))
server.run(transport="streamable-http", host="0.0.0.0", port=8000, show_banner=False)
