"""Puts stored conversations back into Hermes's database: one of them, or all."""

import json
import os
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..core import jobs
from ..core.command import Call, Progress
from ..core.errors import SuiteError
from ..core.files import sync_folder
from ..core.sql import identifier
from ..host.auth import agent_processes
from ..host.history.sessions import database_of
from ..vault import trees
from ..vault.store import Vault
from . import conversations, search_index
from .conversations import EVERY_CONVERSATION, DatabaseSchema, columns_of, connect, session_column
from .databases import remove_side_files
from .restore_plan import RestorePlan
from .timeline import Checkpoint

_INDEXED_AT_ONCE = 2_000_000  # bytes of rows; more would keep the owner waiting


def save_first(vault: Vault, call: Call, sessions: Sequence[str]) -> dict[str, Any]:
    """The fields of a safety checkpoint. None, where all history is to replace a lost database."""
    if EVERY_CONVERSATION in sessions and agent_processes.hermes_is_running(call.profile):
        raise SuiteError(
            "Hermes is running, and would lose what it is saying. Stop it and its gateway, then "
            "run this in a terminal. One conversation can be restored while it runs."
        )
    try:
        return {"history": conversations.store(vault, database_of(call.profile), call.progress)[0]}
    except conversations.UnreadableDatabase:
        if EVERY_CONVERSATION not in sessions:
            raise
        return {}


def restore(vault: Vault, call: Call, plan: RestorePlan, safety: Checkpoint | None) -> list[str]:
    """`safety` holds the live database, unless that could not be read."""
    database, source = (
        database_of(call.profile),
        conversations.checkpoint_holding(vault, plan.source).history,
    )
    try:
        if safety and EVERY_CONVERSATION not in plan.conversations:
            _replace_conversations(vault, database, source, plan.conversations, safety.history)
            return []
        return replace_database(vault, call, source, sound=bool(safety))
    except sqlite3.Error as error:
        raise SuiteError(
            f"{database} was left as it was: {error}. Put that right and try again."
        ) from error


def replace_database(vault: Vault, call: Call, source: str, sound: bool) -> list[str]:
    """With the stored history `source`. A live database that is not `sound` is moved aside."""
    for leftover in vault.folder.glob("rebuilt.db*"):
        leftover.unlink()
    rebuilt = vault.folder / "rebuilt.db"
    try:
        index_follows = _rebuild(vault, source, rebuilt, call.progress)
        if index_follows:
            search_index.pending_file(call.profile).touch(0o600)
        notes = _swap_in(rebuilt, database_of(call.profile), sound)
        if index_follows:
            jobs.start(call.profile, "checkpoints", "index")
            notes.append("Hermes can start now. Its search fills in, in the background.")
        return notes
    finally:
        rebuilt.unlink(missing_ok=True)


