"""audit.db: where each trail ends, when each site may next be asked, and what was offered."""

import sqlite3
import time
from contextlib import AbstractContextManager
from pathlib import Path

from ...core import database
from ...core.profile import Profile

_OFFERS_KEPT = 2000
_MIGRATIONS = (
    (
        """CREATE TABLE audits (
            id INTEGER PRIMARY KEY AUTOINCREMENT, paper TEXT NOT NULL, job INTEGER,
            entries INTEGER NOT NULL DEFAULT 0, head TEXT NOT NULL DEFAULT '',
            size INTEGER NOT NULL DEFAULT 0)""",
        "CREATE TABLE sites (name TEXT PRIMARY KEY, not_before REAL NOT NULL)",
        """CREATE TABLE offers (
            id INTEGER PRIMARY KEY, conversation TEXT NOT NULL, link TEXT NOT NULL,
            UNIQUE (conversation, link))""",
    ),
)


def audits_folder(profile: Profile) -> Path:
    return profile.state / "audits"


def transaction(profile: Profile) -> AbstractContextManager[sqlite3.Connection]:
    return database.transaction(profile.state / "audit.db", _MIGRATIONS)


def select(profile: Profile, sql: str, *values: object) -> list[sqlite3.Row]:
    return database.select(profile.state / "audit.db", _MIGRATIONS, sql, *values)


def next_request(profile: Profile, site: str) -> float:
    rows = select(profile, "SELECT not_before FROM sites WHERE name = ?", site)
    return rows[0][0] if rows else 0.0


def delay_requests(profile: Profile, site: str, seconds: float) -> None:
    with transaction(profile) as db:
        db.execute("REPLACE INTO sites VALUES (?, ?)", (site, time.time() + seconds))


def first_mentions(profile: Profile, conversation: str, papers: list[str]) -> set[str]:
    """Which of them the conversation has not mentioned before."""
    if not papers:
        return set()
    with transaction(profile) as db:
        db.execute("DELETE FROM offers WHERE id < (SELECT max(id) FROM offers) - ?", [_OFFERS_KEPT])
        query = "INSERT OR IGNORE INTO offers (conversation, link) VALUES (?, ?)"
        return {paper for paper in papers if db.execute(query, (conversation, paper)).rowcount}
