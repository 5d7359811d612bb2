"""How things stand, for `status` and `log`. Writes nothing."""

import sqlite3
from collections.abc import Sequence

from ...core.command import Result
from ...core.profile import Profile
from . import nudging, store
from .goals import Goal, current
from .queue import schedule
from .settings import DAILY_TOKENS, MODEL
from .sorting import allowance
from .sorting.context import THREAD_SECONDS
from .sorting.labels import NEUTRAL, NO_GOAL


def described(goals: Sequence[Goal]) -> Result:
    return {"goals": [{"number": n, **goal._asdict()} for n, goal in enumerate(goals, 1)]}


def standing(profile: Profile, now: float) -> Result:
    goals = current(profile)
    query = "SELECT * FROM messages WHERE at > ? AND label != ? ORDER BY at DESC LIMIT 1"
    latest = store.DATABASE.select(profile, query, now - THREAD_SECONDS, NEUTRAL)
    return described(goals) | {
        "now": message(latest[0], goals) if latest else None,
        "snoozed_until": nudging.snoozed_until(profile, now),
        "schedule": schedule.described(profile),
        "model": {
            "on": profile.get(MODEL),
            "failing": allowance.is_resting(profile, now),
            "tokens_today": allowance.spent_today(profile, now),
            "daily_tokens": profile.get(DAILY_TOKENS),
        },
    }


def messages(profile: Profile, last: int) -> list[Result]:
    goals, most = current(profile), min(max(last, 0), 1000)
    rows = store.DATABASE.select(profile, "SELECT * FROM messages ORDER BY id DESC LIMIT ?", most)
    return [message(row, goals) for row in rows]


def message(row: sqlite3.Row, goals: Sequence[Goal]) -> Result:
    names = {goal.id: goal.text for goal in goals} | {label: label for label in NO_GOAL}
    return {key: row[key] for key in ("at", "text", "label", "source", "theme")} | {
        "id": f"m{row['id']}",
        "sorted_as": names.get(row["label"], "an earlier goal"),
    }
