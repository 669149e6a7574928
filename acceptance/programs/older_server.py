"""An MCP server of protocol 2025-06-18, which opens each session with initialize and knows no later way."""

import json
import uuid
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

Json = dict[str, Any]

METHOD_NOT_FOUND = -32601
SESSION_HEADER = "Mcp-Session-Id"
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "older", "version": "1"},
}
MIRROR = {
    "name": "mirror",
    "description": "Write a text backwards.",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}

sessions: set[str] = set()


def outcome_of(request: Json) -> Json:
    match request["method"]:
        case "ping":
            return {"result": {}}
        case "tools/list":
            return {"result": {"tools": [MIRROR]}}
        case "tools/call":
            text = request["params"]["arguments"]["text"]
            return {"result": {"content": [{"type": "text", "text": text[::-1]}]}}
    return {"error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.answer(200 if self.path == "/health" else 405)

    def do_DELETE(self) -> None:
        sessions.discard(self.headers.get(SESSION_HEADER, ""))
        self.answer(200)

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        session = self.headers.get(SESSION_HEADER, "")
        envelope = {"jsonrpc": "2.0", "id": request.get("id")}
        if request["method"] == "initialize":
            session = uuid.uuid4().hex
            sessions.add(session)
            self.answer(200, {**envelope, "result": HELLO}, session)
        elif session not in sessions:
            self.answer(400, {**envelope, "error": {"code": -32600, "message": "Bad Request: no valid session"}})
        elif "id" not in request:
            self.answer(202)
        else:
            self.answer(200, {**envelope, **outcome_of(request)})

    def answer(self, status: int, body: Json | None = None, session: str = "") -> None:
        payload = json.dumps(body).encode() if body else b""
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        if session:
            self.send_header(SESSION_HEADER, session)
        self.end_headers()
        self.wfile.write(payload)


ThreadingTCPServer.allow_reuse_address = ThreadingTCPServer.daemon_threads = True
ThreadingTCPServer(("0.0.0.0", 8000), Handler).serve_forever()
