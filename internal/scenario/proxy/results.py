"""Fills {{result}}, and placeholders for its parts, into a scripted reply. The suite has parsed their paths."""

import ast
import contextlib
import json
import re
from dataclasses import dataclass
from typing import Any

from recorder import Json

PLACEHOLDER = re.compile(r"\{\{\s*result([.\[][^{}]*?)?\s*\}\}")
DELEGATION_PREFIX = "delegate_to_"


class Missing(Exception):
    """Its argument is a placeholder that the result has no value for."""


def parsed(text: str) -> Any:
    """In KAOS's string mode, a model gets a result as Python writes it."""
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return parse(text)
    return None


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@dataclass
class Newest:
    """The newest result that a model received."""

    text: str
    paths: dict[str, list[str | int]]

    def fill_reply(self, reply: Json) -> Json:
        filled: Json = self.fill(reply, keeps_type=False)
        for call, written in zip(filled.get("calls") or [], reply.get("calls") or [], strict=True):
            if not call["name"].startswith(DELEGATION_PREFIX):  # a task is always a text
                call["arguments"] = self.fill(written.get("arguments"), keeps_type=True)
        return filled

    def fill(self, value: Any, keeps_type: bool) -> Any:
        if isinstance(value, dict):
            return {key: self.fill(item, keeps_type) for key, item in value.items()}
        if isinstance(value, list):
            return [self.fill(item, keeps_type) for item in value]
        if not isinstance(value, str):
            return value
        if keeps_type and value in self.paths:
            return self.part(value)
        return PLACEHOLDER.sub(lambda found: as_text(self.part(found[0])) if found[1] else self.text, value)

    def part(self, placeholder: str) -> Any:
        if placeholder not in self.paths:  # it came with a saved value, and so is only text
            return placeholder
        value = parsed(self.text)
        for key in self.paths[placeholder]:
            is_item = isinstance(key, int) and isinstance(value, list) and -len(value) <= key < len(value)
            if not is_item and not (isinstance(value, dict) and key in value):
                raise Missing(placeholder)
            value = value[key]
        return value
