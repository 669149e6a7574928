"""Tells the requests of an agent's startup loop from those of a turn, whatever the loop's prompt says."""

import json
import re

from models import Question
from turn import Turn

IDLE_REPLY = "Nothing to do."


def shape_of(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def delegations_to(agent: str, turn: Turn) -> list[bytes]:
    running = [e for e in turn.record.exchanges if e.kind == "peer" and e.to == agent and e.state == "open"]
    return [bytes(exchange.request.body) for exchange in running]


def is_quoted_in(text: str, bodies: list[bytes]) -> bool:
    spellings = [json.dumps(text, ensure_ascii=only_ascii).encode() for only_ascii in (True, False)]
    return any(spelling in body for body in bodies for spelling in spellings)


class Loop:
    def __init__(self, agent: str, goal: str) -> None:
        self.agent = agent
        self.goal = goal
        # The prompt with which it continues, without its numbers, once that has been seen.
        self.continuation: str | None = None

    def asks(self, question: Question, turn: Turn) -> bool:
        said = question.said("user")
        if not said or not self.is_source_of(question, said, turn):
            return False
        if question.opens_a_run() and said[-1] != self.goal:
            self.continuation = shape_of(said[-1])
        return True

    def is_source_of(self, question: Question, said: list[str], turn: Turn) -> bool:
        """Goes from the surest sign to the weakest. An agent with no memory sends no history."""
        is_addressed = turn.to == self.agent
        delegations = delegations_to(self.agent, turn)
        if is_addressed and said[-1] == turn.text:
            return False
        if IDLE_REPLY in question.said("assistant"):
            return True
        if any((is_addressed and text == turn.text) or is_quoted_in(text, delegations) for text in said):
            return False
        if self.goal in said or any(shape_of(text) == self.continuation for text in said):
            return True
        if not turn.kind or (is_addressed and turn.kind == "iteration"):
            return True
        if self.continuation is not None:
            return False
        if is_addressed:
            return turn.kind != "task"
        return bool(delegations) or not turn.replies.get(self.agent)
