"""data.db: each conversation's tables, and the receipts."""

import json
import re
import sqlite3
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from ...core.database import select, transaction
from ...core.errors import SuiteError
from ...core.profile import Profile
from .formats import ReadOptions

_MIGRATIONS = (
    (
        """CREATE TABLE tables (
            conversation TEXT NOT NULL, name TEXT NOT NULL, path TEXT NOT NULL,
            options TEXT NOT NULL, part TEXT, PRIMARY KEY (conversation, name))""",
        """CREATE TABLE receipts (
            series TEXT NOT NULL, number INTEGER NOT NULL, conversation TEXT NOT NULL,
            at REAL NOT NULL, sql TEXT NOT NULL, tables TEXT NOT NULL, result TEXT NOT NULL,
            PRIMARY KEY (series, number))""",
        "CREATE INDEX receipts_by_conversation ON receipts (conversation, at)",
    ),
)
MOST_BYTES = 200_000_000
_MOST_TABLES = 50_000


class Binding(NamedTuple):
    """What a table name stands for."""

    path: str
    options: ReadOptions
    part: str | None = None


class Receipt(NamedTuple):
    id: str
    at: float
    sql: str
    tables: dict[str, Binding]
    result: dict[str, Any]
    """Columns, types and rows, with their origins and the fingerprints of the files."""

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "receipt": self.id,
            "time": datetime.fromtimestamp(self.at, UTC).isoformat(timespec="seconds"),
            "sql": self.sql,
            "sources": sorted({table.path for table in self.tables.values()}),
        }


class Store:
    def __init__(self, profile: Profile) -> None:
        self.path: Path = profile.state / "data.db"

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, _MIGRATIONS)

    def _select(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return select(self.path, _MIGRATIONS, sql, *values)

    def tables(self, conversation: str) -> dict[str, Binding]:
        rows = self._select(
            "SELECT * FROM tables WHERE conversation = ? ORDER BY rowid", conversation
        )
        return {
            r["name"]: Binding(json.loads(r["path"]), json.loads(r["options"]), r["part"])
            for r in rows
        }

    def bind(self, conversation: str, tables: Mapping[str, Binding]) -> None:
        with self._open() as db:
            for name, table in tables.items():  # as JSON, since a path need not be valid text
                row = (
                    conversation,
                    name,
                    json.dumps(table.path),
                    json.dumps(table.options),
                    table.part,
                )
                newest = db.execute("REPLACE INTO tables VALUES (?, ?, ?, ?, ?)", row).lastrowid
                db.execute("DELETE FROM tables WHERE rowid <= ? - ?", (newest, _MOST_TABLES))

    def add(
        self,
        series: str,
        conversation: str,
        sql: str,
        tables: Mapping[str, Binding],
        result: Mapping[str, Any],
    ) -> str:
        """Queries are q1, q2…; profiles p1, p2…. A number is never given twice."""
        bindings = json.dumps({name: table._asdict() for name, table in tables.items()})
        with self._open() as db:
            added = db.execute(
                "INSERT INTO receipts SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3, ?4, ?5, ?6 "
                "FROM receipts WHERE series = ?1",
                (series, conversation, time.time(), sql, bindings, json.dumps(result)),
            )
            number = db.execute(
                "SELECT number FROM receipts WHERE rowid = ?", (added.lastrowid,)
            ).fetchone()[0]
            used = db.execute(
                "SELECT (page_count - freelist_count) * page_size "
                "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
            ).fetchone()[0]
            if used > MOST_BYTES:  # the oldest tenth goes, but never the last of a series
                db.execute(
                    "DELETE FROM receipts WHERE rowid IN (SELECT rowid FROM receipts ORDER BY "
                    "rowid "
                    "LIMIT (SELECT count(*) / 10 + 1 FROM receipts)) "
                    "AND (series, number) NOT IN (SELECT series, max(number) FROM receipts "
                    "GROUP BY 1)"
                )
        return f"{series}{number}"

    def receipt(self, name: str) -> Receipt:
        found = re.fullmatch(r"([qp])(\d{1,15})", name.strip().lower())
        query = "SELECT * FROM receipts WHERE series = ? AND number = ?"
        if not found or not (rows := self._select(query, found[1], int(found[2]))):
            raise SuiteError(
                f"There is no receipt {name}. To list them: hermes suite data receipts"
            )
        return _receipt(rows[0])

    def latest(self, count: int, conversation: str | None = None) -> list[Receipt]:
        """Newest first, from one conversation or from all."""
        if conversation is None:
            rows = self._select("SELECT * FROM receipts ORDER BY rowid DESC LIMIT ?", count)
        else:
            query = "SELECT * FROM receipts WHERE conversation = ? ORDER BY at DESC LIMIT ?"
            rows = self._select(query, conversation, count)
        return list(map(_receipt, rows))

    def last_used(self, conversation: str) -> float:
        rows = self._select("SELECT max(at) FROM receipts WHERE conversation = ?", conversation)
        return float(rows[0][0] or 0) if rows else 0

    def count(self) -> int:
        return sum(row[0] for row in self._select("SELECT count(*) FROM receipts"))


def _receipt(row: sqlite3.Row) -> Receipt:
    tables = {name: Binding(**table) for name, table in json.loads(row["tables"]).items()}
    return Receipt(
        f"{row['series']}{row['number']}", row["at"], row["sql"], tables, json.loads(row["result"])
    )
