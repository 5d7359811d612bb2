"""canvas.db: plans, the index of their workspaces, runs of checks, history and notes."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ...core.database import Database
from ...core.errors import SuiteError
from ...core.profile import Profile
from ...core.text import printable
from .plan import Box, Plan, Terms
from .workspace.index import Index, Tally

VOUCH_SECONDS = 2
_MOST_OPEN, _MOST_CLOSED, _OPEN_SECONDS = 20, 50, 30 * 86400
_MOST_HISTORY, _MOST_RUNS, _MOST_NOTES = 2000, 30, 100
_MIGRATIONS = (
    (
        """CREATE TABLE plans (number INTEGER PRIMARY KEY AUTOINCREMENT, conversation TEXT,
            open INTEGER, updated REAL, plan TEXT, watcher TEXT,
            running TEXT DEFAULT '', vouched REAL DEFAULT 0)""",
        """CREATE TABLE files (plan INTEGER, folder BLOB, name BLOB, status INTEGER, digest TEXT,
            before TEXT, writers TEXT, call TEXT, mode INTEGER,
            PRIMARY KEY (plan, folder, name)) WITHOUT ROWID""",
        "CREATE INDEX changed ON files (plan) WHERE digest != before",
        "CREATE TABLE copies (digest TEXT PRIMARY KEY, content BLOB)",
        """CREATE TABLE runs (plan INTEGER, box TEXT, fingerprint TEXT, code INTEGER, at REAL,
            command TEXT, output TEXT, UNIQUE (plan, box, fingerprint))""",
        """CREATE TABLE history (plan INTEGER, at REAL, who TEXT, box TEXT, text TEXT,
            state TEXT)""",
        "CREATE INDEX history_of ON history (plan)",
        "CREATE TABLE notes (plan INTEGER, box TEXT, text TEXT)",
    ),
    (
        "ALTER TABLE plans ADD COLUMN running_at REAL DEFAULT 0",
        "ALTER TABLE runs ADD COLUMN shell TEXT DEFAULT ''",
    ),
)
DATABASE = Database(
    "canvas.db",
    _MIGRATIONS,
    # A tool call cannot wait for the disk. A power cut loses the last moments, and no more.
    # The log is folded in by the watch's thread, or at the last close.
    ("journal_mode = WAL", "synchronous = NORMAL", "wal_autocheckpoint = 0"),
)


class Run(NamedTuple):
    """Of a check or, with no command, what the agent said of a box."""

    box: str
    fingerprint: str
    code: int
    at: float
    command: str = ""
    output: str = ""
    shell: str = ""
    """What earlier commands had changed in the shell that ran it."""


@contextmanager
def open_store(profile: Profile, writing: bool = False) -> Iterator["Store"]:
    with DATABASE.transaction(profile, writing=writing) as db:
        yield Store(db)


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.kept: Tally | None = None
        """A watch lends its own, to save reading every change again."""

    def tally(self, plan: Plan) -> Tally:
        if not (self.kept and self.kept.fits(plan)):
            self.kept = Tally(plan, Index(self.db, plan).changes().values())
        return self.kept

    def plans(self) -> list[Plan]:
        """Open ones first, and of those the latest."""
        return list(
            map(_plan, self.db.execute("SELECT * FROM plans ORDER BY open DESC, updated DESC"))
        )

    def plan(self, number: int) -> Plan:
        row = self.db.execute("SELECT * FROM plans WHERE number = ?", (number,)).fetchone()
        if not row:
            raise SuiteError(f"There is no plan p{number}. To list them: hermes suite canvas list")
        return _plan(row)

    def number_in(self, conversation: str) -> int | None:
        query = "SELECT number FROM plans WHERE conversation = ? AND open"
        row = self.db.execute(query, (conversation,)).fetchone()
        return int(row[0]) if row else None

    def add(self, plan: Plan) -> Plan:
        number = self.db.execute("INSERT INTO plans (open) VALUES (1)").lastrowid or 0
        self.save(plan := plan._replace(number=number))
        plans = self.plans()
        for place, old in enumerate(plans):
            if old.open and (place >= _MOST_OPEN or old.updated < time.time() - _OPEN_SECONDS):
                self.close(old)
        for old in [old for old in plans if not old.open][_MOST_CLOSED:]:
            self.db.execute("DELETE FROM plans WHERE number = ?", (old.number,))
            for table in ("files", "runs", "history", "notes"):
                self.db.execute(f"DELETE FROM {table} WHERE plan = ?", (old.number,))
        return plan

    def save(self, plan: Plan) -> None:
        boxes = [box._asdict() for box in plan.boxes.values()]
        text = json.dumps(plan._asdict() | {"root": str(plan.root), "boxes": boxes})
        self.db.execute(
            "UPDATE plans SET conversation = ?, open = ?, updated = ?, plan = ? WHERE number = ?",
            (plan.conversation, plan.open, time.time(), text, plan.number),
        )

    def close(self, plan: Plan) -> None:
        """Keeps what changed, and drops the rest of the index."""
        self.save(plan._replace(open=False))
        self.db.execute("DELETE FROM files WHERE plan = ? AND digest = before", (plan.number,))
        self.db.execute("DELETE FROM copies WHERE digest NOT IN (SELECT before FROM files)")

    def claim(self, number: int, watcher: str) -> None:
        query = "UPDATE plans SET watcher = ?, running = '' WHERE number = ?"
        self.db.execute(query, (watcher, number))

    def is_claimed(self, number: int, watcher: str) -> bool:
        query = "SELECT 1 FROM plans WHERE number = ? AND watcher = ? AND open"
        return bool(self.db.execute(query, (number, watcher)).fetchone())

    def flush(self) -> None:
        self.db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def vouch(self, number: int) -> None:
        """Tells other processes that events keep the index up to date."""
        self.db.execute("UPDATE plans SET vouched = ? WHERE number = ?", (time.time(), number))

    def is_vouched_for(self, number: int) -> bool:
        at = self.db.execute("SELECT vouched FROM plans WHERE number = ?", (number,)).fetchone()[0]
        return bool(0 <= time.time() - at < 2 * VOUCH_SECONDS)

    def set_running(self, number: int, call: str) -> None:
        query = "UPDATE plans SET running = ?, running_at = ? WHERE number = ?"
        self.db.execute(query, (call, time.time(), number))

    def running(self, number: int) -> str:
        """Only while a watch keeps saying so, since Hermes may have been killed in the call."""
        query = "SELECT running, running_at FROM plans WHERE number = ?"
        call, at = self.db.execute(query, (number,)).fetchone()
        return str(call) if 0 <= time.time() - at < 2 * VOUCH_SECONDS else ""

    def add_run(self, plan: Plan, run: Run) -> None:
        self.db.execute("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (plan.number, *run))
        self._trim("runs", _MOST_RUNS, "plan = ? AND box = ?", plan.number, run.box)

    def forget_claims(self, plan: Plan, box: str) -> None:
        query = "DELETE FROM runs WHERE plan = ? AND box = ? AND command = ''"
        self.db.execute(query, (plan.number, box))

    def runs(self, plan: Plan) -> list[Run]:
        """Oldest first, without their output."""
        query = (
            "SELECT box, fingerprint, code, at, command, '', shell FROM runs WHERE plan = ? "
            "ORDER BY rowid"
        )
        return [Run(*row) for row in self.db.execute(query, (plan.number,))]

    def last_check(self, plan: Plan, box: str) -> Run | None:
        query = (
            "SELECT * FROM runs WHERE plan = ? AND box = ? AND command != '' ORDER BY rowid DESC"
        )
        row = self.db.execute(query, (plan.number, box)).fetchone()
        return Run(*row[1:]) if row else None

    def log(self, plan: Plan, who: str, box: str, text: str, state: str = "") -> None:
        values = plan.number, time.time(), who, box, printable(text), state
        row = self.db.execute("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?)", values).lastrowid
        if (row or 0) % 100 == 0:
            self._trim("history", _MOST_HISTORY, "plan = ?", plan.number)

    def history(self, plan: Plan, box: str, last: int) -> list[dict[str, Any]]:
        rows = self.db.execute(
            "SELECT at, who, box, text, state FROM history WHERE plan = ? AND ? IN ('', box) "
            "ORDER BY rowid DESC LIMIT ?",
            (plan.number, box, last),
        )
        return [dict(row) for row in rows][::-1]

    def add_note(self, plan: Plan, box: str, text: str) -> None:
        if len(self.notes(plan.number)) >= _MOST_NOTES:
            raise SuiteError(f"{_MOST_NOTES} notes already wait. Let the agent read them first.")
        self.db.execute("INSERT INTO notes VALUES (?, ?, ?)", (plan.number, box, printable(text)))

    def notes(self, number: int) -> list[sqlite3.Row]:
        query = "SELECT rowid, box, text FROM notes WHERE plan = ? ORDER BY rowid"
        return self.db.execute(query, (number,)).fetchall()

    def pass_notes_on(self, old: Plan, new: Plan) -> None:
        self.db.execute("UPDATE notes SET plan = ? WHERE plan = ?", (new.number, old.number))

    def take_note(self, note: sqlite3.Row) -> bool:
        """False if someone else has just taken it."""
        query = "DELETE FROM notes WHERE rowid = ? AND text = ?"
        return bool(self.db.execute(query, (note["rowid"], note["text"])).rowcount)

    def _trim(self, table: str, kept: int, where: str, *values: object) -> None:
        self.db.execute(
            f"DELETE FROM {table} WHERE rowid IN "
            f"(SELECT rowid FROM {table} WHERE {where} ORDER BY rowid DESC LIMIT -1 OFFSET {kept})",
            values,
        )


def _plan(row: sqlite3.Row) -> Plan:
    fields = json.loads(row["plan"])
    boxes = {b["id"]: Box(**b | {"agreed": Terms(*b["agreed"])}) for b in fields["boxes"]}
    own = {"root": Path(fields["root"]), "boxes": boxes, "updated": row["updated"]}
    return Plan(**fields | own)
