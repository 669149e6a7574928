"""Serves the fixed tools in STUB_TOOLS, which take any arguments."""

import json
import os
from typing import Any

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.tools import Tool


class Stub(Tool):  # type: ignore[misc]
    returns: str
    raises: str

    async def run(self, arguments: dict[str, Any]) -> Any:
        if self.raises:
            raise ToolError(self.raises)
        return self.convert_result(self.returns)


server = FastMCP("stub")
for name, fixed in json.loads(os.environ["STUB_TOOLS"]).items():
    server.add_tool(Stub(name=name, parameters={"type": "object", "additionalProperties": True}, **fixed))
server.run(transport="streamable-http", host="0.0.0.0", port=8000, show_banner=False)
