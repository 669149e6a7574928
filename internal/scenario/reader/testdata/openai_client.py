"""Has a conversation with one call in each of OpenAI's APIs, whole and streamed, and prints the four answers."""

import sys
from typing import Any

import openai

client = openai.OpenAI(base_url=sys.argv[1], api_key="made-up", max_retries=0, timeout=30)
FUNCTION = {"name": "shred", "parameters": {"type": "object"}}


def complete(streamed: bool, messages: list[Any]) -> Any:
    request = {"model": "any", "messages": messages, "tools": [{"type": "function", "function": FUNCTION}]}
    if not streamed:
        return client.chat.completions.create(**request).choices[0].message
    with client.chat.completions.stream(**request) as stream:
        return stream.get_final_completion().choices[0].message


def respond(streamed: bool, items: list[Any]) -> Any:
    request = {"model": "any", "input": items, "tools": [{"type": "function", **FUNCTION}]}
    if not streamed:
        return client.responses.create(**request)
    with client.responses.stream(**request) as stream:
        return stream.get_final_response()


for streamed in (False, True):
    question = {"role": "user", "content": "Go."}
    message = complete(streamed, [question])
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "gone"}
    print(complete(streamed, [question, message, result]).content)

    call = respond(streamed, [question]).output[0]
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "gone"}
    print(respond(streamed, [question, call, result]).output_text)
