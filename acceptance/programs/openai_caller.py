"""KAOS's own server, with a route that chats with it through the official OpenAI client, which its image has."""

import json
import os
from typing import Any

import openai
import uvicorn
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pais.server import get_app

app = get_app()
client = openai.AsyncOpenAI(base_url=os.environ["OWN_URL"] + "/v1", api_key="unused", max_retries=0)


@app.post("/official/{how}")
async def chat(how: str, text: str = "") -> dict[str, Any]:
    messages = [{"role": "user", "content": text}] if text else []
    try:
        return await (streamed(messages) if how == "streamed" else whole(messages))
    except (openai.OpenAIError, ValueError) as error:
        return {"error": f"{type(error).__name__}: {error}"}


# The client builds its types without checking them, so each reply is validated against them here.
async def whole(messages: list[Any]) -> dict[str, Any]:
    reply = await client.chat.completions.create(model="any", messages=messages)
    choice = ChatCompletion.model_validate(reply.to_dict()).choices[0]
    return {"text": choice.message.content, "finish": choice.finish_reason}


async def streamed(messages: list[Any]) -> dict[str, Any]:
    text, finish = "", None
    async for chunk in await client.chat.completions.create(model="any", messages=messages, stream=True):
        for choice in ChatCompletionChunk.model_validate(chunk.to_dict()).choices:
            content = choice.delta.content or ""
            text += "" if is_progress(content) else content
            finish = choice.finish_reason or finish
    return {"text": text, "finish": finish}


def is_progress(content: str) -> bool:
    """KAOS reports its steps as JSON among the answer's chunks."""
    try:
        report = json.loads(content)
    except ValueError:
        return False
    return isinstance(report, dict) and report.get("type") == "progress" and report.get("step") is not None


uvicorn.run(app, host="0.0.0.0", port=8000)
