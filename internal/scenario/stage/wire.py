"""Reads what passes the stage: chat completions, MCP and A2A."""

import json
import re
import urllib.parse
from typing import Any

import recorder
from recorder import Json


def parsed(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None


def an_object(text: str | bytes) -> Json:
    value = parsed(text)
    return value if isinstance(value, dict) else {}


def request_of(request: str) -> set[tuple[str | None, str]]:
    """Takes "GET /path?a=1" apart, into its method with its path and each pair of its query."""
    start, _, query = request.partition("?")
    return {(None, start), *urllib.parse.parse_qsl(query, keep_blank_values=True)}


def arguments_of(path: str, body: str, content_type: str) -> str:
    """Gives a request's JSON body, or else its query and its form as JSON."""
    if body and (parsed(body) is not None or content_type != "application/x-www-form-urlencoded"):
        return body
    pairs = urllib.parse.parse_qsl(f"{path.partition('?')[2]}&{body}", keep_blank_values=True)
    return json.dumps(dict(pairs)) if pairs else ""


def offer_of(body: Json, messages: list[Json]) -> tuple[Json, bool]:
    """Gives each offered tool's schema, and whether they are offered in the prompt, as in KAOS's string mode."""
    system = "\n".join(m["content"] for m in messages if m["role"] == "system")
    if '{"tool_calls": [' in system and not body.get("tools"):
        return dict.fromkeys(re.findall(r"(?m)^- ([\w.-]+): ", system)), True
    return {tool["function"]["name"]: tool["function"].get("parameters") for tool in body.get("tools") or []}, False


def calls_of(message: Json, in_strings: bool) -> list[Json]:
    if not in_strings:
        return [{"id": call.get("id"), **call["function"]} for call in message.get("tool_calls") or []]
    text = recorder.text_of(message)
    fenced = re.search(r"```(?:json)?\s*(\{.*?\})\s*```", text, re.DOTALL)
    asked = an_object(fenced[1] if fenced else text[text.find("{") : text.rfind("}") + 1])
    calls = asked.get("tool_calls") or ([asked] if "arguments" in asked else [])
    named = [(str(c["name"]), c.get("arguments", {})) for c in calls if isinstance(c, dict) and "name" in c]
    return [{"id": None, "name": name, "arguments": a if isinstance(a, str) else json.dumps(a)} for name, a in named]


def completion_of(parts: list[Json]) -> tuple[Json, int | None]:
    """Joins a reply, or the chunks of a streamed one, into its message and the tokens that it used."""
    text, tokens = "", None
    calls: dict[int, Json] = {}
    for part in parts:
        tokens = (part.get("usage") or {}).get("total_tokens", tokens)
        for choice in (part.get("choices") or [])[:1]:
            piece = choice.get("message") or choice.get("delta") or {}
            text += recorder.text_of(piece)
            for position, more in enumerate(piece.get("tool_calls") or []):
                empty = {"id": more.get("id"), "function": {"name": "", "arguments": ""}}
                call = calls.setdefault(position if "message" in choice else more.get("index", 0), empty)
                for key in call["function"]:
                    call["function"][key] += (more.get("function") or {}).get(key) or ""
    return {"content": text, "tool_calls": list(calls.values())}, tokens


def joined(parts: list[Json]) -> str:
    return "".join(part.get("text", "") for part in parts)


def call_in(kind: str, path: str, body: Json) -> Json | None:
    """Describes a request that calls a tool or gives a peer a task."""
    params = body.get("params") or {}
    if kind == "tool" and body.get("method") == "tools/call":
        return {"name": params.get("name"), "args": json.dumps(params.get("arguments") or {})}
    if kind == "peer" and body.get("method") in ("SendMessage", "message/send", "tasks/send"):
        return {"args": json.dumps({"task": joined(params["message"]["parts"])})}
    if kind == "peer" and path.endswith("/chat/completions"):
        return {"args": json.dumps({"task": recorder.text_of(body["messages"][-1])}), "chat": True}
    return None


def outcome_in(reply: Json) -> Json | None:
    """Gives the text and the fate of such a call, if this is its reply."""
    result = reply.get("result")
    if isinstance(reply.get("error"), dict):
        return {"text": str(reply["error"].get("message")), "failed": True}
    if reply.get("choices"):
        return {"text": completion_of([reply])[0]["content"]}
    if not isinstance(result, dict):
        return None
    if "status" not in result:
        structured = json.dumps(result["structuredContent"]) if result.get("structuredContent") else ""
        return {"text": joined(result.get("content") or []) or structured, "failed": bool(result.get("isError"))}
    if result["status"].get("state") != "completed":
        return {"text": str(result["status"].get("message") or result["status"].get("state")), "failed": True}
    said = [joined(m["parts"]) for m in result.get("history") or [] if m.get("role") == "agent"]
    made = [joined(artifact["parts"]) for artifact in result.get("artifacts") or []]
    return {"text": next(filter(None, [*made, result.get("output"), *reversed(said)]), "")}
