"""Finds the route of an outside API for a request, and the arguments by which its entry is chosen."""

import email.parser
import email.policy
import json
import urllib.parse
import zlib
from email.message import Message
from typing import Any

from record import MAX_BODY
from recorder import Json

GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


def parsed(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def unpacked(headers: Message, body: bytes) -> bytes:
    """A body that cannot be unpacked stays as it is, and so fits no script."""
    if headers.get("Content-Encoding", "").lower() not in ("gzip", "x-gzip", "deflate"):
        return body
    try:
        return zlib.decompressobj(GZIP_OR_ZLIB).decompress(body, MAX_BODY)
    except zlib.error:
        return body


def pairs_of(query: str) -> list[tuple[str, str]]:
    return urllib.parse.parse_qsl(query, keep_blank_values=True)


def parts_of(request: str) -> set[tuple[str | None, str]]:
    """Takes "GET /path?a=1" apart, into its method with its path and each pair of its query."""
    start, _, query = request.partition("?")
    return {(None, urllib.parse.unquote(start)), *pairs_of(query)}


def route_in(routes: Json, request: str) -> str | None:
    """Gives the route with this path that names the most of its query, and nothing else."""
    asked = parts_of(request)
    fitting = [route for route in routes if parts_of(route) <= asked]
    return max(fitting, key=lambda route: len(parts_of(route)), default=None)


def form_of(headers: Message, body: bytes) -> list[tuple[str, str]]:
    if headers.get_content_type() == "application/x-www-form-urlencoded":
        return pairs_of(body.decode(errors="replace"))
    if headers.get_content_type() != "multipart/form-data":
        return []
    head = f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode()
    pairs = []
    for part in email.parser.BytesParser(policy=email.policy.HTTP).parsebytes(head + body).walk():
        name, value = part.get_param("name", header="content-disposition"), part.get_payload(decode=True)
        if isinstance(name, str) and isinstance(value, bytes):
            pairs.append((name, value.decode(errors="replace")))
    return pairs


def arguments_of(path: str, headers: Message, body: bytes) -> Any:
    """Joins a request's query with its JSON body or form. A repeated key has the list of its values."""
    body = unpacked(headers, body)
    as_json = parsed(body)
    values: dict[str, list[str]] = {}
    for key, value in pairs_of(path.partition("?")[2]) + (form_of(headers, body) if as_json is None else []):
        values.setdefault(key, []).append(value)
    arguments = {key: items[0] if len(items) == 1 else items for key, items in values.items()}
    if as_json is None:
        return arguments
    return arguments | as_json if isinstance(as_json, dict) else as_json
