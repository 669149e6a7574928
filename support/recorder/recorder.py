"""A scripted OpenAI-compatible model that records what it receives.

It uses the standard library alone, so any image with Python can run it.
Each RECORDER_KEY_<tenant> variable is that tenant's API key.
/conversations, /sites and /reach answer 401 unless the header X-Acceptance-Secret has the value of RECORDER_SECRET.

    PUT    /conversations/<id>          {"prompt", "tenant", "replies"} starts a conversation
    GET    /conversations/<id>          the requests that it has received
    PUT    /conversations/<id>/release  lets held replies go
    DELETE /conversations/<id>          releases and forgets it
    GET    /reach/<host>:<port>         whether this pod can connect to that Service of a KAOS resource
    GET    /reach/pod/<address>         whether it can connect to this server's port at that address, with no DNS
    POST   /v1/chat/completions         the next reply of the conversation whose prompt is in the messages
    POST   /direct/v1/chat/completions  the same for an agent, which has no key
    POST   /v1/embeddings               vectors that are alike for texts that share words
    PUT    /sites/<name>                {"answers"} scripts a web server at /site/<name>
    GET    /sites/<name>                the requests that it has received
    PUT    /sites/<name>/release        lets held answers go
"""

import hmac
import ipaddress
import json
import math
import os
import re
import socket
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any

Json = dict[str, Any]

KEY_PREFIX = "RECORDER_KEY_"
SECRET_HEADER = "x-acceptance-secret"
GUARDED = ("conversations", "sites", "reach")
DIRECT_TENANT = "A"
LONGEST_HOLD_SECONDS = 900
NANOSECONDS = 1e9
CHUNK_CHARACTERS = 5
DIMENSIONS = 256
UNEMBEDDABLE = "unembeddable"
NO_FACTS = {"text": '{"memory": []}'}
KAOS_SERVICE = re.compile(r"(agent|mcpserver|modelapi|memorystore)-[a-z0-9-]+\.[a-z0-9-]+\.svc\.cluster\.local:\d+")


def take_reply(queue: list[Json], structured: bool = False) -> Json | None:
    """Gives the next of the replies that support/script builds. One leaves the queue after its last use."""
    for index, reply in enumerate(queue):
        if reply.get("structured", False) == structured:
            reply["given"] = reply.get("given", 0) + 1
            if not reply.get("repeats") and reply["given"] >= reply.get("uses", 1):
                del queue[index]
            return reply
    return None


def count_left(queue: list[Json]) -> int:
    """A reply that repeats is owed only once."""
    return sum(not (reply.get("repeats") and reply.get("given")) for reply in queue)


@dataclass
class Conversation:
    prompt: str
    tenant: str
    replies: list[Json]
    requests: list[Json] = field(default_factory=list)
    extractions: list[Json] = field(default_factory=list)
    released: threading.Event = field(default_factory=threading.Event)

    def next_reply(self, tenant: str | None, structured: bool) -> Json:
        if tenant is None:
            return {"status": 401, "text": "unknown API key"}
        if tenant != self.tenant:
            return {"status": 403, "text": "this conversation belongs to another tenant"}
        if (reply := take_reply(self.replies, structured)) is not None:
            return reply
        exhausted = {"status": 400, "text": f"script exhausted at request {len(self.requests) + 1}"}
        return NO_FACTS if structured else exhausted


@dataclass
class Site:
    answers: dict[str, list[Json]]
    # The Authorization with which it was scripted. That is the user's own, so no visit may show it.
    withheld: str | None
    visits: list[Json] = field(default_factory=list)
    released: threading.Event = field(default_factory=threading.Event)

    def visit(self, to: str, headers: dict[str, str], body: object) -> Json:
        shown = {name.lower(): value for name, value in headers.items() if value != self.withheld}
        shown.pop(SECRET_HEADER, None)
        self.visits.append({"to": to, "headers": shown, "body": body, "at": time.monotonic()})
        answers = self.answers.get(to) or [{"status": 404}]
        return answers.pop(0) if len(answers) > 1 else answers[0]


