"""One turn's script and record. The time between two turns is one too, with no script."""

import threading
from dataclasses import dataclass, field

import results
from record import Record
from recorder import Json, count_left, take_reply


@dataclass
class Turn:
    case: str = ""
    # The agent that is addressed, and how: "chat", "task" or "iteration".
    to: str = ""
    kind: str = ""
    text: str = ""
    replies: dict[str, list[Json]] = field(default_factory=dict)
    # The keys and indexes of each placeholder for a part of a result.
    paths: dict[str, list[str | int]] = field(default_factory=dict)
    # The requests' headers to record, beside the usual ones.
    headers: list[str] = field(default_factory=list)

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
        """Raises results.Missing for a placeholder that has no value."""
        reply = take_reply(self.replies.get(agent, []))
        return reply and results.Newest(self.newest.get(agent, ""), self.paths).fill_reply(reply)
