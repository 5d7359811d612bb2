"""Decisions that wait for the owner. The agent can only add to them."""

import json
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .command import Call, Result
from .database import CORE
from .errors import SuiteError
from .profile import Profile
from .text import printable

MOST_ITEMS = 50


class Item(NamedTuple):
    id: str
    feature: str
    summary: str
    request: dict[str, Any]
    shown: str
    """The digest of the preview as it was when last shown, or when proposed."""


class Preview(NamedTuple):
    text: str
    digest: str


class Approvals(NamedTuple):
    """How a feature shows and carries out its own items."""

    preview: Callable[[Call, Mapping[str, Any]], Preview]
    apply: Callable[[Call, Mapping[str, Any], str], Result]
    """Must refuse if what it would do no longer has the given digest."""
    reject: Callable[[Call, Mapping[str, Any]], None] = lambda call, request: None


def add(
    profile: Profile, feature: str, summary: str, request: Mapping[str, Any], digest: str
) -> str:
    text = json.dumps(request, sort_keys=True)
    with CORE.transaction(profile, writing=True) as db:
        waiting = {(r["feature"], r["request"]): r["id"] for r in db.execute("SELECT * FROM inbox")}
        if (feature, text) in waiting:
            return f"i{waiting[feature, text]}"
        if len(waiting) >= MOST_ITEMS:
            raise SuiteError(
                "The inbox is full. The owner must first go through: hermes suite inbox"
            )
        added = db.execute(
            "INSERT INTO inbox (feature, summary, request, shown, at) VALUES (?, ?, ?, ?, ?)",
            (feature, printable(summary), text, digest, time.time()),
        )
        return f"i{added.lastrowid}"


def items(profile: Profile) -> list[Item]:
    rows = CORE.select(profile, "SELECT * FROM inbox ORDER BY id")
    return [
        Item(f"i{r['id']}", r["feature"], r["summary"], json.loads(r["request"]), r["shown"])
        for r in rows
    ]


def item(profile: Profile, name: str) -> Item:
    for found in items(profile):
        if name.lower() in (found.id, found.id[1:]):
            return found
    raise SuiteError(f"Nothing in the inbox has the id {name}. To list it: hermes suite inbox")


def mark_shown(profile: Profile, shown: Item, digest: str) -> None:
    with CORE.transaction(profile) as db:
        db.execute("UPDATE inbox SET shown = ?, announced = 1 WHERE id = ?", (digest, shown.id[1:]))


def remove(profile: Profile, decided: Item) -> None:
    with CORE.transaction(profile) as db:
        db.execute("DELETE FROM inbox WHERE id = ?", (decided.id[1:],))


def announcements(profile: Profile) -> list[str]:
    """A line for each new item, which no later call gives again."""
    query = "SELECT * FROM inbox WHERE NOT announced"
    if not CORE.select(profile, query):
        return []
    with CORE.transaction(profile, writing=True) as db:
        new = db.execute(query).fetchall()
        db.execute("UPDATE inbox SET announced = 1")
    return [f"{row['summary']}\nTo review it here: /suite approve i{row['id']}" for row in new]
