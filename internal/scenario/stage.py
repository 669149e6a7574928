"""The recording model for a scenario: each agent gets its own replies, and the calls that they lead to are followed.

An agent asks for the model "agent/<its name>". STAGE_GOALS has the startup goal of each agent that has one.

    PUT /turn   {"replies", "text", "iterating"} begins a turn
    GET /turn   what has happened in it
"""

import json
import os
import re
import threading
from dataclasses import dataclass, field
from typing import Any

import recorder
from recorder import Json

IDLE_SECONDS = 1.0
STRING_RESULT = "Tool result: "
CONTINUATION = re.compile(r"Continue working toward the goal\. This is iteration \d+\.[^.]*\.")


@dataclass
class Turn:
    replies: dict[str, list[Json]] = field(default_factory=dict)
    text: str = ""
    # The agent whose next iteration this turn is. It has begun at its first request, and ended at the next one's.
    iterating: str = ""
    begun: bool = False
    ended: bool = False
    answer: str = ""
    calls: list[Json] = field(default_factory=list)
    prompts: dict[str, list[str]] = field(default_factory=dict)
    unanswered: list[str] = field(default_factory=list)
    newest: dict[str, str] = field(default_factory=dict)

    def hear(self, agent: str, messages: list[Json]) -> None:
        heard = self.prompts.setdefault(agent, [])
        heard += [text for text in dict.fromkeys(m["content"] for m in messages) if text not in heard]
        results = {m.get("tool_call_id"): m["content"] for m in messages if m["role"] == "tool"}
        waiting = [call for call in self.calls if call["agent"] == agent and "result" not in call]
        for call, message in zip(reversed(waiting), reversed(messages), strict=False):
            if message["role"] == "user" and message["content"].startswith(STRING_RESULT):
                results[call["id"]] = message["content"].removeprefix(STRING_RESULT)
        for call in waiting:
            if call["id"] in results:
                call["result"] = self.newest[agent] = results[call["id"]]

    def fill(self, agent: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.fill(agent, item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.fill(agent, item) for item in value]
        return value.replace("{{result}}", self.newest.get(agent, "")) if isinstance(value, str) else value

    def next_reply(self, agent: str, body: Json, messages: list[Json]) -> Json:
        self.hear(agent, messages)
        if not self.replies.get(agent):
            self.unanswered.append(agent)
            return {"status": 400, "text": f"the scenario has no reply left for {agent}"}
        reply: Json = self.fill(agent, self.replies[agent].pop(0))
        system = "\n".join(m["content"] for m in messages if m["role"] == "system")
        in_strings = '{"tool_calls": [' in system and not body.get("tools")
        offered = [tool["function"]["name"] for tool in body.get("tools", [])]
        offered += re.findall(r"(?m)^- ([\w.-]+): ", system) if in_strings else []
        for call in reply.get("calls", []):
            call["id"] = f"call_{len(self.calls)}"
            self.calls.append({**call, "agent": agent, "offered": offered})
        if agent == self.iterating:
            self.answer = reply.get("text", "")
        if in_strings and "calls" in reply:
            return {"text": json.dumps({"tool_calls": reply["calls"]})}
        return reply


class Stage(recorder.Handler):
    turn = Turn()
    changed = threading.Condition()
    goals: dict[str, str] = json.loads(os.environ.get("STAGE_GOALS", "{}"))

    def do_PUT(self) -> None:
        with self.changed:
            Stage.turn = Turn(**json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.changed.notify_all()
        self.answer(200, {})

    def do_GET(self) -> None:
        if self.path != "/turn":
            return self.route()
        with self.changed:
            text = json.dumps(vars(self.turn))
        return self.send(200, "application/json", text)

    def choose(self, body: Json) -> Json:
        kind, _, agent = body["model"].rpartition("/")
        if not kind.endswith("agent"):  # a MemoryStore
            return recorder.NO_FACTS if "response_format" in body else {"text": "An earlier conversation."}
        messages = [recorder.flattened(message) for message in body["messages"]]
        said = [m for m in messages if m["role"] == "user" and not m["content"].startswith(STRING_RESULT)][-1]
        with self.changed:
            from_loop = said["content"] == self.goals.get(agent) or CONTINUATION.fullmatch(said["content"])
            if agent not in self.goals or not from_loop or said["content"] == self.turn.text:
                return self.turn.next_reply(agent, body, messages)
            if said is messages[-1]:  # an iteration begins
                self.turn.ended |= self.turn.iterating == agent and self.turn.begun
                if self.changed.wait_for(lambda: self.turn.iterating == agent and not self.turn.begun, IDLE_SECONDS):
                    self.turn.begun = True
            playing = self.turn.iterating == agent and self.turn.begun and not self.turn.ended
            return self.turn.next_reply(agent, body, messages) if playing else {"text": "Nothing to do."}

    def complete(self, body: Json) -> None:
        self.reply(body, self.choose(body), 0)


if __name__ == "__main__":
    recorder.Recorder(("0.0.0.0", 8000), {}, Stage).serve_forever()
