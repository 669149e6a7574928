"""Serves MCP_TOOLS_STRING as KAOS's python-string image does, quirks included.

The code runs with separate globals and locals, so a tool cannot see top-level
names, and every top-level Python function becomes a tool, imported ones too.
"""

import inspect
import os

from fastmcp import FastMCP

definitions: dict[str, object] = {}
exec(os.environ.get("MCP_TOOLS_STRING", ""), {}, definitions)

server = FastMCP("python-string")
for name, definition in definitions.items():
    if inspect.isfunction(definition):
        server.tool(definition, name=name)
server.run(transport="streamable-http", host="0.0.0.0", port=8000, show_banner=False)
