"""Serves the same tools with FastMCP and with the official SDK, and prints the ports. Each call is logged to a file."""

import asyncio
import socket
import sys

import uvicorn
from fastmcp import FastMCP
from mcp.server.mcpserver import MCPServer


def log(line: str) -> None:
    with open(sys.argv[1], "a", encoding="utf-8") as file:
        print(line, file=file)


def echo(text: str) -> str:
    log(f"echo {text} -> ok")
    return f"said {text}"


def fail(text: str) -> str:
    log(f"fail {text} -> error")
    raise ValueError(text)


async def main() -> None:
    fast, official = FastMCP("fast"), MCPServer("official", log_level="CRITICAL")
    for tool in (echo, fail):
        fast.tool(tool)
        official.add_tool(tool)
    apps = [
        fast.http_app(),
        fast.http_app(json_response=True, stateless_http=True),
        official.streamable_http_app(),
        official.streamable_http_app(json_response=True, stateless_http=True),
    ]
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in apps]
    print(*(listener.getsockname()[1] for listener in sockets), flush=True)
    servers = [uvicorn.Server(uvicorn.Config(app, log_level="critical")) for app in apps]
    await asyncio.gather(*(server.serve([listener]) for server, listener in zip(servers, sockets, strict=True)))


asyncio.run(main())
