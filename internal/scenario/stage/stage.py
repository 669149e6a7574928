"""Stands between a scenario's agents, their models, tools and peers, and records what passes.

STAGE has "upstreams" for each tap, the "goals" of agents that have one, the "apis" that it serves, and "live".

    PUT    /take                        {"case", "replies", "text", "iterating"} begins a turn
    GET    /take                        its record
    DELETE /take                        its record, and ends it
    *      /<kind>/<caller>/<name>/-/…  a tap: the kind is model, tool, peer or http

/take needs the run's secret, as the recorder's own orders do.
"""

import contextlib
import http.client
import json
import os
import re
import threading
import time
import urllib.request
from collections.abc import Callable

import entries
import recorder
import wire
from recorder import Json
from take import STRING_RESULT, Take

CONFIG = json.loads(os.environ.get("STAGE", "{}"))
IDLE_SECONDS = 1.0
TAP = re.compile(r"(/(model|tool|peer|http)/([^/]+)/([^/]+)/-)(.*)")
CONTINUATION = re.compile(r"Continue working toward the goal\. This is iteration \d+\.[^.]*\.")
HOP_HEADERS = {"host", "connection", "keep-alive", "content-length", "transfer-encoding", "accept-encoding"}
NOT_RELAYED = HOP_HEADERS | {recorder.SECRET_HEADER}

# Without urllib's other handlers, an error or a redirect comes back as it is.
opener = urllib.request.OpenerDirector()
for handler in (urllib.request.ProxyHandler(), urllib.request.HTTPHandler(), urllib.request.HTTPSHandler()):
    opener.add_handler(handler)


