"""Fills Hermes's search index after a restore of history, in steps short enough to run beside it.

Hermes's own triggers do the indexing. An index that keeps no copy of the text breaks if a row that
it lacks is deleted, so Hermes gates those triggers on two marks in `state_meta`, set here.
"""

import re
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from ..core.command import Progress
from ..core.errors import SuiteError
from ..core.profile import Profile
from ..core.sql import identifier
from ..host.history.sessions import database_of
from .conversations import DatabaseSchema, connect
from .settings import vault_folder

_LAST, _DONE = "fts_rebuild_high_water", "fts_rebuild_progress"
_STEP, _PAUSE_SECONDS = 100, 0.01
_ON_INSERT = re.compile(r"(?is)CREATE TRIGGER \S+ AFTER INSERT ON messages\b(.*)").fullmatch


def pending_file(profile: Profile) -> Path:
    """Exists while messages wait to be indexed, so that upkeep can finish what a kill cut short."""
    return vault_folder(profile) / "index-in-progress"


def can_follow(schema: DatabaseSchema) -> bool:
    triggers = _triggers(schema)
    for _, name, sql in schema.objects:
        if name in schema.virtual:
            needs_marks = re.search(r"\bcontent\s*=", sql)
            if name not in triggers or (needs_marks and _DONE not in triggers[name]):
                return False
    return bool(triggers)


def mark_as_empty(db: sqlite3.Connection, schema: DatabaseSchema) -> None:
    if _has_marks(schema):
        (last,) = db.execute("SELECT max(id) FROM messages").fetchone()
        _set_marks(db, {_LAST: last, _DONE: 0})


def build(profile: Profile, progress: Progress) -> None:
    if not pending_file(profile).exists():
        return
    started = pending_file(profile).stat().st_mtime_ns
    if database_of(profile).exists():
        try:
            with connect(database_of(profile), "rw") as db:
                _fill(db, progress)
        except sqlite3.Error as error:
            raise SuiteError(f"The search index was not finished: {error}.") from error
    with suppress(FileNotFoundError):
        if pending_file(profile).stat().st_mtime_ns == started:  # else another restore has come
            pending_file(profile).unlink()


def _fill(db: sqlite3.Connection, progress: Progress) -> None:
    schema = DatabaseSchema.of(db)
    triggers, has_marks = _triggers(schema), _has_marks(schema)
    for number, action in enumerate(triggers.values()):
        db.execute(f"CREATE TEMP VIEW backlog{number} AS SELECT * FROM messages")
        db.execute(
            f"CREATE TEMP TRIGGER fill{number} INSTEAD OF INSERT ON backlog{number} {action}"
        )
    (last,), done = db.execute("SELECT coalesce(max(id), 0) FROM messages").fetchone(), 0
    step = "SELECT max(id) FROM (SELECT id FROM messages WHERE id > ? ORDER BY id LIMIT ?)"
    while done < last:
        progress("Indexing conversations", done / last)
        db.execute("BEGIN IMMEDIATE")
        until = db.execute(step, (done, _STEP)).fetchone()[0] or last
        if has_marks:
            db.execute(
                "UPDATE state_meta SET value = ? WHERE key = ? AND CAST(value AS INTEGER) < ?",
                (str(until), _DONE, until),
            )
        for number, index in enumerate(triggers):
            db.execute(
                f"INSERT INTO backlog{number} SELECT * FROM messages WHERE id > ? AND id <= ? AND "
                f"NOT EXISTS (SELECT 1 FROM {identifier(index + '_docsize')} AS indexed_rows "
                "WHERE indexed_rows.id = messages.id)",
                (done, until),
            )
        db.execute("COMMIT")
        done = until
        time.sleep(_PAUSE_SECONDS)  # for Hermes to write in
    if has_marks:
        db.execute("DELETE FROM state_meta WHERE key IN (?, ?)", (_LAST, _DONE))


def _triggers(schema: DatabaseSchema) -> dict[str, str]:
    """For each index, what is done when a message is inserted."""
    return {
        index: found[1]
        for _, _, sql in schema.objects
        if (found := _ON_INSERT(sql))
        for index in schema.virtual
        if re.search(rf"INSERT INTO {re.escape(index)}\s*\(", sql)
    }


def _has_marks(schema: DatabaseSchema) -> bool:
    return any(_DONE in action for action in _triggers(schema).values())


def _set_marks(db: sqlite3.Connection, marks: dict[str, int]) -> None:
    rows = [(key, str(value)) for key, value in marks.items()]
    db.executemany("REPLACE INTO state_meta (key, value) VALUES (?, ?)", rows)
