"""One turn: its script, and the record of what passed the stage in it."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from recorder import Json, count_left, take_reply

MAX_TEXT = 4 << 20
STRING_RESULT = "Tool result: "
RESULT = re.compile(r"\{\{\s*result\s*\}\}")


@dataclass
class Take:
    case: str = ""
    replies: dict[str, list[Json]] = field(default_factory=dict)
    text: str = ""
    # The agent whose next iteration this turn is. It has begun at its first request, and ended at the next one's.
    iterating: str = ""
    begun: bool = False
    ended: bool = False

    events: list[Json] = field(default_factory=list)
    prompts: dict[str, dict[str, None]] = field(default_factory=dict)
    offered: dict[str, Json] = field(default_factory=dict)
    # The newest result that each agent's model received in this case.
    newest: dict[str, str] = field(default_factory=dict)
    # It orders the events' beginnings and ends.
    clock: int = 0
    closed: threading.Event = field(default_factory=threading.Event)

    def record(self) -> Json:
        left = {agent: count_left(replies) for agent, replies in self.replies.items()}
        prompts = {agent: list(texts) for agent, texts in self.prompts.items()}
        return {"events": self.events, "prompts": prompts, "offered": self.offered, "left": left, "ended": self.ended}

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def begin(self, **event: Any) -> Json:
        self.events.append({**event, "began": self.tick(), "beganAt": time.time_ns()})
        return self.events[-1]

    def end(self, event: Json, text: str, **outcome: Any) -> None:
        if "ended" not in event:
            is_kept = len(text) <= MAX_TEXT
            event.update(outcome, ended=self.tick(), endedAt=time.time_ns())
            event.update({"text": text} if is_kept else {"oversize": len(text)})

    def hear(self, agent: str, messages: list[Json]) -> None:
        texts = [m["content"] for m in messages]
        texts += [call["function"]["arguments"] for m in messages for call in m.get("tool_calls") or []]
        self.prompts.setdefault(agent, {}).update(dict.fromkeys(text[:MAX_TEXT] for text in texts))
        results = {m.get("tool_call_id"): m["content"] for m in messages if m["role"] == "tool"}
        asked = [call for e in self.events if e["kind"] == "model" and e["to"] == agent for call in e.get("calls", [])]
        waiting = [call for call in asked if "heard" not in call]
        for call, message in zip(reversed(waiting), reversed(messages), strict=False):
            if message["role"] == "user" and message["content"].startswith(STRING_RESULT):
                results[call["id"]] = message["content"].removeprefix(STRING_RESULT)
        for call in waiting:
            if call["id"] in results:
                self.newest[agent] = results[call["id"]]
                call.update(heard=results[call["id"]][:MAX_TEXT], heardAt=self.tick())

    def fill(self, agent: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.fill(agent, item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.fill(agent, item) for item in value]
        return RESULT.sub(lambda _: self.newest.get(agent, ""), value) if isinstance(value, str) else value

    def next_reply(self, agent: str, in_strings: bool) -> Json | None:
        written = take_reply(self.replies.get(agent, []))
        if written is None:
            return None
        reply: Json = self.fill(agent, written)
        if in_strings and reply.get("calls"):
            calls = [{"name": c["name"], "arguments": c.get("raw") or c["arguments"]} for c in reply.pop("calls")]
            asked = json.dumps({"tool_calls": calls})
            reply["text"] = f"{reply['text']}\n```json\n{asked}\n```" if reply.get("text") else asked
        return reply
