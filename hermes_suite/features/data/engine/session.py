"""The requests that the worker serves."""

import glob
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import duckdb

from ....core.command import Progress
from ....core.errors import SuiteError
from ....core.words import listed
from ..formats import Source
from ..reading.report import Table
from ..reading.sql import Connection, connect, identifier, literal, literals, watched
from . import lineage, results, statement
from .cache import Entry, Opened
from .protocol import QUERYING, Limits, TableRef

_PLANS_KEPT = 16


@dataclass(frozen=True)
class _Bound:
    """A table name's meaning for one query."""

    entry: Entry
    opened: Opened
    number: int
    guessed: bool
    """Whether the file was named, and not one of its sheets."""

    @property
    def table(self) -> Table:
        return self.opened.tables[self.number]

    @property
    def unchecked(self) -> bool:
        return self.table.rows is None


class Session:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._plans: dict[str, Opened] = {}
        self._connection: Connection | None = None
        self._views: object = None

    def open(self, source: Source, whole: bool, limits: Limits) -> dict[str, Any]:
        """With `whole`, waits until every row has been read."""
        opened = self._open(Entry(source, limits), whole)
        return {"tables": list(map(asdict, opened.tables)), "main": _largest(opened.tables)}

    def build(self, source: Source, limits: Limits) -> None:
        Entry(source, limits).build(self._progress, wait=False)

    def tables_in(self, sql: str, limits: Limits) -> list[str]:
        return sorted(
            statement.parse(self._connection or self._connect({}, set(), limits), sql).tables
        )

    def query(
        self, sql: str, tables: Mapping[str, TableRef], limit: int, limits: Limits
    ) -> dict[str, Any]:
        parsed = statement.parse(self._connection or self._connect({}, set(), limits), sql)
        if parsed.tables - set(tables):
            raise SuiteError("The query names a table that is not open.")
        bound = {name: self._bind(ref, limits, whole=False) for name, ref in tables.items()}
        try:
            try:
                result = self._run(sql, parsed, bound, limit, limits)
            except duckdb.Error as error:
                # The guess from a sample may be the cause, or a cache file may be damaged.
                broken = isinstance(error, duckdb.IOException | duckdb.FatalException)
                sampled = any(b.unchecked for b in bound.values())
                if not broken and not (sampled and isinstance(error, duckdb.InvalidInputException)):
                    raise
                self._views = None
                for b in bound.values() if broken else ():
                    b.entry.discard()
                bound = {name: self._bind(ref, limits, whole=True) for name, ref in tables.items()}
                result = self._run(sql, parsed, bound, limit, limits)
        except duckdb.Error as error:
            columns = [column for b in bound.values() for column in b.table.columns]
            raise SuiteError(results.advice(error, columns, parsed.columns)) from error
        return result | _provenance(parsed, bound, len(result["columns"]))

    def _open(self, entry: Entry, whole: bool) -> Opened:
        if stored := entry.stored():
            return stored
        if not whole and (plan := self._plans.get(entry.name) or entry.in_place()):
            self._plans = dict(list(self._plans.items())[-_PLANS_KEPT:]) | {entry.name: plan}
            return plan
        if self._connection:  # its memory is needed
            self._connection.close()
            self._connection = self._views = None
        entry.build(self._progress)
        if stored := entry.stored():
            return stored
        raise SuiteError("The cache was cleared while the file was read. Try again.")

    def _bind(self, ref: TableRef, limits: Limits, whole: bool) -> _Bound:
        entry = Entry(ref["source"], limits)
        opened = self._open(entry, whole)
        parts = [table.part for table in opened.tables]
        if ref["part"] is not None and ref["part"] not in parts:
            raise SuiteError(
                f"{ref['source']['path']} no longer has {ref['part']!r}. Open it again."
            )
        number = _largest(opened.tables) if ref["part"] is None else parts.index(ref["part"])
        return _Bound(entry, opened, number, guessed=ref["part"] is None)

    def _run(
        self,
        sql: str,
        parsed: statement.Statement,
        bound: Mapping[str, _Bound],
        limit: int,
        limits: Limits,
    ) -> dict[str, Any]:
        for b in bound.values():
            for column in b.table.columns:
                risky = parsed.columns if column.doubt == "ambiguous" else parsed.ordered_columns
                if column.doubt and column.spellings & risky:
                    raise SuiteError(f'"{column.name}" is {column.note}.')
        connection = self._connect(bound, parsed.columns - parsed.defined, limits)
        self._progress(QUERYING, None)
        with watched(connection, QUERYING, self._progress):
            result = results.fetch(connection.execute(sql), limit)
        for b in bound.values():
            if b.opened.database is None:
                b.entry.ensure_unchanged()
        return result

    def _connect(self, bound: Mapping[str, _Bound], named: set[str], limits: Limits) -> Connection:
        """Can reach these tables and nothing else. Kept while they stay the same."""
        databases = sorted({b.opened.database for b in bound.values() if b.opened.database})
        views = {}
        for name, b in bound.items():
            database = b.opened.database
            rows = (
                f"cache{databases.index(database)}.t{b.number}"
                if database
                else f"({b.table.relation})"
            )
            aliased = [
                (c.name, a) for c in b.table.columns for a in c.aliases if a.lower() in named
            ]
            aliases = "".join(f", {identifier(own)} AS {identifier(a)}" for own, a in aliased)
            views[name] = f"SELECT *{aliases} FROM {rows}"
        key = views, [b.entry.name for b in bound.values()], limits
        if self._connection and key == self._views:
            return self._connection
        if self._connection:
            self._connection.close()
        self._connection = self._views = None
        connection = connect(limits["memory_mb"] // 2, Path(limits["cache"], f"spill{os.getpid()}"))
        for number, database in enumerate(databases):
            connection.execute(f"ATTACH {literal(str(database))} AS cache{number} (READ_ONLY)")
        for name, select in views.items():
            connection.execute(f"CREATE VIEW {identifier(name)} AS {select}")
        in_place = [str(f) for b in bound.values() if not b.opened.database for f in b.entry.files]
        connection.execute(
            f"SET allowed_paths = {literals([*in_place, *map(glob.escape, in_place)])};"
            "SET enable_external_access = false; SET lock_configuration = true"
        )
        self._connection, self._views = connection, key
        return connection


def _largest(tables: list[Table]) -> int:
    """A workbook's data, rather than its cover sheet or a hidden lookup list."""
    sizes = [(not t.hidden, (t.rows or 0) * len(t.columns), -n) for n, t in enumerate(tables)]
    return -max(sizes)[2]


def _provenance(
    parsed: statement.Statement, bound: Mapping[str, _Bound], width: int
) -> dict[str, Any]:
    """What a receipt keeps besides the result, and what the reader should be told with it."""
    names = {name: [c.name for c in b.table.columns] for name, b in bound.items()}
    used = [
        column
        for b in bound.values()
        for column in b.table.columns
        if column.spellings & parsed.columns or (parsed.has_star and column.doubt)
    ]
    notes = [note for b in bound.values() for note in b.table.notes]
    for b in bound.values():
        if b.guessed and len(b.opened.tables) > 1:
            others = listed(table.part for table in b.opened.tables if table is not b.table)
            notes.append(f"This is {b.table.part}, the largest table. The file also has: {others}.")
    notes += [f'"{c.name}": {c.note}.' for c in used if c.doubt or c.caution]
    return {
        "origins": [origin.to_json() for origin in lineage.origins(parsed.query, names, width)],
        "parameters": sorted(lineage.parameters(parsed.query)),
        "groups": {column.name.lower(): column.groups for column in used if column.groups},
        "titles": " ".join(b.table.titles for b in bound.values()).strip(),
        "fingerprints": {k: v for b in bound.values() for k, v in b.opened.fingerprints.items()},
        "notes": list(dict.fromkeys(notes)),
        "partial": any(b.table.partial for b in bound.values()),
        "uncached": [b.entry.source for b in bound.values() if b.unchecked],
    }
