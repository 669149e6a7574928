"""Serves the MCP servers in MCP_SERVERS_CONFIG behind FastMCP's code mode, as KAOS's fastmcp-codemode image does."""

import json
import os

from fastmcp import FastMCP
from fastmcp.experimental.transforms.code_mode import CodeMode
from fastmcp.server import create_proxy

server = FastMCP("fastmcp-codemode", transforms=[CodeMode()])
for upstream in json.loads(os.environ["MCP_SERVERS_CONFIG"])["servers"]:
    server.mount(create_proxy(upstream["url"]), namespace=upstream["name"])
server.run(transport="streamable-http", host="0.0.0.0", port=8000, show_banner=False)
