import base64
import gzip
import http.client
import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import entries
import loops
import proxy
import pytest
import results

SECRET = "the-runs-secret"
TOOL = "/tool/Agent.desk/shop/-"
MODEL = "/model/Agent.desk/desk/-"
API = "/http/MCPServer.shop/bank/-"
GOAL = "Water the beds."
PACKED = gzip.compress(b'{"packed": true}')
ROUTES = {
    "GET /towns/Malmö": [{"returns": "sleet"}],
    "GET /towns/G%C3%A4vle": [{"returns": "snow"}],
    "DELETE /cards": [{"when": {"n": [4, 5]}, "returns": "both"}, {"returns": "other"}],
    "POST /cards": [{"when": {"n": 4, "dry": "no"}, "returns": "made"}],
}


class Upstream(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(307 if self.path == "/moved" else 200)
        if self.path == "/moved":
            self.send_header("Location", "/mcp")
        if self.path == "/packed":
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Type", "text/event-stream" if self.path == "/stream" else "application/json")
        self.end_headers()
        if self.path == "/stream":
            self.wfile.write(b"data: one\r\r")
            self.server.released.wait(10)
        self.wfile.write(PACKED if self.path == "/packed" else b'"real"')


class Client:
    def __init__(self, server, upstream):
        self.server = server
        self.upstream = upstream

    def open(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection(*self.server.server_address, timeout=10)
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
        return connection.getresponse()

    def send(self, *request):
        with self.open(*request) as reply:
            return reply.status, reply.read()

    def order(self, method, **turn):
        return json.loads(self.send(method, "/turn", turn, {"X-Acceptance-Secret": SECRET})[1])

    def begin(self, *replies, kind="chat", text="Go."):
        return self.order("PUT", case="one", to="desk", kind=kind, text=text, replies={"desk": list(replies)})

    def ask(self, *talk, **more):
        """The talk is the user's and the model's in turn. It gives the model's text, or else the status."""
        messages = [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(talk)]
        status, body = self.send("POST", MODEL + "/v1/chat/completions", {"messages": messages, **more})
        reply = json.loads(body)
        if status != 200:
            return status
        return reply if isinstance(reply, str) else reply["choices"][0]["message"]["content"]


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setenv("RECORDER_SECRET", SECRET)
    monkeypatch.setattr(proxy, "IDLE_SECONDS", 0.01)
    servers = []

    def started(**more):
        upstream = ThreadingHTTPServer(("127.0.0.1", 0), Upstream)
        upstream.released = threading.Event()
        taps = dict.fromkeys((TOOL, MODEL), f"http://127.0.0.1:{upstream.server_port}")
        config = {"live": False, "upstreams": taps, "stubbed": [], "goals": {}, "rules": {}, **more}
        own = proxy.Proxy(("127.0.0.1", 0), config, {"bank": ROUTES})
        for server in (upstream, own):
            servers.append(server)
            threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        return Client(own, upstream)

    yield started
    for server in servers:
        server.shutdown()
        server.server_close()


def test_an_exchange_is_recorded_as_it_passed_without_its_keys(start):
    client = start()
    client.begin()
    assert client.send("POST", TOOL + "/packed", b"\xff\x00", {"Authorization": "Bearer made-up"}) == (200, PACKED)
    [exchange] = client.order("DELETE")["exchanges"]
    assert exchange["request"] == {"headers": {}, "size": 2, "bytes": "/wA="}
    assert base64.b64decode(exchange["reply"]["bytes"]) == PACKED
    assert exchange["reply"]["headers"]["content-encoding"] == "gzip"
    assert (exchange["caller"], exchange["to"], exchange["state"]) == ("Agent.desk", "shop", "whole")


def test_a_stream_is_relayed_and_recorded_before_it_ends(start):
    client = start()
    with client.open("POST", TOOL + "/stream", {}) as reply:
        assert reply.read1() == b"data: one\r\r"
        [exchange] = client.order("DELETE")["exchanges"]
        client.upstream.released.set()
    assert (exchange["state"], exchange["reply"]["text"]) == ("open", "data: one\r\r")


def test_each_exchange_is_in_one_record_even_between_turns_and_on_no_tap(start):
    client = start()
    client.send("PURGE", "/elsewhere")
    client.send("GET", "/health")
    assert [(e["kind"], e["method"]) for e in client.begin()["exchanges"]] == [("stray", "PURGE")]
    assert client.order("DELETE")["exchanges"] == []


def test_a_redirect_stays_on_its_tap(start):
    with start().open("POST", TOOL + "/moved", {}) as reply:
        assert reply.headers["Location"] == TOOL + "/mcp"


def test_a_body_that_is_too_long_is_relayed_and_marked(start, monkeypatch):
    monkeypatch.setattr("record.MAX_BODY", 5)
    client = start()
    assert client.send("POST", TOOL + "/mcp", {}) == (200, b'"real"')
    reply = client.order("DELETE")["exchanges"][0]["reply"]
    assert (reply["size"], reply["text"]) == (6, "")


@pytest.mark.parametrize(
    ("method", "path", "body", "headers", "answer"),
    [
        ("GET", "/towns/Malm%C3%B6", None, {}, b"sleet"),
        ("GET", "/towns/G%c3%a4vle", None, {}, b"snow"),
        ("DELETE", "/cards?n=4&n=5", None, {}, b"both"),
        ("DELETE", "/cards?n=5", None, {}, b"other"),
        ("POST", "/cards?dry=no", gzip.compress(b'{"n": 4}'), {"Content-Encoding": "gzip"}, b"made"),
        (
            "POST",
            "/cards?dry=no",
            b'--b\r\nContent-Disposition: form-data; name="n"\r\n\r\n4\r\n--b--\r\n',
            {"Content-Type": "multipart/form-data; boundary=b"},
            b"made",
        ),
    ],
)
def test_a_route_is_found_however_the_request_is_spelt(start, method, path, body, headers, answer):
    assert start().send(method, API + path, body, headers) == (200, answer)


def test_the_responses_api_is_scripted_with_the_newest_result(start):
    client = start()
    client.begin({"text": "It is {{result}}."})
    items = [{"type": "function_call", "call_id": "a"}, {"type": "function_call_output", "call_id": "a", "output": "9"}]
    _, body = client.send("POST", MODEL + "/v1/responses?api-version=1", {"input": items})
    assert json.loads(body)["output"][0]["content"][0]["text"] == "It is 9."


def test_a_model_with_no_reply_left_says_so(start):
    client = start()
    client.begin()
    assert client.ask("Go.") == 400
    assert client.order("DELETE")["exchanges"][0]["unanswered"]


@pytest.mark.parametrize(
    ("names", "answer"), [(["a-b_C1"], "ok"), (["a.b"], 400), (["a" * 9], 400), (["a\n"], 400), (["a", "b", "c"], 400)]
)
def test_the_scripted_model_refuses_what_its_provider_would(start, names, answer):
    client = start(rules={"desk": {"provider": "It", "toolName": "[a-zA-Z0-9_-]{1,8}", "mostTools": 2}})
    client.begin({"text": "ok"})
    assert client.ask("Go.", tools=[{"function": {"name": name}} for name in names]) == answer


def test_a_live_run_plays_each_failure_at_its_place(start):
    client = start(live=True)
    script = [{"text": "unplayed"}, {"status": 429, "text": "busy", "uses": 2}, {"text": "unplayed"}]
    client.begin(*script)
    assert [client.ask("Go.") for _ in range(5)] == ["real", 429, 429, "real", "real"]
    assert client.begin(*script)["left"] == {"desk": 0}
    client.ask("Go.")
    assert client.order("DELETE")["left"] == {"desk": 2}


@pytest.mark.parametrize("prompt", ["Round {}: carry on.", "Weiter so!"])
@pytest.mark.parametrize("history", [[], [GOAL, loops.IDLE_REPLY], ["Earlier.", "Fine."]])
def test_an_iteration_is_played_whatever_its_prompt_says(start, prompt, history):
    client = start(goals={"desk": GOAL})
    assert client.ask(GOAL) == loops.IDLE_REPLY
    client.begin({"text": "Watered."}, kind="iteration", text="")
    assert client.ask(*history, prompt.format(2)) == "Watered."
    assert client.order("GET") == {"iteration": "running"}
    assert client.ask(*history, prompt.format(3)) == loops.IDLE_REPLY
    assert client.order("GET") == {"iteration": "ended"}

    client.begin({"text": "First."}, {"text": "Second."}, kind="task", text="Weed.")
    assert client.ask(*history, prompt.format(10)) == loops.IDLE_REPLY
    assert client.ask("Weed.") == "First."
    assert client.ask("Go on with the task, or end it.") == "Second."


def test_a_loop_takes_no_reply_of_a_chat(start):
    client = start(goals={"desk": GOAL})
    client.begin({"text": "Hello."})
    assert client.ask("Never seen before.") == loops.IDLE_REPLY
    assert client.ask("Go.") == "Hello."


def test_entries_are_joined_from_their_variables(monkeypatch):
    packed = base64.b64encode(zlib.compress(b'{"lookup": []}')).decode()
    monkeypatch.setenv("ENTRIES_0", packed[:7])
    monkeypatch.setenv("ENTRIES_1", packed[7:])
    assert entries.load() == {"lookup": []}


def test_a_header_is_recorded_once_an_order_names_it(start):
    client = start()
    client.order("PUT", headers=["idempotency-key"])
    client.order("DELETE")
    client.send("GET", API + "/towns/G%C3%A4vle", None, {"Idempotency-Key": "c7", "Cookie": "made-up"})
    [exchange] = client.order("DELETE")["exchanges"]
    assert exchange["request"]["headers"] == {"idempotency-key": "c7"}


@pytest.mark.parametrize("result", ['{"ids": [7, 8], "ok": true}', "{'ids': [7, 8], 'ok': True}"])
def test_a_part_of_a_result_keeps_its_type_only_alone_in_a_tools_arguments(result):
    last, ok = "{{result.ids[-1]}}", "{{ result.ok }}"
    calls = [
        {"name": "pay", "arguments": {"id": last, "note": f"no. {last}", "all": "{{result}}"}},
        {"name": "delegate_to_clerk", "arguments": {"task": last}},
    ]
    filled = results.Newest(result, {last: ["ids", -1], ok: ["ok"]}).fill_reply({"text": ok, "calls": calls})
    assert filled["text"] == "true"
    assert [call["arguments"] for call in filled["calls"]] == [{"id": 8, "note": "no. 8", "all": result}, {"task": "8"}]


@pytest.mark.parametrize("result", ["no JSON", '{"ids": []}', '{"ids": "text"}', '{"ids": {"0": 1}}'])
def test_a_part_that_a_result_lacks_is_named_in_the_record(start, result):
    client = start()
    first = "{{result.ids[0]}}"
    client.order("PUT", case="one", replies={"desk": [{"text": first}]}, paths={first: ["ids", 0]})
    assert client.ask(messages=[{"role": "tool", "content": result}]) == 400
    [exchange] = client.order("DELETE")["exchanges"]
    assert exchange["unfilled"] == first


def test_a_service_is_tried_only_by_its_name_and_with_the_secret(start):
    client = start()
    secret = {"X-Acceptance-Secret": SECRET}
    listening = {"name": "localhost", "ports": [client.upstream.server_port]}
    assert json.loads(client.send("POST", "/connect", listening, secret)[1]) == {"error": ""}
    assert json.loads(client.send("POST", "/connect", {**listening, "name": "127.0.0.1"}, secret)[1])["error"]
    assert client.send("POST", "/connect", listening)[0] == 404
