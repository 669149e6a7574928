import json
import threading
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from recorder import Recorder

SECRET = "the-runs-secret"
ORDERS = [
    ("PUT", "/conversations/red"),
    ("GET", "/conversations/red"),
    ("GET", "//conversations/red/"),
    ("PUT", "/conversations/red/release"),
    ("DELETE", "/conversations/red"),
    ("GET", "/conversations/absent"),
    ("PUT", "/sites/shop"),
    ("GET", "/sites/shop"),
    ("PUT", "/sites/shop/release"),
    ("GET", "/reach/nowhere"),
]


class Client:
    def __init__(self, port):
        self.base = f"http://127.0.0.1:{port}"
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.secret: str | None = SECRET

    def send(self, method, path, body=None, key="key-a"):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.base + path, data, {"Authorization": f"Bearer {key}"}, method=method)
        if self.secret is not None:
            request.add_header("X-Acceptance-Secret", self.secret)
        try:
            with self.opener.open(request, timeout=10) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)["error"]["message"]

    def script(self, prompt, *replies):
        body = {"prompt": prompt, "tenant": "A", "replies": replies}
        assert self.send("PUT", f"/conversations/{prompt}", body)[0] == 200

    def chat(self, *texts, key="key-a", **fields):
        messages = [{"role": "user", "content": text} for text in texts]
        return self.send("POST", "/v1/chat/completions", {"model": "m", "messages": messages, **fields}, key)

    def message(self, *texts):
        return json.loads(self.chat(*texts)[1])["choices"][0]["message"]

    def requests(self, prompt):
        return json.loads(self.send("GET", f"/conversations/{prompt}")[1])["requests"]


@pytest.fixture
def secret() -> str:
    return SECRET


@pytest.fixture
def model(secret, monkeypatch):
    monkeypatch.setenv("RECORDER_SECRET", secret)
    with Recorder(("127.0.0.1", 0), {"A": "key-a", "B": "key-b"}) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield Client(server.socket.getsockname()[1])
        server.shutdown()


def test_each_conversation_has_its_own_script_and_the_newest_prompt_decides(model):
    model.script("red", {"text": "r1"}, {"text": "r2"})
    model.script("blue", {"text": "b1", "repeats": True})

    said = [model.message(*texts)["content"] for texts in (["red"], ["red", "blue"], ["blue"], ["red", "go on"])]
    assert said == ["r1", "b1", "b1", "r2"]
    assert [len(request["messages"]) for request in model.requests("red")] == [1, 2]


def test_an_exhausted_or_missing_script_is_an_error(model):
    model.script("red")
    assert model.chat("red") == (400, "script exhausted at request 1")
    assert model.chat("green") == (400, "no script has a prompt that is in these messages")


def test_only_the_tenants_key_is_served_and_no_key_is_recorded(model):
    model.script("red", {"text": "served"})
    assert [model.chat("red", key=key)[0] for key in ("wrong", "key-b", "key-a")] == [401, 403, 200]
    assert [request["tenant"] for request in model.requests("red")] == [None, None, "A"]
    assert "key-" not in json.dumps(model.requests("red"))


def test_a_stream_carries_the_text_and_the_tool_calls(model):
    model.script("red", {"text": "seven\n up", "calls": [{"name": "add", "arguments": {"a": 1}}]})

    *events, done = [event.removeprefix("data: ") for event in model.chat("red", stream=True)[1].split("\n\n") if event]
    choices = [json.loads(event)["choices"][0] for event in events]
    assert "".join(choice["delta"].get("content", "") for choice in choices) == "seven\n up"
    assert choices[-2]["delta"]["tool_calls"][0]["function"] == {"name": "add", "arguments": '{"a":1}'}
    assert (choices[-1]["finish_reason"], done) == ("tool_calls", "[DONE]")


def test_a_held_reply_is_recorded_at_once_and_sent_on_release(model):
    model.script("red", {"status": 429, "text": "slow down", "hold": True})
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(model.chat, "red")
        while not model.requests("red") and not reply.done():
            time.sleep(0.01)
        assert not reply.done()
        model.send("POST", "/conversations/red/release")
        assert reply.result() == (429, "slow down")


