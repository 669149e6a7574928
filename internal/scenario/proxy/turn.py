"""One turn's script and record. The time between two turns is one too, with no script."""

import re
import threading
from dataclasses import dataclass, field
from typing import Any

from record import Record
from recorder import Json, count_left, take_reply

RESULT = re.compile(r"\{\{\s*result\s*\}\}")


@dataclass
class Turn:
    case: str = ""
    # The agent that is addressed, and how: "chat", "task" or "iteration".
    to: str = ""
    kind: str = ""
    text: str = ""
    replies: dict[str, list[Json]] = field(default_factory=dict)

    record: Record = field(default_factory=Record)
    # The newest result that each agent's model received in this case.
    newest: dict[str, str] = field(default_factory=dict)
    # An iteration is "awaited", is "running" from its first request, and has "ended" at the next one's.
    iteration: str = "awaited"
    closed: threading.Event = field(default_factory=threading.Event)

    def left(self, live: bool) -> dict[str, int]:
        """Counts the replies that are still owed. A live run owes none but from its next failure on."""
        counts = {}
        for agent, queue in self.replies.items():
            start = next((i for i, reply in enumerate(queue) if "status" in reply), len(queue)) if live else 0
            counts[agent] = count_left(queue[start:])
        return counts

    def next_reply(self, agent: str) -> Json | None:
        reply: Json | None = self.fill(agent, take_reply(self.replies.get(agent, [])))
        return reply

    def fill(self, agent: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.fill(agent, item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.fill(agent, item) for item in value]
        return RESULT.sub(lambda _: self.newest.get(agent, ""), value) if isinstance(value, str) else value
