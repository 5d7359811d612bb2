"""Puts stored conversations back into Hermes's database: one of them, or all."""

import json
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..core.command import Call, Progress
from ..core.errors import SuiteError
from ..core.sql import identifier
from ..host.auth import agent_processes
from ..host.history.sessions import database_of
from ..vault import trees
from ..vault.store import Vault
from . import conversations
from .conversations import EVERY_CONVERSATION, DatabaseSchema, columns_of, connect, session_column
from .restore_plan import RestorePlan
from .timeline import Checkpoint


def save_first(vault: Vault, call: Call, conversation: str) -> dict[str, Any]:
    """The fields of a safety checkpoint. None, where all history is to replace a lost database."""
    if conversation == EVERY_CONVERSATION and agent_processes.hermes_is_running(call.profile):
        raise SuiteError(
            "Hermes is running, and would lose what it is saying. Stop it and its gateway, then "
            "run this in a terminal. One conversation can be restored while it runs."
        )
    try:
        return {"history": conversations.store(vault, database_of(call.profile), call.progress)[0]}
    except conversations.UnreadableDatabase:
        if conversation != EVERY_CONVERSATION:
            raise
        return {}


def restore(vault: Vault, call: Call, plan: RestorePlan, safety: Checkpoint | None) -> list[str]:
    """`safety` holds the live database, unless that could not be read."""
    database, source = (
        database_of(call.profile),
        conversations.checkpoint_holding(vault, plan.source).history,
    )
    try:
        if safety and plan.conversation != EVERY_CONVERSATION:
            _replace_conversation(vault, database, source, plan.conversation, safety.history)
            return []
        for leftover in vault.folder.glob("rebuilt.db*"):
            leftover.unlink()
        rebuilt = vault.folder / "rebuilt.db"
        try:
            _rebuild(vault, source, rebuilt, call.progress)
            return _swap_in(rebuilt, database, sound=bool(safety))
        finally:
            rebuilt.unlink(missing_ok=True)
    except sqlite3.Error as error:
        raise SuiteError(
            f"{database} was left as it was: {error}. Put that right and try again."
        ) from error


