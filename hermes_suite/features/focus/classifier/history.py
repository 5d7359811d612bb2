"""What the stored messages say about the next one."""

import json
import sqlite3
from collections.abc import Mapping, Sequence

from ....core.profile import Profile
from ....core.text import truncate
from .. import store
from ..goals import Goal
from .labels import (
    DETOUR,
    NEUTRAL,
    NO_GOAL,
    THEME_LENGTH,
    Classification,
    Example,
    History,
    Source,
    Thread,
)

THREAD_SECONDS = 30 * 60
_EXAMPLES = {Source.OWNER: 200, Source.MODEL: 200, Source.MEANING: 60, Source.WORDS: 60}
_PARKED, _VOCABULARY = 200, "vocabulary"


def load_history(
    profile: Profile, goals: Sequence[Goal], now: float, conversation: str = ""
) -> History:
    with store.DATABASE.transaction(profile) as db:
        subject, earlier = current_thread(db, conversation, goals, now), _examples(db, goals)
    return History(goals, subject, earlier, vocabulary(profile))


def vocabulary(profile: Profile) -> dict[str, str]:
    return dict(json.loads(store.mark(profile, _VOCABULARY) or "{}"))


def keep_vocabulary(profile: Profile, by_goal: Mapping[str, str]) -> None:
    store.set_mark(profile, _VOCABULARY, json.dumps(by_goal))


def current_thread(
    db: sqlite3.Connection, conversation: str, goals: Sequence[Goal], now: float
) -> Thread | None:
    query = "SELECT * FROM messages WHERE conversation = ? AND label != ? ORDER BY id DESC LIMIT 20"
    last, *_ = rows = db.execute(query, (conversation, NEUTRAL)).fetchall() or [None]
    if (
        not last
        or now - last["at"] > THREAD_SECONDS + last["seconds"]
        or not label_holds(last, goals)
    ):
        return None
    first = db.execute("SELECT * FROM messages WHERE id = ?", (last["follows"],)).fetchone() or last
    goal = next((row["label"] for row in rows if row and row["label"] not in NO_GOAL), "")
    return Thread(
        first["id"], f"{first['text']}\n{last['text']}", classification_of(last), goal=goal
    )


def _examples(db: sqlite3.Connection, goals: Sequence[Goal]) -> list[Example]:
    """To park something is to call it a detour."""
    query = "SELECT * FROM messages WHERE source = ? ORDER BY id DESC LIMIT ?"
    rows = [row for limit in _EXAMPLES.items() for row in db.execute(query, limit)]
    rows.sort(key=lambda row: -row["id"])
    query = "SELECT substr(text, 1, 400) FROM items WHERE at > ? ORDER BY id DESC LIMIT ?"
    return [
        Example(row["text"], classification_of(row)) for row in rows if label_holds(row, goals)
    ] + [
        Example(text, Classification(DETOUR, Source.PARKED, truncate(text, THEME_LENGTH)))
        for (text,) in db.execute(query, (newest_goal_time(goals), _PARKED))
    ]


def label_holds(row: sqlite3.Row, goals: Sequence[Goal]) -> bool:
    """Whether its label still does: what was a detour may be what a newer goal is about."""
    if row["label"] == DETOUR:
        return bool(row["at"] >= newest_goal_time(goals))
    return row["label"] in (*NO_GOAL, *(goal.id for goal in goals))


def newest_goal_time(goals: Sequence[Goal]) -> float:
    return max(goal.since for goal in goals)


def classification_of(row: sqlite3.Row) -> Classification:
    return Classification(row["label"], row["source"], row["theme"])