class Stage(recorder.Handler):
    take = Take()
    changed = threading.Condition()
    disable_nagle_algorithm = True

    def serve(self) -> None:
        tap = TAP.fullmatch(self.path)
        # A client that joins an absolute path to an API's address leaves the tap out.
        api = next((name for name, routes in CONFIG["apis"].items() if self.route_in(routes, self.path)), None)
        with contextlib.suppress(ConnectionError):
            if self.path == "/take":
                self.cue()
            elif tap and tap[2] == "http" and tap[4] in CONFIG["apis"]:
                self.play_api(tap[3], tap[4], "/" + tap[5].removeprefix("/"))
            elif tap and tap[1] in CONFIG["upstreams"]:
                self.pass_on(*tap.groups())
            elif api and self.path not in ("/health", "/mcp"):
                self.play_api("", api, self.path)
            else:
                self.route()

    do_GET = do_PUT = do_POST = do_DELETE = do_PATCH = do_HEAD = do_OPTIONS = serve

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """The record has them, and an address may hold a key."""

    def payload(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def cue(self) -> None:
        payload = self.payload()
        if not self.has_secret():
            self.refuse_stranger()
            return
        with self.changed:
            last = self.take
            text = json.dumps({"now": time.time_ns()} if self.command == "PUT" else last.record())
            if self.command != "GET":
                last.closed.set()
                Stage.take = Take(**json.loads(payload)) if payload else Take(last.case)
                self.take.newest = last.newest if last.case == self.take.case else {}
                self.changed.notify_all()
        self.send(200, "application/json", text)

    def route_in(self, routes: Json, path: str) -> str | None:
        """Gives the route with this path that names the most of its query, and nothing else."""
        asked = wire.request_of(f"{self.command} {path}")
        fitting = [route for route in routes if wire.request_of(route) <= asked]
        return max(fitting, key=lambda route: len(wire.request_of(route)), default=None)

    def play_api(self, caller: str, name: str, path: str) -> None:
        take, routes = self.take, CONFIG["apis"][name]
        body = wire.arguments_of(path, self.payload().decode(errors="replace"), self.headers.get_content_type())
        with self.changed:
            event = take.begin(kind="http", caller=caller, to=name, name=f"{self.command} {path}", args=body)
        route = self.route_in(routes, path)
        found = entries.take(take.case, f"{name} {route}", routes.get(route, []), wire.parsed(body))
        entry = found or {"status": 404, "returns": "the scenario has no answer for this request"}
        take.closed.wait(entries.delay_of(entry))
        status, text = entry.get("status", 200), entry["returns"]
        with self.changed:
            take.end(event, text, failed=status >= 400, unanswered=found is None)
        self.send(status, "text/plain; charset=utf-8" if wire.parsed(text) is None else "application/json", text)

    def pass_on(self, tap: str, kind: str, caller: str, name: str, rest: str) -> None:
        take, payload = self.take, self.payload()
        body = wire.an_object(payload)
        if kind == "model" and rest.endswith("/chat/completions"):
            return self.ask_model(tap, rest, name, payload)
        with self.changed:
            call = wire.call_in(kind, rest, body)
            event = take.begin(kind=kind, caller=caller, to=name, **call) if call else {}

        def watch(status: int, text: bytes, _last: bool) -> None:
            outcome = wire.outcome_in(wire.an_object(text)) if call else None
            if outcome is None and status >= 400:
                outcome = {"text": f"status {status}: {text.decode(errors='replace')}", "failed": True}
            with self.changed:
                if call and outcome:
                    take.end(event, **outcome)
                elif call and 300 <= status < 400:  # the caller will ask again
                    take.events.remove(event)

        return self.relay(tap, rest, payload, watch)

    def relay(self, tap: str, rest: str, payload: bytes, watch: Callable[[int, bytes, bool], None]) -> None:
        """Shows watch the reply, or each event of a streamed one, before the caller gets it."""
        upstream = CONFIG["upstreams"][tap]
        headers = {name: value for name, value in self.headers.items() if name.lower() not in NOT_RELAYED}
        headers |= {entries.CASE_HEADER: self.take.case} if tap in CONFIG["stubbed"] else {}
        try:
            reply = opener.open(urllib.request.Request(upstream + rest, payload or None, headers, method=self.command))
            is_stream = reply.headers.get_content_type() == "text/event-stream"
            whole = b"" if is_stream else reply.read()
        except (OSError, http.client.HTTPException) as error:
            problem = f"{upstream} cannot be reached: {error}"
            watch(502, problem.encode(), True)
            return self.refuse(502, problem)
        with reply:
            if not is_stream:
                watch(reply.status, whole, True)
            self.send_response_only(reply.status)
            for name, value in reply.headers.items():
                if name.lower() not in HOP_HEADERS:
                    self.send_header(name, value.replace(upstream, tap) if name.lower() == "location" else value)
            if not is_stream:
                self.send_header("Content-Length", str(len(whole)))
            self.end_headers()
            self.wfile.write(whole)
            with contextlib.suppress(http.client.HTTPException):
                for line in reply if is_stream else []:
                    if line.startswith(b"data:"):
                        watch(reply.status, line[5:], line[5:].strip() == b"[DONE]")
                    self.wfile.write(line)
        return None

    def is_idle(self, agent: str, messages: list[Json]) -> bool:
        """Is true for a request of an agent's startup loop, unless this turn is that iteration."""
        said = [m for m in messages if m["role"] == "user" and not m["content"].startswith(STRING_RESULT)][-1:]
        if not said or agent not in CONFIG["goals"] or said[0]["content"] == self.take.text:
            return False
        if said[0]["content"] != CONFIG["goals"][agent] and not CONTINUATION.fullmatch(said[0]["content"]):
            return False
        if said[0] is messages[-1]:  # an iteration begins
            self.take.ended |= self.take.iterating == agent and self.take.begun
            if self.changed.wait_for(lambda: self.take.iterating == agent and not self.take.begun, IDLE_SECONDS):
                self.take.begun = True
        return not (self.take.iterating == agent and self.take.begun and not self.take.ended)

    def ask_model(self, tap: str, rest: str, agent: str, payload: bytes) -> None:
        body = json.loads(payload)
        messages = [recorder.flattened(message) for message in body["messages"]]
        offer, in_strings = wire.offer_of(body, messages)
        with self.changed:
            if self.is_idle(agent, messages):
                return self.reply(body, {"text": "Nothing to do."}, 0)
            take = self.take
            take.hear(agent, messages)
            take.offered.setdefault(agent, {}).update(offer)
            event = take.begin(kind="model", to=agent, inStrings=in_strings)
            reply = None if CONFIG["live"] else take.next_reply(agent, in_strings)

        def end(status: int, message: Json, tokens: int | None = None) -> None:
            calls = wire.calls_of(message, in_strings)
            for index, call in enumerate(calls):
                call.update(id=call["id"] or f"{event['began']}.{index}", offered=call["name"] in offer)
            with self.changed:
                take.end(event, recorder.text_of(message), status=status, calls=calls, tokens=tokens)

        parts: list[Json] = []

        def watch(status: int, text: bytes, last: bool) -> None:
            parts.append(wire.an_object(text))
            if status >= 400:
                end(status, {"content": text.decode(errors="replace")}, 0)
            elif last:
                end(status, *wire.completion_of(parts))

        if CONFIG["live"]:
            return self.relay(tap, rest, payload, watch)
        if reply is None:
            event["unanswered"] = True
            reply = {"status": 400, "text": f"the scenario has no reply left for {agent}"}
        if take.closed.wait(entries.delay_of(reply)):
            return self.refuse(400, "the turn is over")
        end(reply.get("status", 200), recorder.message_for(reply, event["began"]))
        if "status" not in reply:
            return self.reply(body, reply, event["began"])
        refusal = json.dumps({"error": {"message": reply["text"], "type": "scripted_error", "code": reply["status"]}})
        return self.send(reply["status"], "application/json", refusal, {"retry-after-ms": "1"})

    def complete(self, body: Json) -> None:
        """Answers what comes through a ModelAPI, as a MemoryStore's requests do."""
        self.reply(body, recorder.NO_FACTS if "response_format" in body else {"text": "An earlier conversation."}, 0)


if __name__ == "__main__":
    recorder.Recorder(("0.0.0.0", 8000), {}, Stage).serve_forever()