def _insert(
    db: sqlite3.Connection,
    table: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    verb: str = "INSERT",
) -> None:
    """In few statements, since the search index is flushed after each. Larger ones cost memory."""
    for part in conversations.chunks_of(rows, most=max(1, 5_000 // len(columns))):
        values = ", ".join([f"({', '.join('?' * len(columns))})"] * len(part))
        names = ", ".join(map(identifier, columns))
        db.execute(
            f"{verb} INTO {identifier(table)} ({names}) VALUES {values}",
            [v for row in part for v in row],
        )


def _replace_conversation(
    vault: Vault, database: Path, source: str, session: str, saved: str
) -> None:
    """In one transaction. Hermes's own triggers keep its search index right."""
    folder, was = (
        trees.inside(trees.lookup(vault, tree, conversations.path_of(session)))
        for tree in (source, saved)
    )
    with connect(database, "rw") as db:
        db.execute("BEGIN IMMEDIATE")
        tables = DatabaseSchema.of(db).tables
        live = {
            n: e
            for t, sql in tables.items()
            for _, part in conversations.store_table(vault, db, t, sql, session)
            for n, e in part.items()
        }
        if live != trees.read(vault, was):
            raise SuiteError("That conversation is going on right now, so it was left. Try again.")
        for table in sorted(tables, key="sessions".__eq__):
            if key := session_column(table, columns_of(db, table)):
                db.execute(f"DELETE FROM {identifier(table)} WHERE {key} = ?", (session,))
        _insert_conversation(vault, db, folder)
        _mend_references(vault, db, source, session)
        db.execute("COMMIT")


def _insert_conversation(vault: Vault, db: sqlite3.Connection, folder: str | None) -> None:
    # A database that was made anew may have given the messages' ids to others.
    stored = conversations.rows_in(vault, folder, "messages")
    ids = (row[names.index("id")] for _, names, rows in stored for row in rows)
    clash = any(_has(db, "messages", "id", number) for number in ids)
    for table, columns, rows in conversations.rows_in(vault, folder):
        known = set(columns_of(db, table)) - ({"id"} if clash and table == "messages" else set())
        if table == "sessions" and "title" in columns:
            _free_title(db, rows[0], columns.index("title"))
        if kept := [at for at, column in enumerate(columns) if column in known]:
            _insert(db, table, [columns[at] for at in kept], ([r[at] for at in kept] for r in rows))


def _free_title(db: sqlite3.Connection, row: list[Any], at: int) -> None:
    """Hermes wants titles to be unique, and a newer conversation may have taken this one."""
    while row[at] is not None and _has(db, "sessions", "title", row[at]):
        row[at] += " (restored)"


def _has(db: sqlite3.Connection, table: str, column: str, value: object) -> bool:
    query = f"SELECT 1 FROM {identifier(table)} WHERE {identifier(column)} = ?"
    return db.execute(query, (value,)).fetchone() is not None


def _mend_references(vault: Vault, db: sqlite3.Connection, source: str, session: str) -> None:
    """Brings back a shared row that the session needs, such as its prompt, or lets go of it."""
    shared = trees.read(vault, source)["tables"].id
    for table, column, target in db.execute(
        """SELECT "table", "from", "to" FROM pragma_foreign_key_list('sessions')"""
    ).fetchall():
        values = db.execute(
            f"SELECT {identifier(column)} FROM sessions WHERE id = ?", (session,)
        ).fetchall()
        for (value,) in (row for row in values if row[0] is not None):
            for _, columns, rows in conversations.rows_in(vault, shared, table):
                _insert(
                    db,
                    table,
                    columns,
                    [row for row in rows if row[columns.index(target)] == value],
                    "INSERT OR IGNORE",
                )
            if not _has(db, table, target, value):
                db.execute(
                    f"UPDATE sessions SET {identifier(column)} = NULL WHERE id = ?", (session,)
                )
    if not _has(db, "sessions", "id", session):
        db.execute(
            "UPDATE sessions SET parent_session_id = NULL WHERE parent_session_id = ?", (session,)
        )


def _rebuild(vault: Vault, source: str, path: Path, progress: Progress) -> None:
    root = trees.read(vault, source)
    schema = DatabaseSchema(*json.loads(vault.get(root["schema"].id)))
    path.touch(0o600)
    with connect(path, "rw") as db:
        db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000; BEGIN"
        )
        later = _create(db, schema)
        for table, columns, rows in conversations.rows_in(vault, root["tables"].id):
            _insert(db, table, columns, rows)
        folders = conversations.trees_by_session(vault, source).values()
        for table in sorted(schema.tables, key="sessions".__ne__):  # which a trigger may look at
            chunks = _chunks_in(vault, folders, table, progress)
            for names, same in groupby(chunks, itemgetter(1)):
                _insert(db, table, names, (row for chunk in same for row in chunk[2]))
        for sql in later:
            db.execute(sql)
        db.execute(f"PRAGMA user_version = {int(schema.user_version)}")
        db.execute("COMMIT")


def _create(db: sqlite3.Connection, schema: DatabaseSchema) -> list[str]:
    """Gives the triggers that would alter rows, and so must wait. Those of the index see each."""
    later, unavailable, derived = [], list[str](), schema.derived
    for kind, name, sql in schema.objects:
        if name.startswith("sqlite_") or name in derived or any(n in sql for n in unavailable):
            continue
        if kind == "trigger" and not any(index in sql for index in schema.virtual):
            later.append(sql)
            continue
        try:
            db.execute(sql)
        except sqlite3.OperationalError:
            if name not in schema.virtual:
                raise
            unavailable.append(name)  # it needs an extension, and Hermes builds it again
    return later


def _chunks_in(
    vault: Vault, folders: Collection[str], table: str, progress: Progress
) -> Iterator[tuple[str, list[str], list[list[Any]]]]:
    for number, folder in enumerate(folders):
        for chunk in conversations.rows_in(vault, folder, table):
            progress(f"Rebuilding {table}", number / len(folders))
            yield chunk


def _swap_in(rebuilt: Path, database: Path, sound: bool) -> list[str]:
    """Through SQLite, in one transaction, so that an open connection sees the old or the new."""
    notes = []
    if not sound and database.exists():
        aside = f"{database}.damaged-{int(time.time())}"
        for ending in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                Path(f"{database}{ending}").rename(aside + ending)
        notes.append(f"The damaged database is now {aside}.")
    with connect(rebuilt, "ro") as source, connect(database, "rwc") as target:
        database.chmod(0o600)
        source.backup(target)
    return notes