def _insert(
    db: sqlite3.Connection,
    table: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    verb: str = "INSERT",
) -> None:
    """In few statements, since the search index is flushed after each. Larger ones cost memory."""
    for part in conversations.chunks_of(rows, most=max(1, 5_000 // len(columns))):
        statement = _insert_statement(table, columns, len(part), verb)
        db.execute(statement, [value for row in part for value in row])


def _insert_statement(table: str, columns: Sequence[str], rows: int, verb: str = "INSERT") -> str:
    values = ", ".join([f"({', '.join('?' * len(columns))})"] * rows)
    return (
        f"{verb} INTO {identifier(table)} ({', '.join(map(identifier, columns))}) VALUES {values}"
    )


def _replace_conversations(
    vault: Vault, database: Path, source: str, sessions: Sequence[str], saved: str
) -> None:
    """In one transaction. Hermes's own triggers keep its search index right."""
    then, now = (conversations.trees_by_session(vault, tree) for tree in (source, saved))
    with connect(database, "rw") as db:
        db.execute("BEGIN IMMEDIATE")
        schema = DatabaseSchema.of(db)
        for session in sessions:
            live = conversations.store_session(vault, db, schema, session)
            if live != trees.read(vault, now.get(session)):
                raise SuiteError(
                    "That conversation is going on right now, so it was left. Try again."
                )
        put_conversations(vault, db, source, {session: then.get(session) for session in sessions})
        db.execute("COMMIT")


def put_conversations(
    vault: Vault, db: sqlite3.Connection, source: str, folders: Mapping[str, str | None]
) -> None:
    """Inside a transaction, each session gives way to the rows of its folder, or to none."""
    keys = {t: session_column(t, columns_of(db, t)) for t in DatabaseSchema.of(db).tables}
    for session, folder in folders.items():
        if _has(db, "sessions", "id", session) or _has(db, "messages", "session_id", session):
            for table in sorted(keys, key="sessions".__eq__):
                if key := keys[table]:
                    db.execute(f"DELETE FROM {identifier(table)} WHERE {key} = ?", (session,))
        _insert_conversation(vault, db, folder)
    _mend_references(vault, db, source, list(folders))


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


def _mend_references(
    vault: Vault, db: sqlite3.Connection, source: str, sessions: Sequence[str]
) -> None:
    """Brings back a shared row that a session needs, such as its prompt, or lets go of it."""
    shared = trees.read(vault, source)["tables"].id
    for table, column, target in db.execute(
        """SELECT "table", "from", "to" FROM pragma_foreign_key_list('sessions')"""
    ).fetchall():
        query = f"SELECT {identifier(column)} FROM sessions WHERE id = ?"
        values = {s: value for s in sessions for (value,) in db.execute(query, (s,)) if value}
        needed = set(values.values())
        for _, columns, rows in conversations.rows_in(vault, shared, table):
            wanted = [row for row in rows if row[columns.index(target)] in needed]
            _insert(db, table, columns, wanted, "INSERT OR IGNORE")
        for session, value in values.items():
            if not _has(db, table, target, value):
                db.execute(
                    f"UPDATE sessions SET {identifier(column)} = NULL WHERE id = ?", (session,)
                )
    removed = [(session,) for session in sessions if not _has(db, "sessions", "id", session)]
    db.executemany(
        "UPDATE sessions SET parent_session_id = NULL WHERE parent_session_id = ?", removed
    )


def _rebuild(vault: Vault, source: str, path: Path, progress: Progress) -> bool:
    """Whether the search index is left for later."""
    root = trees.read(vault, source)
    schema = DatabaseSchema(*json.loads(vault.get(root["schema"].id)))
    path.touch(0o600)
    with connect(path, "rw") as db:
        db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000; BEGIN"
        )
        folders = conversations.trees_by_session(vault, source).values()
        size = sum(chunk.size for folder in folders for chunk in trees.read(vault, folder).values())
        index_follows = size > _INDEXED_AT_ONCE and search_index.can_follow(schema)
        later = _create(db, schema, index_follows)
        for table, columns, rows in conversations.rows_in(vault, root["tables"].id):
            _insert(db, table, columns, rows)
        for table in sorted(schema.tables, key="sessions".__ne__):  # which a trigger may look at
            chunks = _chunks_in(vault, folders, table, progress)
            for names, same in groupby(chunks, itemgetter(1)):
                rows_of_table = (row for chunk in same for row in chunk[2])
                if index_follows:
                    db.executemany(_insert_statement(table, names, 1), rows_of_table)
                else:
                    _insert(db, table, names, rows_of_table)
        for sql in later:
            db.execute(sql)
        db.execute(f"PRAGMA user_version = {int(schema.user_version)}")
        if index_follows:
            search_index.mark_as_empty(db, schema)
        db.execute("COMMIT")
        if index_follows:  # Hermes could not switch the mode while the index is being written
            mode = vault.get(root["journal"].id) if "journal" in root else b"wal"
            db.execute(f"PRAGMA journal_mode = {'WAL' if b'wal' in mode else 'DELETE'}")
    return index_follows


def _create(db: sqlite3.Connection, schema: DatabaseSchema, index_follows: bool) -> list[str]:
    """Gives the triggers that must wait until the rows are in."""
    later, unavailable, derived = [], list[str](), schema.derived
    for kind, name, sql in schema.objects:
        if name.startswith("sqlite_") or name in derived or any(n in sql for n in unavailable):
            continue
        if kind == "trigger" and (
            index_follows or not any(index in sql for index in schema.virtual)
        ):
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
    if not database.exists() and rebuilt.stat().st_dev == database.parent.stat().st_dev:
        remove_side_files(str(database))
        with rebuilt.open("rb+") as file:
            os.fsync(file.fileno())
        rebuilt.rename(database)
        sync_folder(database.parent)
        return notes
    with connect(rebuilt, "rw") as source, connect(database, "rwc") as target:
        database.chmod(0o600)
        source.backup(target)
    return notes
