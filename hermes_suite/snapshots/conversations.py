"""Hermes's conversations as rows in the vault, so that a new message costs only itself.

The tree has `schema`, `journal`, `tables/TABLE.N` and `conversations/BUCKET/SESSION/TABLE.N`.
Search indexes are left out, since they can be built again. The database is only ever touched
through SQLite.
"""

import base64
import json
import sqlite3
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import groupby
from operator import itemgetter, length_hint
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from ..core.command import Progress
from ..core.errors import SuiteError
from ..core.profile import Profile
from ..core.sql import identifier
from ..core.text import format_time, pluralize
from ..host.history.sessions import database_of
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import FILE, FOLDER, Entry
from . import timeline
from .timeline import Checkpoint

EVERY_CONVERSATION = "*"
_CHUNK_ROWS, _CHUNK_BYTES = 100, 1_000_000
_BUCKETS = 64
_encode = json.JSONEncoder(
    separators=(",", ":"),
    check_circular=False,
    default=lambda blob: {"base64": base64.b64encode(blob).decode()},
).encode


class UnreadableDatabase(SuiteError):
    """The live database is missing or damaged."""


class DatabaseSchema(NamedTuple):
    objects: list[Sequence[str]]
    """Type, name and SQL, in an order in which they can be made."""
    user_version: int

    @classmethod
    def of(cls, db: sqlite3.Connection) -> "DatabaseSchema":
        objects = db.execute(
            "SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL "
            "ORDER BY instr('table view index trigger', type), name"
        ).fetchall()
        return cls(objects, db.execute("PRAGMA user_version").fetchone()[0])

    @property
    def virtual(self) -> list[str]:
        return [name for _, name, sql in self.objects if sql.upper().startswith("CREATE VIRTUAL")]

    @property
    def derived(self) -> set[str]:
        """The tables in which SQLite keeps the search indexes."""
        endings = ("data", "idx", "content", "docsize", "config")
        return {f"{name}_{ending}" for name in self.virtual for ending in endings}

    @property
    def tables(self) -> dict[str, str]:
        left_out = {*self.virtual, *self.derived}
        return {
            n: sql
            for kind, n, sql in self.objects
            if kind == "table" and n not in left_out and not n.startswith("sqlite_stat")
        }


def columns_of(db: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]


def session_column(table: str, columns: Sequence[str]) -> str | None:
    return "id" if table == "sessions" else "session_id" if "session_id" in columns else None


