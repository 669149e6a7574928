"""Chooses how a stub's tool or an outside API answers."""

import threading
from collections import Counter
from typing import Any

Json = dict[str, Any]

# The stage names the running case in this header, since times counts within a case.
CASE_HEADER = "x-acceptance-case"
NANOSECONDS = 1e9

used: Counter[tuple[str, str, int]] = Counter()
lock = threading.Lock()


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
