"""habits.db: what this machine has noticed, approved, sent and trained."""

import json
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ...core.database import Database
from ...core.errors import SuiteError
from ...core.profile import Profile
from ...similarity.words import words
from .habit import Habit, Sided, fingerprint, from_record, stems
from .settings import RECORDS

PROPOSED_AT, SENT_FROM = 0.75, 0.3
"""Strengths. Only releases before 0.4.0 weakened a habit."""

_MOST_FORGOTTEN = 2000

_MIGRATIONS = (
    (
        """CREATE TABLE habits (
            id TEXT PRIMARY KEY, habit TEXT NOT NULL, decision TEXT NOT NULL,
            strength REAL NOT NULL, pinned INTEGER NOT NULL, at REAL NOT NULL,
            applied INTEGER NOT NULL DEFAULT 0, followed INTEGER NOT NULL DEFAULT 0,
            broken INTEGER NOT NULL DEFAULT 0, caught INTEGER NOT NULL DEFAULT 0,
            repeated INTEGER NOT NULL DEFAULT 0)""",
        """CREATE TABLE evidence (
            habit TEXT NOT NULL, mark TEXT NOT NULL, against INTEGER NOT NULL, kind TEXT NOT NULL,
            quote TEXT NOT NULL, request TEXT NOT NULL, command TEXT NOT NULL,
            conversation TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (habit, mark))""",
        # Hashes of all that was ever counted, so that nothing forgotten is learnt again.
        "CREATE TABLE seen (mark TEXT NOT NULL UNIQUE)",
        """CREATE TABLE told (
            conversation TEXT NOT NULL, session TEXT NOT NULL, habit TEXT NOT NULL,
            digest TEXT NOT NULL, context INTEGER NOT NULL,
            UNIQUE (conversation, session, habit))""",
        "CREATE TABLE versions (number INTEGER PRIMARY KEY AUTOINCREMENT, version TEXT NOT NULL)",
        """CREATE TABLE routes (
            version INTEGER NOT NULL, kind TEXT NOT NULL, live INTEGER NOT NULL DEFAULT 0,
            tried INTEGER NOT NULL DEFAULT 0, agreed INTEGER NOT NULL DEFAULT 0,
            answered INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (version, kind))""",
        """CREATE TABLE routed (
            id INTEGER PRIMARY KEY, version INTEGER NOT NULL, kind TEXT NOT NULL,
            outcome TEXT NOT NULL, at REAL NOT NULL)""",
        "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ),
    (
        "ALTER TABLE habits ADD stops TEXT NOT NULL DEFAULT '[]'",
        "ALTER TABLE habits ADD offer TEXT NOT NULL DEFAULT '[]'",
        "ALTER TABLE habits ADD allowed_until REAL NOT NULL DEFAULT 0",
        # So that the next turn looks at each record, and offers to enforce it.
        "DELETE FROM notes WHERE name = 'records'",
    ),
)
DATABASE = Database("habits.db", _MIGRATIONS, ("secure_delete = ON",))

State = Literal["emerging", "proposed", "active", "weakened", "removed", "declined"]


@dataclass
class Known:
    id: str
    habit: Habit
    decision: Literal["", "approved", "declined"] = ""
    """The owner's, on exactly this `habit`."""
    strength: float = 0.0
    pinned: bool = False
    """The user named its scope, so evidence from elsewhere does not widen it."""
    at: float = 0.0
    applied: int = 0
    followed: int = 0
    broken: int = 0
    caught: int = 0
    repeated: int = 0
    stops: list[str] = field(default_factory=list)
    """Patterns, in force while the habit is active."""
    offer: list[str] = field(default_factory=list)
    """Other patterns for an approved habit, which wait for the owner."""
    allowed_until: float = 0.0

    @property
    def settled_mark(self) -> str:
        """Seen once the owner or the model has said what these words should stop."""
        return fingerprint("settled", self.id, self.habit.digest)

    def state(self, profile: Profile) -> State:
        if not self.decision:
            return "proposed" if self.strength >= PROPOSED_AT else "emerging"
        if self.decision == "declined":
            return "declined"
        recorded = from_record(RECORDS.get(profile, self.id))
        if not recorded or recorded.digest != self.habit.digest:
            return "removed"
        return "active" if self.strength >= SENT_FROM else "weakened"


def change(profile: Profile, sql: str, *values: object) -> None:
    with DATABASE.transaction(profile, writing=True) as db:
        db.execute(sql, values)


def keep_newest(db: sqlite3.Connection, table: str, count: int) -> None:
    db.execute(f"DELETE FROM {table} WHERE rowid <= (SELECT max(rowid) FROM {table}) - {count}")


def known_from(row: sqlite3.Row) -> Known:
    lists = {name: json.loads(row[name]) for name in ("stops", "offer")}
    return Known(**{**row, **lists, "habit": Habit(**json.loads(row["habit"]))})


def habits(profile: Profile, where: str = "1", *values: object) -> list[Known]:
    query = f"SELECT * FROM habits WHERE {where} ORDER BY strength DESC, at DESC"
    return [known_from(row) for row in DATABASE.select(profile, query, *values)]


def approved(profile: Profile) -> list[Known]:
    return habits(profile, "decision = 'approved'")


def active(profile: Profile) -> list[Known]:
    return [known for known in approved(profile) if known.state(profile) == "active"]


def find(profile: Profile, name: str) -> Known:
    if found := habits(profile, "id = ?", name.strip().lower()):
        return found[0]
    raise SuiteError(f"No habit has the id {name}. To list them: hermes suite habits list")


def save(db: sqlite3.Connection, known: Known) -> None:
    fields = vars(known) | {"habit": json.dumps(known.habit._asdict())}
    fields |= {"stops": json.dumps(known.stops), "offer": json.dumps(known.offer)}
    db.execute(f"REPLACE INTO habits VALUES ({', '.join(f':{name}' for name in fields)})", fields)


def offer(db: sqlite3.Connection, known: Known, stops: Sequence[str]) -> None:
    """The owner is asked about the same patterns only once."""
    is_wanted = stops and stops != known.stops and known.strength >= SENT_FROM
    if is_wanted and see(db, fingerprint(known.settled_mark, stops)):
        db.execute("UPDATE habits SET offer = ? WHERE id = ?", (json.dumps(stops), known.id))
        see(db, known.settled_mark)


def see(db: sqlite3.Connection, mark: str) -> bool:
    """False if it was seen before."""
    return bool(db.execute("INSERT OR IGNORE INTO seen VALUES (?)", (mark,)).rowcount)


def gist(statement: str, sides: Sided, stops: Sequence[str], project: str) -> list[str]:
    """Hashes, one of which another wording of the same rule is likely to share."""
    occasion = sorted(stems(sides.condition))
    parts = {
        "says": words(statement),
        "use": sorted(stems(sides.use)),
        "avoid": sorted(stems(sides.avoid)),
        "stops": sorted(stops),
    }
    return [fingerprint(name, part, occasion, project) for name, part in parts.items() if part]


def forgotten(db: sqlite3.Connection) -> dict[str, float]:
    """When each gist was last forgotten."""
    row = db.execute("SELECT value FROM notes WHERE name = 'forgotten'").fetchone()
    return dict(json.loads(row[0])) if row else {}


def note_forgotten(db: sqlite3.Connection, known: Known) -> None:
    habit = known.habit
    marks = gist(habit.statement, habit, known.stops, habit.project)
    times = forgotten(db) | dict.fromkeys(marks, time.time())
    newest = sorted(times.items(), key=lambda item: item[1])[-_MOST_FORGOTTEN:]
    db.execute("REPLACE INTO notes VALUES ('forgotten', ?)", (json.dumps(dict(newest)),))


def put_mark(profile: Profile, mark: str) -> bool:
    with DATABASE.transaction(profile, writing=True) as db:
        return see(db, mark)


def has_seen(profile: Profile, mark: str) -> bool:
    return bool(DATABASE.select(profile, "SELECT 1 FROM seen WHERE mark = ?", mark))


def evidence(profile: Profile, habit: str) -> list[dict[str, Any]]:
    query = "SELECT * FROM evidence WHERE habit = ? ORDER BY at"
    return [dict(row) for row in DATABASE.select(profile, query, habit)]


def note(profile: Profile, name: str, default: Any = None) -> Any:
    rows = DATABASE.select(profile, "SELECT value FROM notes WHERE name = ?", name)
    return json.loads(rows[0][0]) if rows else default


def put_note(profile: Profile, name: str, value: object) -> None:
    change(profile, "REPLACE INTO notes VALUES (?, ?)", name, json.dumps(value))
