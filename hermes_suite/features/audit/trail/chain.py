"""The trail's format: lines of JSON, each with the hash of the line before it."""

import hashlib
import json
import time
from collections.abc import Mapping
from typing import Any

from ....core.errors import SuiteError

Entry = dict[str, Any]

FORMAT = 1
FILE = "trail.jsonl"


class Broken(SuiteError):
    """The evidence is not as it was written."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def following(number: int, previous: str, kind: str, fields: Mapping[str, Any]) -> Entry:
    entry = {**fields, "n": number, "at": round(time.time(), 2), "kind": kind, "previous": previous}
    return entry | {"hash": digest(line(entry))}


def line(entry: Entry) -> bytes:
    return json.dumps(entry, sort_keys=True, separators=(",", ":")).encode() + b"\n"


def entries_of(content: bytes, head: str) -> list[Entry]:
    """The entries up to `head`, which is kept elsewhere: a chain alone cannot show a lost end."""
    entries: list[Entry] = []
    previous = ""
    for number, text in enumerate(content.splitlines(), 1):
        entry = _parsed(text, number)
        if entry.get("n") != number:
            raise Broken(f"Entry {number} of the trail is missing, or out of place.")
        if entry.get("previous") != previous:
            raise Broken(f"Entry {max(number - 1, 1)} of the trail was replaced.")
        if entry.get("format", FORMAT) != FORMAT:
            raise SuiteError("This audit was written by a newer Hermes Suite. Update the plugin.")
        entries.append(entry)
        if (previous := entry["hash"]) == head:
            return entries
    raise Broken(f"The trail was cut off after entry {len(entries)}, or rewritten.")


def _parsed(text: bytes, number: int) -> Entry:
    try:
        entry: Entry = json.loads(text)
        rest = text.replace(f',"hash":"{entry["hash"]}"'.encode(), b"", 1)
        if entry["hash"] == digest(rest + b"\n"):
            return entry
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise Broken(f"Entry {number} of the trail was edited or cut short.")