def test_a_malformed_request_is_refused(model):
    assert model.send("POST", "/v1/chat/completions", {"messages": 7})[0] == 400
    assert model.send("GET", "/conversations/absent")[0] == 404


def test_it_probes_no_host_but_the_service_of_a_kaos_resource(model):
    assert model.send("GET", "/reach/" + model.base.removeprefix("http://"))[0] == 404


def test_it_dials_a_pod_by_its_address_and_never_by_a_name(model: Client) -> None:
    assert model.send("GET", "/reach/pod/127.0.0.1") == (200, '{"error": ""}')
    assert json.loads(model.send("GET", "/reach/pod/::1")[1])["error"]
    assert model.send("GET", "/reach/pod/localhost")[0] == 400


def test_a_site_plays_its_answers_and_withholds_the_token_that_scripted_it(model):
    model.send("PUT", "/sites/shop", {"answers": {"POST /pay": [{"json": "1"}, {"json": "2"}]}}, key="the-users-own")
    keys = ["the-users-own", "other", "other"]
    assert [model.send("POST", "/site/shop/pay", {"sum": 3}, key)[1] for key in keys] == ["1", "2", "2"]
    visits = json.loads(model.send("GET", "/sites/shop")[1])["visits"]
    assert [visit["headers"].get("authorization") for visit in visits] == [None, "Bearer other", "Bearer other"]
    assert (visits[0]["to"], visits[0]["body"]) == ("POST /pay", {"sum": 3})


@pytest.mark.parametrize("order", ["/sites/shop/release", "/sites/shop"])
def test_a_site_holds_an_answer_until_it_is_released_or_scripted_again(model: Client, order: str) -> None:
    answers = {"GET /slow": [{"json": "1", "hold": True}], "GET /": [{"json": "2"}]}
    model.send("PUT", "/sites/shop", {"answers": answers})
    with ThreadPoolExecutor() as pool:
        held = pool.submit(model.send, "GET", "/site/shop/slow")
        while not held.done() and "GET /slow" not in model.send("GET", "/sites/shop")[1]:
            time.sleep(0.01)
        assert model.send("GET", "/site/shop/") == (200, "2")
        assert not held.done()
        model.send("PUT", order, {"answers": {}})
        assert held.result() == (200, "1")


@pytest.mark.parametrize("given", [None, "", "wrong", SECRET[:-1], SECRET + "x", "sécret"])
def test_orders_and_records_need_the_secret_and_a_chat_does_not(model: Client, given: str | None) -> None:
    model.script("red", {"text": "as scripted"})
    model.send("PUT", "/sites/shop", {"answers": {"GET /": [{"json": "1"}]}})

    model.secret = given
    assert {model.send(method, path, {"answers": {}})[0] for method, path in ORDERS} == {401}
    assert model.message("red")["content"] == "as scripted"
    assert model.send("GET", "/site/shop/") == (200, "1")
    assert model.send("GET", "/health")[0] == 200


@pytest.mark.parametrize("secret", [""])
@pytest.mark.parametrize("given", [None, ""])
def test_with_no_secret_of_its_own_it_takes_no_order(model: Client, given: str | None) -> None:
    model.secret = given
    assert {model.send(method, path)[0] for method, path in ORDERS} == {401}


def test_no_visit_shows_the_secret(model: Client) -> None:
    model.send("PUT", "/sites/shop", {"answers": {"GET /": [{"json": "1"}]}})
    model.send("GET", "/site/shop/")
    (visit,) = json.loads(model.send("GET", "/sites/shop")[1])["visits"]
    assert SECRET not in json.dumps(visit)


def test_an_extraction_takes_only_a_structured_reply(model):
    model.script("red", {"text": "plain"}, {"text": "facts", "structured": True})
    assert "facts" in model.chat("red", response_format={})[1]
    assert "memory" in model.chat("red", response_format={})[1]
    assert model.message("red")["content"] == "plain"
    assert len(model.requests("red")) == 1


def test_embeddings_are_alike_for_texts_that_share_words(model):
    body = {"model": "m", "input": ["green tea", "Tea, green!", "black coffee"]}
    first, same, other = (
        item["embedding"] for item in json.loads(model.send("POST", "/v1/embeddings", body)[1])["data"]
    )
    assert first == same
    assert sum(a * b for a, b in zip(first, other, strict=True)) == 0
