"""Plays a scripted model on OpenAI's chat and Responses APIs. It reads no more of a request than a script needs."""

import json
import re
import time
from dataclasses import dataclass

import recorder
from recorder import Json

# In KAOS's string mode, the tools are offered in the prompt, and their results come as the user's messages.
STRING_OFFER = '{"tool_calls": ['
STRING_RESULT = "Tool result: "


@dataclass
class Question:
    """A request to a model."""

    body: Json
    is_chat: bool
    # Each has a role and a text. A result has the role "tool", and a call the role "assistant" with no text.
    messages: list[tuple[str, str]]
    in_strings: bool = False

    def said(self, role: str) -> list[str]:
        return [text for speaker, text in self.messages if speaker == role]

    def newest_result(self) -> str | None:
        for role, text in reversed(self.messages):
            if role in ("tool", "assistant"):
                return text if role == "tool" else None
        return None

    def opens_a_run(self) -> bool:
        """Is false where the user's message only follows up a result or an empty reply."""
        talk = [("user", ""), *(message for message in self.messages if message[0] not in ("system", "developer"))]
        if len(talk) < 2 or talk[-1][0] != "user":
            return False
        role, text = talk[-2]
        return role == "user" or (role == "assistant" and text != "")

    def tool_names(self) -> list[str]:
        tools = [tool.get("function", tool) for tool in self.body.get("tools") or []]
        return [tool["name"] for tool in tools if "name" in tool]


def question_of(path: str, body: Json) -> Question:
    if path.endswith("/responses"):
        given = body.get("input") or []
        items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        return Question(body, False, [message_of(item) for item in items])
    question = Question(body, True, [(m["role"], recorder.text_of(m)) for m in body["messages"]])
    question.in_strings = not body.get("tools") and any(STRING_OFFER in text for text in question.said("system"))
    for index, (role, text) in enumerate(question.messages):
        if question.in_strings and role == "user" and text.startswith(STRING_RESULT):
            question.messages[index] = ("tool", text.removeprefix(STRING_RESULT))
    return question


def message_of(item: Json) -> tuple[str, str]:
    if "output" in item:
        return "tool", recorder.text_of({"content": item["output"]})
    return item.get("role", "assistant"), recorder.text_of(item)


def why_refused(question: Question, rules: Json | None) -> str | None:
    """Gives the reason for which the real provider would answer 400."""
    if rules is None:
        return None
    names = question.tool_names()
    if len(names) > rules["mostTools"]:
        return f"{rules['provider']} refuses {len(names)} tools in one request; offer at most {rules['mostTools']}"
    for name in names:
        if not re.fullmatch(rules["toolName"], name):
            return f"{rules['provider']} refuses the tool name {name!r}; rename it to match {rules['toolName']}"
    return None


def answer(question: Question, reply: Json, number: int) -> tuple[str, str]:
    """Gives the content type and the body of a scripted reply. The number makes its ids unique."""
    message = recorder.message_for(in_strings(reply) if question.in_strings else reply, number)
    if question.is_chat:
        whole, events = completion(question.body, message, number)
    else:
        whole, events = response(question.body, message, number)
    if question.body.get("stream"):
        return "text/event-stream", "".join(events)
    return "application/json", json.dumps(whole)


def in_strings(reply: Json) -> Json:
    if not reply.get("calls"):
        return reply
    calls = [{"name": call["name"], "arguments": call.get("raw") or call["arguments"]} for call in reply["calls"]]
    asked = json.dumps({"tool_calls": calls})
    return {"text": f"{reply['text']}\n```json\n{asked}\n```" if reply.get("text") else asked}


def completion(body: Json, message: Json, number: int) -> tuple[Json, list[str]]:
    envelope = {"id": f"chatcmpl-{number}", "created": int(time.time()), "model": body.get("model", "")}
    finish = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    whole = {**envelope, "object": "chat.completion", "choices": [{**finish, "message": message}], "usage": usage}
    if not body.get("stream"):
        return whole, []
    choices = [*({"index": 0, "delta": delta} for delta in recorder.deltas_of(message)), {**finish, "delta": {}}]
    chunks = [json.dumps({**envelope, "object": "chat.completion.chunk", "choices": [choice]}) for choice in choices]
    return whole, [f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"]]


def response(body: Json, message: Json, number: int) -> tuple[Json, list[str]]:
    output: list[Json] = []
    if message["content"] is not None:
        part = {"type": "output_text", "text": message["content"], "annotations": []}
        output.append({"type": "message", "id": f"msg_{number}", "role": "assistant", "content": [part]})
    for call in message.get("tool_calls", []):
        output.append({"type": "function_call", "id": f"fc_{call['id']}", "call_id": call["id"], **call["function"]})
    usage = {
        "input_tokens": 1,
        "output_tokens": 1,
        "total_tokens": 2,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    whole = {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": int(time.time()),
        "status": "completed",
        "model": body.get("model", ""),
        "output": [{**item, "status": "completed"} for item in output],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": usage,
    }
    numbered = [{**event, "sequence_number": n} for n, event in enumerate(events_of(whole))]
    return whole, [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in numbered]


def events_of(whole: Json) -> list[Json]:
    begun: Json = {**whole, "status": "in_progress", "output": [], "usage": None}
    events: list[Json] = [{"type": "response.created", "response": begun}]
    for index, item in enumerate(whole["output"]):
        empty: Json = {"content": []} if item["type"] == "message" else {"arguments": ""}
        events.append({"type": "response.output_item.added", "output_index": index, "item": {**item, **empty}})
        events += [{**event, "output_index": index, "item_id": item["id"]} for event in events_inside(item)]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    return [*events, {"type": "response.completed", "response": whole}]


def events_inside(item: Json) -> list[Json]:
    if item["type"] == "function_call":
        return [
            {"type": "response.function_call_arguments.delta", "delta": item["arguments"]},
            {"type": "response.function_call_arguments.done", "name": item["name"], "arguments": item["arguments"]},
        ]
    part = item["content"][0]
    return [
        {"type": "response.content_part.added", "content_index": 0, "part": {**part, "text": ""}},
        {"type": "response.output_text.delta", "content_index": 0, "delta": part["text"], "logprobs": []},
        {"type": "response.output_text.done", "content_index": 0, "text": part["text"], "logprobs": []},
        {"type": "response.content_part.done", "content_index": 0, "part": part},
    ]