class Recorder(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, address: tuple[str, int], keys: dict[str, str], handler: "type[Handler] | None" = None) -> None:
        self.tenant_of = {f"Bearer {key}": tenant for tenant, key in keys.items()}
        self.secret = os.environ.get("RECORDER_SECRET", "")
        self.conversations: dict[str, Conversation] = {}
        self.sites: dict[str, Site] = {}
        self.lock = threading.Lock()
        super().__init__(address, handler or Handler)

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


def flattened(message: Json) -> Json:
    parts = message["content"] if isinstance(message.get("content"), list) else []
    images = [part["image_url"]["url"] for part in parts if part.get("type") == "image_url"]
    return {**message, "content": text_of(message), **({"images": images} if images else {})}


def embedding_of(text: str, dimensions: int) -> list[float]:
    counts = [0.0] * dimensions
    for word in re.findall(r"\w+", text.lower()) or [""]:
        counts[zlib.crc32(word.encode()) % dimensions] += 1
    length = math.hypot(*counts)
    return [count / length for count in counts]


def why_unreachable(service: str) -> str:
    try:
        urllib.request.urlopen(f"http://{service}/absent", timeout=2).close()
    except urllib.error.HTTPError:
        pass  # any answer will do
    except OSError as error:
        return str(error)
    return ""


def why_unconnected(address: str, port: int) -> str:
    try:
        socket.create_connection((str(ipaddress.ip_address(address)), port), timeout=1).close()
    except OSError as error:
        return str(error)
    return ""