@contextmanager
def connect(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    with closing(
        sqlite3.connect(f"{path.as_uri()}?mode={mode}", uri=True, timeout=30, isolation_level=None)
    ) as db:
        db.text_factory = partial(str, encoding="utf-8", errors="replace")
        yield db


def stamp(database: Path) -> str:
    """Equal for a database that has not been written to. Empty if that cannot be told yet."""
    files = [
        file.stat()
        for file in (database, Path(f"{database}-wal"))
        if file.exists() and file.stat().st_size
    ]
    settled = all(time.time() - file.st_mtime > 2 for file in files)
    return (
        repr([(file.st_size, file.st_mtime_ns, file.st_ino) for file in files]) if settled else ""
    )


def store(vault: Vault, database: Path, progress: Progress) -> tuple[str, list[str]]:
    """The tree, as of one moment, and any warning. Raises rather than store damaged rows."""
    if not database.exists():
        raise UnreadableDatabase(
            f"{database} does not exist, so there are no conversations to store."
        )
    try:
        with connect(database, "ro") as db:
            db.execute("BEGIN")
            schema = DatabaseSchema.of(db)
            progress("Checking the database", None)
            if "sessions" not in schema.tables:
                raise sqlite3.DatabaseError("it has no sessions table")
            if problem := _damage(db, "integrity_check", schema.tables):
                raise sqlite3.DatabaseError(problem)
            tree = _store_rows(vault, db, schema, progress)
            warning = _damage(
                db, "quick_check", schema.derived & {name for _, name, _ in schema.objects}
            )
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(
            ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_CANTOPEN")
        ):
            raise SuiteError(f"Cannot read {database}: {error}. Try again.") from error
        raise UnreadableDatabase(
            f"{database} is damaged ({error}), so it was not stored. To go back to a good copy: "
            "hermes suite checkpoints restore latest history"
        ) from error
    advice = "Every row was whole, and is stored. Restoring history builds the index again."
    return tree, [f"The search index in {database} is damaged. {advice}"] if warning else []


def update(vault: Vault, db: sqlite3.Connection, tree: str, sessions: Iterable[str]) -> str | None:
    """The tree with these sessions and the shared tables as they are. None for a new schema."""
    schema, root = DatabaseSchema.of(db), trees.read(vault, tree)
    if _file(vault, schema) != root["schema"]:
        return None
    shared = dict(trees.read(vault, root["tables"].id))
    for table, sql in schema.tables.items():
        if not session_column(table, columns_of(db, table)):
            shared = {name: chunk for name, chunk in shared.items() if _table_of(name) != table}
            for _, chunks in store_table(vault, db, table, sql):
                shared |= chunks
    buckets = dict(trees.read(vault, root["conversations"].id))
    for session in sessions:
        bucket, name = _place(session)
        inner = dict(trees.read(vault, trees.inside(buckets.get(bucket))))
        inner[name] = _folder(vault, store_session(vault, db, schema, session))
        buckets[bucket] = _folder(vault, inner)
    changed = {"tables": _folder(vault, shared), "conversations": _folder(vault, buckets)}
    return trees.write(vault, {**root, **changed})


def store_session(
    vault: Vault, db: sqlite3.Connection, schema: DatabaseSchema, session: str
) -> dict[str, Entry]:
    return {
        name: chunk
        for table, sql in schema.tables.items()
        for _, chunks in store_table(vault, db, table, sql, session)
        for name, chunk in chunks.items()
    }


def session_ids(db: sqlite3.Connection) -> set[str]:
    return {str(name) for (name,) in db.execute("SELECT id FROM sessions")}


def live_sessions(profile: Profile) -> set[str]:
    """Raises SQLite's error for a database that cannot be read."""
    if not database_of(profile).exists():
        return set()
    with connect(database_of(profile), "ro") as db:
        return session_ids(db)


def absent(vault: Vault, stored: Mapping[str, str], live: Collection[str]) -> list[str]:
    """The stored sessions that are not live. Rows that belong to no session are no conversation."""
    return [
        session
        for session, folder in stored.items()
        if session not in live and "sessions" in map(_table_of, trees.read(vault, folder))
    ]


def _table_of(chunk: str) -> str:
    return unquote(chunk.rpartition(".")[0])


def _damage(db: sqlite3.Connection, check: str, tables: Iterable[str]) -> str:
    try:
        verdicts = (
            db.execute(f"PRAGMA {check}({identifier(table)})").fetchone()[0] for table in tables
        )
        return next((str(verdict).splitlines()[-1] for verdict in verdicts if verdict != "ok"), "")
    except sqlite3.DatabaseError as error:
        return str(error)


def _store_rows(
    vault: Vault, db: sqlite3.Connection, schema: DatabaseSchema, progress: Progress
) -> str:
    shared: dict[str, Entry] = {}
    sessions: dict[str, dict[str, Entry]] = {}
    expected = max(1, db.execute("SELECT count(*) FROM sessions").fetchone()[0])
    for table, sql in schema.tables.items():
        for number, (session, chunks) in enumerate(store_table(vault, db, table, sql)):
            progress(f"Storing {table}", min(number / expected, 1))
            (shared if session is None else sessions.setdefault(session, {})).update(chunks)
    buckets: dict[str, dict[str, Entry]] = {}
    for session, chunks in sessions.items():
        bucket, name = _place(session)
        buckets.setdefault(bucket, {})[name] = _folder(vault, chunks)
    conversations = _folder(vault, {name: _folder(vault, inner) for name, inner in buckets.items()})
    root = {
        "schema": _file(vault, schema),
        "journal": _file(vault, db.execute("PRAGMA journal_mode").fetchone()[0]),
        "tables": _folder(vault, shared),
        "conversations": conversations,
    }
    return trees.write(vault, root)


def store_table(
    vault: Vault, db: sqlite3.Connection, table: str, sql: str, only: str | None = None
) -> Iterator[tuple[str | None, dict[str, Entry]]]:
    """A table's rows for each session, or for None if the table has no session column."""
    columns = columns_of(db, table)
    key = session_column(table, columns)
    if only and not key:
        return
    rowid = None if "WITHOUT ROWID" in sql.upper() else "rowid"
    order = ", ".join(filter(None, [key, rowid])) or "1"
    where = f"WHERE {key} = ?" if only else ""
    select = (
        f"SELECT {', '.join(map(identifier, columns))} FROM {identifier(table)} {where} ORDER "
        f"BY {order}"
    )
    rows = db.execute(select, [only] if only else [])
    for session, group in groupby(
        rows, itemgetter(columns.index(key)) if key else lambda row: None
    ):
        files = (_file(vault, {"columns": columns, "rows": chunk}) for chunk in chunks_of(group))
        yield (
            None if session is None else str(session),
            {f"{quote(table, '')}.{n:06}": file for n, file in enumerate(files)},
        )


def chunks_of(
    rows: Iterable[Sequence[Any]], most: int = _CHUNK_ROWS
) -> Iterator[list[Sequence[Any]]]:
    chunk, size = [], 0
    for row in rows:
        chunk.append(row)
        size += sum(map(length_hint, row))
        if len(chunk) == most or size > _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _file(vault: Vault, value: object) -> Entry:
    content = _encode(value).encode()
    return Entry(FILE, 0, len(content), vault.put(content))


def _folder(vault: Vault, entries: dict[str, Entry]) -> Entry:
    return Entry(FOLDER, 0, 0, trees.write(vault, entries))


def _place(session: str) -> tuple[str, str]:
    return f"{zlib.crc32(session.encode()) % _BUCKETS:02}", "=" + quote(session, "")


def path_of(session: str) -> str:
    return "/".join(("conversations", *_place(session)))


def session_at(path: str) -> str | None:
    parts = path.split("/")
    return unquote(parts[2][1:]) if parts[0] == "conversations" and len(parts) == 3 else None


def trees_by_session(vault: Vault, tree: str) -> dict[str, str]:
    """Each session's id, and its tree."""
    buckets = trees.read(vault, trees.read(vault, tree)["conversations"].id).values()
    found = {
        unquote(name[1:]): entry.id
        for bucket in buckets
        for name, entry in trees.read(vault, bucket.id).items()
    }
    return dict(sorted(found.items()))


def rows_in(
    vault: Vault, folder: str | None, only: str = ""
) -> Iterator[tuple[str, list[str], list[list[Any]]]]:
    """Each chunk's table, columns and rows; a session's own row before those that refer to it."""
    chunks = sorted(
        trees.read(vault, folder).items(), key=lambda item: not item[0].startswith("sessions.")
    )
    for name, entry in chunks:
        if only in ("", table := _table_of(name)):
            chunk = json.loads(vault.get(entry.id), object_hook=_blob_or_same)
            yield table, chunk["columns"], chunk["rows"]


def _blob_or_same(value: dict[str, Any]) -> Any:
    return base64.b64decode(value["base64"]) if "base64" in value else value


def list_stored(vault: Vault, tree: str) -> list[dict[str, Any]]:
    keys = ("id", "title", "started_at", "message_count")
    return [
        {key: dict(zip(columns, rows[0], strict=True)).get(key) for key in keys}
        for folder in trees_by_session(vault, tree).values()
        for _, columns, rows in rows_in(vault, folder, "sessions")
    ]


def checkpoint_holding(vault: Vault, checkpoint: Checkpoint) -> Checkpoint:
    if not (found := timeline.with_history(vault, checkpoint)):
        raise SuiteError(
            f"No conversations were stored by the time of {checkpoint.id}. "
            "To see which checkpoints have them: hermes suite checkpoints list"
        )
    return found


def find_session(vault: Vault, source: Checkpoint, typed: str) -> str:
    """The stored session that an id, its start or a title means."""
    stored = trees_by_session(vault, source.history)
    matches = [typed] if typed in stored else [name for name in stored if name.startswith(typed)]
    matches = matches or [
        s["id"]
        for s in list_stored(vault, source.history)
        if str(s["title"]).lower() == typed.lower()
    ]
    if len(matches) != 1:
        raise SuiteError(
            f"{len(matches)} conversations in {source.id} have the id or whole title {typed!r}. "
            f"To list them: hermes suite checkpoints show {source.id} history"
        )
    return matches[0]


def missing_sessions(vault: Vault, profile: Profile, source: Checkpoint) -> list[str]:
    """With no database to add them to, that is all of history."""
    with suppress(sqlite3.Error), connect(database_of(profile), "ro") as db:
        return absent(vault, trees_by_session(vault, source.history), session_ids(db))
    return [EVERY_CONVERSATION]


def describe_restore(
    vault: Vault, profile: Profile, source: Checkpoint, sessions: Sequence[str]
) -> Iterator[str]:
    """Lines for the preview: what comes back, and what the live database loses."""
    stored = trees_by_session(vault, source.history)
    when = format_time(source.history_time or source.time)
    if len(sessions) > 1:
        back = sum(session in stored for session in sessions)
        if back:
            yield f"{pluralize(back, 'conversation')} of {when} will be back. The others stay."
        if back < len(sessions):
            yield f"That removes {pluralize(len(sessions) - back, 'conversation')}."
        return
    (session,) = sessions
    if session == EVERY_CONVERSATION:
        size = pluralize(len(stored), "conversation")
        yield f"ALL history, newer conversations too, gives way to the {size} of {when}."
    elif session in stored:
        yield f"Conversation {session} goes back to {when}."
    else:
        yield f"Conversation {session} is removed."
    with suppress(sqlite3.Error), connect(database_of(profile), "ro") as db:
        if session != EVERY_CONVERSATION:
            then = sum(len(rows) for _, _, rows in rows_in(vault, stored.get(session), "messages"))
            query = "SELECT count(*) FROM messages WHERE session_id = ?"
            (now,) = db.execute(query, (session,)).fetchone()
            yield f"It goes from {pluralize(now, 'message')} to {then:,}."
        elif newer := len(session_ids(db) - stored.keys()):
            yield f"That removes {pluralize(newer, 'conversation')}."
