"""audit.db: where each trail ends, when each site may next be asked, and what was offered."""

import time
from pathlib import Path

from ...core.database import Database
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
DATABASE = Database("audit.db", _MIGRATIONS)


def audits_folder(profile: Profile) -> Path:
    return profile.state / "audits"


def next_request(profile: Profile, site: str) -> float:
    rows = DATABASE.select(profile, "SELECT not_before FROM sites WHERE name = ?", site)
    return rows[0][0] if rows else 0.0


def delay_requests(profile: Profile, site: str, seconds: float) -> None:
    with DATABASE.transaction(profile) as db:
        db.execute("REPLACE INTO sites VALUES (?, ?)", (site, time.time() + seconds))


def first_mentions(profile: Profile, conversation: str, papers: list[str]) -> set[str]:
    """Which of them the conversation has not mentioned before."""
    if not papers:
        return set()
    with DATABASE.transaction(profile) as db:
        db.execute("DELETE FROM offers WHERE id < (SELECT max(id) FROM offers) - ?", [_OFFERS_KEPT])
        query = "INSERT OR IGNORE INTO offers (conversation, link) VALUES (?, ?)"
        return {paper for paper in papers if db.execute(query, (conversation, paper)).rowcount}
