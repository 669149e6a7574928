"""Stands between a scenario's agents and their models, tools and peers. It relays, scripts and records.

PROXY has "upstreams" for each tap, the "stubbed" taps, the agents' "goals", their providers' "rules", and "live".
The outside APIs come from entries.load.

    PUT    /turn                        {"case", "to", "kind", "text", "replies", "paths", "headers"} begins a turn
    DELETE /turn                        ends it
    GET    /turn                        how far its iteration is
    POST   /connect                     {"name", "ports"} tries a Service of this namespace
    *      /<kind>/<caller>/<name>/-/…  a tap: the kind is model, tool, peer or http

PUT and DELETE give the record since the last of them, so each exchange is in exactly one.
/turn and /connect need the run's secret, as the recorder's own orders do.
"""

import contextlib
import http.client
import itertools
import json
import os
import re
import socket
import string
import threading
import urllib.parse
import urllib.request
from collections.abc import Callable
from email.message import Message

import apis
import entries
import loops
import models
import recorder
import results
from record import Exchange, clock
from recorder import Json
from turn import Turn

IDLE_SECONDS = 1.0
UPSTREAM_SECONDS = 3600
PIECE_BYTES = 64 << 10
TAP = re.compile(r"(/(model|tool|peer|http)/([^/]+)/([^/]+)/-)(.*)")
# What probes ask for, what comes through a ModelAPI, and the recorder's own orders.
OWN_PATH = re.compile(r"/(health|ready|mcp|v1/(chat/completions|embeddings|models))|/(conversations|sites|reach)/.*")
SERVICE_NAME = re.compile(r"[a-z][a-z0-9-]*")
MODEL_PATHS = ("/chat/completions", "/responses")
HOP_HEADERS = {"host", "connection", "keep-alive", "content-length", "transfer-encoding", "accept-encoding"}
NOT_RELAYED = HOP_HEADERS | {recorder.SECRET_HEADER}

# Without urllib's other handlers, an error or a redirect comes back as it is.
opener = urllib.request.OpenerDirector()
for handler in (urllib.request.ProxyHandler(), urllib.request.HTTPHandler(), urllib.request.HTTPSHandler()):
    opener.add_handler(handler)


def why_unconnected(name: str, ports: list[int]) -> str:
    """Is "" if any of a Service's ports takes a connection."""
    problem = "it is no Service's name, or has no port"
    for port in ports if SERVICE_NAME.fullmatch(name) else []:
        try:
            socket.create_connection((name, port), timeout=1).close()
        except OSError as error:
            problem = str(error)
        else:
            return ""
    return problem


class Proxy(recorder.Recorder):
    def __init__(self, address: tuple[str, int], config: Json, routes: Json) -> None:
        self.config = config
        self.routes = routes
        self.loops = {agent: loops.Loop(agent, goal) for agent, goal in config["goals"].items()}
        self.turn = Turn()
        self.changed = threading.Condition()
        self.numbers = itertools.count(1)
        super().__init__(address, {}, Handler)

    def next_turn(self, order: Json) -> Json:
        """Gives the record of the turn that this ends."""
        with self.changed:
            last = self.turn
            self.turn = Turn(**{"case": last.case, "headers": last.headers, **order})
            if self.turn.case == last.case:
                self.turn.newest = last.newest
            self.changed.notify_all()
            left = last.left(self.config["live"])
            ended = {"case": last.case, "exchanges": last.record.as_json(), "left": left, "now": clock.now()}
        last.closed.set()
        return ended

    def is_idle(self, agent: str, question: models.Question) -> bool:
        """Is true for a request of an agent's startup loop, unless the turn is that iteration."""

        def is_at(state: str) -> bool:
            return (self.turn.to, self.turn.kind, self.turn.iteration) == (agent, "iteration", state)

        if agent not in self.loops or not self.loops[agent].asks(question, self.turn):
            return False
        if question.opens_a_run():
            if is_at("running"):
                self.turn.iteration = "ended"
            if self.changed.wait_for(lambda: is_at("awaited"), IDLE_SECONDS):
                self.turn.iteration = "running"
        return not is_at("running")


