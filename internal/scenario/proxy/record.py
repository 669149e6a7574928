"""Keeps exchanges as they passed. The suite's reader, in Go, works out what they mean."""

import base64
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message

from recorder import Json

MAX_BODY = 32 << 20
MAX_RECORD = 96 << 20
# These say how to read a body, and for which user it is. Any other may hold a key, so only an order adds it.
KEPT_HEADERS = ("content-type", "content-encoding", "location", "mcp-session-id", "last-event-id", "x-principal")


class Clock:
    """Gives nanoseconds, and never the same twice, so that they also put things in order."""

    def __init__(self) -> None:
        self.last = 0
        self.lock = threading.Lock()

    def now(self) -> int:
        with self.lock:
            self.last = max(self.last + 1, time.time_ns())
            return self.last


clock = Clock()


@dataclass
class Half:
    """A request or a reply. A size above the body's length says that the body was too long to keep."""

    headers: dict[str, str] = field(default_factory=dict)
    body: bytearray = field(default_factory=bytearray)
    size: int = 0

    def keep_headers(self, headers: Message, more: Iterable[str] = ()) -> None:
        names = [name for name in (*KEPT_HEADERS, *more) if name in headers]
        self.headers = {name: ", ".join(headers.get_all(name, [])) for name in names}

    def as_json(self) -> Json:
        try:  # as a text, so that the suite's evidence can mask its secrets
            body = {"text": self.body.decode()}
        except UnicodeDecodeError:
            body = {"bytes": base64.b64encode(self.body).decode()}
        return {"headers": self.headers, "size": self.size, **body}


@dataclass
class Exchange:
    kind: str
    caller: str
    to: str
    method: str
    path: str
    request: Half = field(default_factory=Half)
    reply: Half = field(default_factory=Half)
    status: int = 0
    began: int = field(default_factory=clock.now)
    # When the newest piece of the reply came.
    replied: int = 0
    # "open", "whole" or "broken".
    state: str = "open"
    # The scenario had no reply, route or entry for it.
    unanswered: bool = False
    # A placeholder of its scripted reply that had no value.
    unfilled: str = ""

    def as_json(self) -> Json:
        return {**vars(self), "request": self.request.as_json(), "reply": self.reply.as_json()}


class Record:
    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []
        self.room = MAX_RECORD
        self.lock = threading.Lock()

    def begin(self, exchange: Exchange, headers: Message, body: bytes, more_headers: Iterable[str]) -> Exchange:
        with self.lock:
            exchange.request.keep_headers(headers, more_headers)
            self.keep(exchange.request, body)
            exchange.began = clock.now()
            self.exchanges.append(exchange)
        return exchange

    def begin_reply(self, exchange: Exchange, status: int, headers: Message) -> None:
        with self.lock:
            exchange.status = status
            exchange.reply.keep_headers(headers)

    def add(self, exchange: Exchange, piece: bytes, state: str = "open") -> None:
        with self.lock:
            self.keep(exchange.reply, piece)
            exchange.state = state
            if piece or not exchange.replied:
                exchange.replied = clock.now()

    def keep(self, half: Half, piece: bytes) -> None:
        cost = len(piece) + piece.count(b'"') + piece.count(b"\\")  # as JSON
        if half.size == len(half.body) and half.size + len(piece) <= MAX_BODY and cost <= self.room:
            half.body += piece
            self.room -= cost
        half.size += len(piece)

    def as_json(self) -> list[Json]:
        with self.lock:
            return [exchange.as_json() for exchange in self.exchanges]
