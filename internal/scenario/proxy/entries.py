"""Chooses how a stub's tool or an outside API answers."""

import base64
import itertools
import json
import os
import threading
import zlib
from collections import Counter
from typing import Any

Json = dict[str, Any]

# The proxy names the running case in this header, since times counts within a case.
CASE_HEADER = "x-acceptance-case"
NANOSECONDS = 1e9

used: Counter[tuple[str, str, int]] = Counter()
lock = threading.Lock()


def load() -> Json:
    """Joins ENTRIES_0, ENTRIES_1 and so on, since Linux lets one variable hold only 128 KiB."""
    pieces = itertools.takewhile(bool, (os.environ.get(f"ENTRIES_{n}", "") for n in itertools.count()))
    loaded: Json | None = json.loads(zlib.decompress(base64.b64decode("".join(pieces))))
    return loaded or {}


def fits(wanted: object, given: object) -> bool:
    """A stub declares no types, so 7 and "7" are the same to it."""
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(key in given and fits(item, given[key]) for key, item in wanted.items())
    if isinstance(wanted, list):
        return isinstance(given, list) and len(given) == len(wanted) and all(map(fits, wanted, given))
    return isinstance(wanted, bool) == isinstance(given, bool) and (wanted == given or str(wanted) == str(given))


def take(case: str, name: str, entries: list[Json], arguments: object) -> Json | None:
    with lock:
        for index, entry in enumerate(entries):
            is_left = "times" not in entry or used[case, name, index] < entry["times"]
            if is_left and ("when" not in entry or fits(entry["when"], arguments)):
                used[case, name, index] += 1
                return entry
    return None


def delay_of(entry: Json) -> float:
    return float(entry.get("delay", 0) / NANOSECONDS)