class Handler(recorder.Handler):
    server: Proxy
    disable_nagle_algorithm = True
    # The request's body, the turn in which it came, and its place in that turn's record.
    payload: bytes
    turn: Turn
    exchange: Exchange

    def __getattr__(self, name: str) -> Callable[[], None]:
        """Serves every method, since one that is refused would leave no record."""
        if name.startswith("do_"):
            return self.serve
        raise AttributeError(name)

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """The record has them, and an address may hold a key."""

    def serve(self) -> None:
        self.path = urllib.parse.quote(self.path, safe=string.punctuation, encoding="latin-1")
        with contextlib.suppress(ConnectionError):
            if OWN_PATH.fullmatch(self.path) and (self.path in ("/health", "/mcp") or not self.api_with_route()):
                self.route()
                return
            self.payload = self.read_payload()
            if self.path == "/turn" or (self.path == "/connect" and self.has_secret()):
                self.take_order()
            else:
                self.pass_on()

    do_GET = do_PUT = do_POST = do_DELETE = serve  # in place of the recorder's

    def read_payload(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def take_order(self) -> None:
        if not self.has_secret():
            self.refuse_stranger()
        elif self.path == "/connect":
            self.answer(200, {"error": why_unconnected(**json.loads(self.payload))})
        elif self.command == "GET":
            self.answer(200, {"iteration": self.server.turn.iteration})
        else:
            ended = self.server.next_turn(json.loads(self.payload or "{}"))
            self.send(200, "application/json", json.dumps(ended, ensure_ascii=False))

    def api_with_route(self) -> str | None:
        """A client that joins an absolute path to an API's address leaves the tap out."""
        request = f"{self.command} {self.path}"
        return next((name for name, routes in self.server.routes.items() if apis.route_in(routes, request)), None)

    def pass_on(self) -> None:
        found = TAP.fullmatch(self.path)
        tap, kind, caller, name, rest = found.groups() if found else ("", "", "", "", "")
        if kind == "http" and name in self.server.routes:
            self.play_api(caller, name, "/" + rest.removeprefix("/"))
        elif tap in self.server.config["upstreams"]:
            if kind == "model" and self.command == "POST" and rest.partition("?")[0].endswith(MODEL_PATHS):
                self.play_model(tap, caller, name, rest)
            else:
                self.begin(kind, caller, name, rest)
                self.relay(tap)
        elif api := self.api_with_route():
            self.play_api("", api, self.path)
        else:
            self.begin("stray", caller, name, self.path)
            self.give_error(404, f"nothing at {self.command} {self.path}")

    def begin(self, kind: str, caller: str, to: str, path: str) -> None:
        with self.server.changed:
            self.turn = self.server.turn
            exchange = Exchange(kind, caller, to, self.command, path)
            self.exchange = self.turn.record.begin(exchange, self.headers, self.payload, self.turn.headers)

    def give(self, status: int, content_type: str, text: str, more: dict[str, str] | None = None) -> None:
        """Records a reply of the proxy's own, and sends it."""
        headers = Message()
        headers["Content-Type"] = content_type
        self.turn.record.begin_reply(self.exchange, status, headers)
        self.turn.record.add(self.exchange, text.encode(), "whole")
        self.send(status, content_type, text, more)

    def give_error(self, status: int, message: str) -> None:
        error = {"error": {"message": message, "type": "scripted_error", "code": status}}
        self.give(status, "application/json", json.dumps(error), {"retry-after-ms": "1"})

    def play_api(self, caller: str, name: str, path: str) -> None:
        self.begin("http", caller, name, path)
        routes = self.server.routes[name]
        route = apis.route_in(routes, f"{self.command} {path}")
        arguments = apis.arguments_of(path, self.headers, self.payload)
        entry = entries.take(self.turn.case, f"{name} {route}", routes.get(route, []), arguments)
        if entry is None:
            self.exchange.unanswered = True
            entry = {"status": 404, "returns": "the scenario has no answer for this request"}
        self.turn.closed.wait(entries.delay_of(entry))
        content_type = "text/plain; charset=utf-8" if apis.parsed(entry["returns"]) is None else "application/json"
        self.give(entry.get("status", 200), content_type, entry["returns"])

    def play_model(self, tap: str, caller: str, agent: str, path: str) -> None:
        live = self.server.config["live"]
        try:
            question = models.question_of(path.partition("?")[0], json.loads(apis.unpacked(self.headers, self.payload)))
            refusal = None if live else models.why_refused(question, self.server.config["rules"].get(agent))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            self.begin("model", caller, agent, path)
            return self.relay(tap) if live else self.give_error(400, f"the scripted model cannot read this: {error!r}")
        with self.server.changed:
            if self.server.is_idle(agent, question):
                return self.send(200, *models.answer(question, {"text": loops.IDLE_REPLY}, 0))
            self.begin("model", caller, agent, path)
            if (result := question.newest_result()) is not None:
                self.turn.newest[agent] = result
            reply = {"status": 400, "text": refusal} if refusal else self.next_reply(agent)
        if live and "status" not in (reply or {}):
            return self.relay(tap)
        return self.play_reply(question, reply)

    def next_reply(self, agent: str) -> Json | None:
        try:
            return self.turn.next_reply(agent)
        except results.Missing as missing:
            if self.server.config["live"]:  # the real model answers in its place
                return None
            self.exchange.unfilled = str(missing)
            return {"status": 400, "text": f"the newest result has no value for {missing}"}

    def play_reply(self, question: models.Question, reply: Json | None) -> None:
        if reply is None:
            self.exchange.unanswered = True
            self.give_error(400, f"the scenario has no reply left for {self.exchange.to}")
        elif self.turn.closed.wait(entries.delay_of(reply)):
            self.refuse(400, "the turn is over")
        elif "status" in reply:
            self.give_error(reply["status"], reply["text"])
        else:
            self.give(200, *models.answer(question, reply, next(self.server.numbers)))

    def relay(self, tap: str) -> None:
        """Records each piece of the reply before the caller gets it, so that no turn can end ahead of its record."""
        upstream = self.server.config["upstreams"][tap]
        url = upstream + self.exchange.path
        headers = {name: value for name, value in self.headers.items() if name.lower() not in NOT_RELAYED}
        if tap in self.server.config["stubbed"]:
            headers[entries.CASE_HEADER] = self.turn.case
        try:
            request = urllib.request.Request(url, self.payload or None, headers, method=self.command)
            reply = opener.open(request, timeout=UPSTREAM_SECONDS)
            is_stream = reply.headers.get_content_type() == "text/event-stream"
            whole = b"" if is_stream else reply.read()
        except (OSError, ValueError, http.client.HTTPException) as error:
            self.give_error(502, f"{upstream} cannot be reached: {error}")
            return
        with reply:
            if "Location" in reply.headers:
                target = urllib.parse.urljoin(url, reply.headers["Location"])
                is_inside = target.startswith(upstream + "/")
                reply.headers.replace_header("Location", tap + target.removeprefix(upstream) if is_inside else target)
            self.turn.record.begin_reply(self.exchange, reply.status, reply.headers)
            if is_stream:
                self.relay_stream(reply)
            else:
                self.turn.record.add(self.exchange, whole, "whole")
                self.relay_head(reply, len(whole))
                self.wfile.write(whole)

    def relay_head(self, reply: http.client.HTTPResponse, length: int | None) -> None:
        self.send_response_only(reply.status)
        for name, value in reply.headers.items():
            if name.lower() not in HOP_HEADERS:
                self.send_header(name, value)
        if length is not None:
            self.send_header("Content-Length", str(length))
        self.end_headers()

    def relay_stream(self, reply: http.client.HTTPResponse) -> None:
        state = "whole"
        try:
            self.relay_head(reply, None)
            while piece := reply.read1(PIECE_BYTES):
                self.turn.record.add(self.exchange, piece)
                self.wfile.write(piece)
        except (OSError, http.client.HTTPException):
            state = "broken"
        self.turn.record.add(self.exchange, b"", state)

    def complete(self, body: Json) -> None:
        """Answers what comes through a ModelAPI, as a MemoryStore's requests do."""
        self.reply(body, recorder.NO_FACTS if "response_format" in body else {"text": "An earlier conversation."}, 0)


if __name__ == "__main__":
    Proxy(("0.0.0.0", 8000), json.loads(os.environ["PROXY"]), entries.load()).serve_forever()
