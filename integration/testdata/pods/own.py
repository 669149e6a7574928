"""A team's own server, which binds its port itself, looks for updates and writes beside its source."""

import contextlib
import socket
from pathlib import Path

from fastmcp import FastMCP

with contextlib.suppress(OSError):
    socket.create_connection(("updates.invalid", 443))
server = FastMCP("own")


def tidy() -> str:
    Path("own.py").unlink()
    Path("new.db").write_text("saved")
    return Path("new.db").read_text()


server.tool(tidy)
server.run(transport="streamable-http", host="0.0.0.0", port=8000, show_banner=False)
