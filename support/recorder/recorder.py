"""A scripted OpenAI-compatible model that records what it receives.

It uses the standard library alone, so any image with Python can run it.
Each RECORDER_KEY_<tenant> variable is that tenant's API key.

    PUT    /conversations/<id>          {"prompt", "tenant", "replies"} starts a conversation
    GET    /conversations/<id>          the requests that it has received
    PUT    /conversations/<id>/release  lets held replies go
    DELETE /conversations/<id>          releases and forgets it
    GET    /reach/<host>:<port>         whether this pod can connect to that Service of a KAOS resource
    POST   /v1/chat/completions         the next reply of the conversation whose prompt is in the messages
"""

import json
import os
import re
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any

Json = dict[str, Any]

KEY_PREFIX = "RECORDER_KEY_"
LONGEST_HOLD_SECONDS = 900
CHUNK_CHARACTERS = 5
KAOS_SERVICE = re.compile(r"(agent|mcpserver|modelapi|memorystore)-[a-z0-9-]+\.[a-z0-9-]+\.svc\.cluster\.local:\d+")


@dataclass
class Conversation:
    prompt: str
    tenant: str
    replies: list[Json]
    requests: list[Json] = field(default_factory=list)
    released: threading.Event = field(default_factory=threading.Event)

    def next_reply(self, tenant: str | None) -> Json:
        if tenant is None:
            return {"status": 401, "text": "unknown API key"}
        if tenant != self.tenant:
            return {"status": 403, "text": "this conversation belongs to another tenant"}
        if not self.replies:
            return {"status": 400, "text": f"script exhausted at request {len(self.requests) + 1}"}
        return self.replies[0] if self.replies[0].get("repeats") else self.replies.pop(0)


class Recorder(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, address: tuple[str, int], keys: dict[str, str]) -> None:
        self.tenant_of = {f"Bearer {key}": tenant for tenant, key in keys.items()}
        self.conversations: dict[str, Conversation] = {}
        self.lock = threading.Lock()
        super().__init__(address, Handler)

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's also waits for a DNS lookup

    def find(self, messages: list[Json]) -> Conversation | None:
        """Prefer the newest user message: a coordinator's history holds its worker's prompt too."""
        for message in sorted(reversed(messages), key=lambda m: m.get("role") != "user"):
            for conversation in self.conversations.values():
                if conversation.prompt in text_of(message):
                    return conversation
        return None


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def why_unreachable(service: str) -> str:
    try:
        urllib.request.urlopen(f"http://{service}/absent", timeout=2).close()
    except urllib.error.HTTPError:
        pass  # any answer will do
    except OSError as error:
        return str(error)
    return ""


def message_for(reply: Json, turn: int) -> Json:
    message: Json = {"role": "assistant", "content": reply.get("text")}
    for index, call in enumerate(reply.get("calls", [])):
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"], separators=(",", ":"))}
        entry = {"index": index, "id": f"call_{turn}_{index}", "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(entry)
    return message


def deltas_of(message: Json) -> Iterator[Json]:
    yield {"role": "assistant"}
    text = message["content"] or ""
    for start in range(0, len(text), CHUNK_CHARACTERS):
        yield {"content": text[start : start + CHUNK_CHARACTERS]}
    if "tool_calls" in message:
        yield {"tool_calls": message["tool_calls"]}


class Handler(BaseHTTPRequestHandler):
    server: Recorder

    def route(self) -> None:
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            match self.command, self.path.strip("/").split("/"):
                case "GET", ["health"]:
                    self.answer(200, {"status": "healthy"})
                case "GET", ["mcp"]:  # it runs as an MCPServer, which is taken to be up when it refuses this
                    self.refuse(405, "this is a model, and no MCP server")
                case "GET", ["reach", service] if KAOS_SERVICE.fullmatch(service):
                    self.answer(200, {"error": why_unreachable(service)})
                case "POST", ["v1", "chat", "completions"]:
                    self.complete(body)
                case "PUT", ["conversations", name]:
                    with self.server.lock:
                        self.server.conversations[name] = Conversation(**body)
                    self.answer(200, {})
                case method, ["conversations", name, *_] if name in self.server.conversations:
                    self.control(method, name)
                case _:
                    self.refuse(404, f"nothing at {self.command} {self.path}")
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            self.refuse(400, f"malformed request: {error!r}")
        except ConnectionError:
            self.log_message("the caller left before its reply")

    do_GET = do_PUT = do_POST = do_DELETE = route

    def control(self, method: str, name: str) -> None:
        with self.server.lock:
            conversations = self.server.conversations
            conversation = conversations.pop(name) if method == "DELETE" else conversations[name]
            requests = list(conversation.requests) if method == "GET" else []
        if method != "GET":
            conversation.released.set()
        self.answer(200, {"requests": requests})

    def complete(self, body: Json) -> None:
        tenant = self.server.tenant_of.get(self.headers.get("Authorization", ""))
        with self.server.lock:
            conversation = self.server.find(body["messages"])
            if conversation is None:
                return self.refuse(400, "no script has a prompt that is in these messages")
            reply = conversation.next_reply(tenant)
            messages = [{**message, "content": text_of(message)} for message in body["messages"]]
            served = {"tenant": tenant if tenant == conversation.tenant else None, "status": reply.get("status", 200)}
            conversation.requests.append({**body, **served, "messages": messages, "at": time.monotonic()})
            turn = len(conversation.requests)
        if reply.get("hold"):
            conversation.released.wait(LONGEST_HOLD_SECONDS)
        if "status" in reply:
            return self.refuse(reply["status"], reply.get("text", ""))

        message = message_for(reply, turn)
        finish = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        envelope = {"id": f"chatcmpl-{turn}", "created": int(time.time()), "model": body["model"]}
        if body.get("stream"):
            choices = [*({"index": 0, "delta": delta} for delta in deltas_of(message)), {**finish, "delta": {}}]
            chunks = [json.dumps({**envelope, "object": "chat.completion.chunk", "choices": [c]}) for c in choices]
            return self.send(200, "text/event-stream", "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"]))
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        choice = {**finish, "message": message}
        return self.answer(200, {**envelope, "object": "chat.completion", "choices": [choice], "usage": usage})

    def refuse(self, status: int, message: str) -> None:
        self.answer(status, {"error": {"message": message, "type": "scripted_error", "code": status}})

    def answer(self, status: int, body: Json) -> None:
        self.send(status, "application/json", json.dumps(body))

    def send(self, status: int, content_type: str, text: str) -> None:
        payload = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(payload)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(payload)


if __name__ == "__main__":
    tenants = {name.removeprefix(KEY_PREFIX): key for name, key in os.environ.items() if name.startswith(KEY_PREFIX)}
    Recorder(("0.0.0.0", 8000), tenants).serve_forever()