def message_for(reply: Json, turn: int) -> Json:
    message: Json = {"role": "assistant", "content": reply.get("text", "" if reply.get("empty") else None)}
    for index, call in enumerate(reply.get("calls", [])):
        arguments = call.get("raw") or json.dumps(call["arguments"], separators=(",", ":"))
        function = {"name": call["name"], "arguments": arguments}
        entry = {"index": index, "id": call.get("id", f"call_{turn}_{index}"), "type": "function", "function": function}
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

    def has_secret(self) -> bool:
        given = self.headers.get(SECRET_HEADER, "")
        return bool(self.server.secret) and hmac.compare_digest(given.encode(), self.server.secret.encode())

    def refuse_stranger(self) -> None:
        self.refuse(401, "this path needs the secret of the run that deployed the server")

    def route(self) -> None:
        try:
            payload = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            words = self.path.strip("/").split("/")
            if words[0] in GUARDED and not self.has_secret():
                self.refuse_stranger()
                return
            text = payload.decode()
            is_form = text and not text.startswith("{") and self.path.startswith("/site/")
            body: Json = dict(urllib.parse.parse_qsl(text)) if is_form else json.loads(text or "{}")
            match self.command, words:
                case "GET", ["health"]:
                    self.answer(200, {"status": "healthy"})
                case "GET", ["mcp"]:  # it runs as an MCPServer, which is taken to be up when it refuses this
                    self.refuse(405, "this is a model, and no MCP server")
                case "GET", ["reach", service] if KAOS_SERVICE.fullmatch(service):
                    self.answer(200, {"error": why_unreachable(service)})
                case "GET", ["reach", "pod", address]:
                    self.answer(200, {"error": why_unconnected(address, self.server.server_address[1])})
                case "POST", ["v1", "chat", "completions"] | ["direct", "v1", "chat", "completions"]:
                    self.complete(body)
                case "POST", ["v1", "embeddings"]:
                    self.embed(body)
                case "PUT", ["sites", name]:
                    if name in self.server.sites:
                        self.server.sites[name].released.set()
                    self.server.sites[name] = Site(body["answers"] or {}, self.headers.get("Authorization"))
                    self.answer(200, {})
                case "PUT", ["sites", name, "release"] if name in self.server.sites:
                    self.server.sites[name].released.set()
                    self.answer(200, {})
                case "GET", ["sites", name] if name in self.server.sites:
                    self.answer(200, {"visits": self.server.sites[name].visits})
                case method, ["site", name, *_] if name in self.server.sites:
                    self.play(self.server.sites[name], f"{method} {self.path.removeprefix(f'/site/{name}')}", body)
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
            recorded = {"requests": list(conversation.requests), "extractions": list(conversation.extractions)}
        if method != "GET":
            conversation.released.set()
        self.answer(200, recorded if method == "GET" else {})

    def play(self, site: Site, to: str, body: Json) -> None:
        with self.server.lock:
            answer = site.visit(to, dict(self.headers), body)
        if answer.get("hold"):
            site.released.wait(LONGEST_HOLD_SECONDS)
        self.send(answer.get("status", 200), "application/json", answer.get("json", "null"), answer.get("headers"))

    def embed(self, body: Json) -> None:
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        if any(UNEMBEDDABLE in text for text in texts):
            return self.refuse(400, f"a text has the word {UNEMBEDDABLE}")
        vectors = [embedding_of(text, body.get("dimensions") or DIMENSIONS) for text in texts]
        data = [{"object": "embedding", "index": i, "embedding": vector} for i, vector in enumerate(vectors)]
        usage = {"prompt_tokens": 1, "total_tokens": 1}
        return self.answer(200, {"object": "list", "model": body["model"], "data": data, "usage": usage})

    def complete(self, body: Json) -> None:
        is_direct = self.path.startswith("/direct/")
        tenant = DIRECT_TENANT if is_direct else self.server.tenant_of.get(self.headers.get("Authorization", ""))
        structured = "response_format" in body
        with self.server.lock:
            conversation = self.server.find(body["messages"])
            if conversation is None and not structured:
                return self.refuse(400, "no script has a prompt that is in these messages")
            conversation = conversation or Conversation("", tenant or "", [])
            reply = conversation.next_reply(tenant, structured)
            served = {"tenant": tenant if tenant == conversation.tenant else None, "status": reply.get("status", 200)}
            seen = {"messages": [flattened(message) for message in body["messages"]], "offered": body.get("tools", [])}
            requests = conversation.extractions if structured else conversation.requests
            requests.append({**body, **served, **seen, "at": time.monotonic()})
            turn = len(requests)
        if reply.get("hold"):
            conversation.released.wait(LONGEST_HOLD_SECONDS)
        time.sleep(reply.get("delay", 0) / NANOSECONDS)
        return self.reply(body, reply, turn)

    def reply(self, body: Json, reply: Json, turn: int) -> None:
        if "status" in reply:
            return self.refuse(reply["status"], reply.get("text", ""))

        message = message_for(reply, turn)
        finish = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        envelope = {"id": f"chatcmpl-{turn}", "created": int(time.time()), "model": body["model"]}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        whole = {**envelope, "object": "chat.completion", "choices": [{**finish, "message": message}], "usage": usage}
        how = reply.get("break")
        if body.get("stream"):
            choices = [*({"index": 0, "delta": delta} for delta in deltas_of(message)), {**finish, "delta": {}}]
            chunks = [json.dumps({**envelope, "object": "chat.completion.chunk", "choices": [c]}) for c in choices]
            chunks = chunks[:-1] if how else [*chunks, "[DONE]"]
            if how == "error":
                chunks.append(json.dumps({"error": {"message": "the model fell over", "code": 500}}))
            content_type, text = "text/event-stream", "".join(f"data: {chunk}\n\n" for chunk in chunks)
        else:
            content_type, text = "application/json", json.dumps(whole)[: -2 if how else None]
        length = {"cut": str(len(text) + 1000), "close": ""}
        return self.send(200, content_type, text, {"Content-Length": length[how]} if how in length else None)

    def refuse(self, status: int, message: str) -> None:
        self.answer(status, {"error": {"message": message, "type": "scripted_error", "code": status}})

    def answer(self, status: int, body: Json) -> None:
        self.send(status, "application/json", json.dumps(body))

    def send(self, status: int, content_type: str, text: str, more: dict[str, str] | None = None) -> None:
        payload = text.encode()
        self.send_response(status)
        headers = {"Content-Type": content_type, "Content-Length": str(len(payload)), "Connection": "close"}
        for name, value in (headers | (more or {})).items():
            if value:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)


if __name__ == "__main__":
    tenants = {name.removeprefix(KEY_PREFIX): key for name, key in os.environ.items() if name.startswith(KEY_PREFIX)}
    Recorder(("0.0.0.0", 8000), tenants).serve_forever()
