"""Finds tables among thousands by their names, columns and comments, and describes a few."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ....core.errors import SuiteError
from ....core.text import did_you_mean, truncate
from .server import Server

_MOST_DESCRIBED, _MOST_COLUMNS = 8, 40


class Relation(NamedTuple):
    schema: str
    name: str
    about: str


def list_tables(server: Server, seconds: float) -> list[Relation]:
    schemas = server.login["schemas"]
    only = f"WHERE table_schema IN ({server.literals(schemas)})" if schemas else ""
    rows = server.fetch(f"SELECT * FROM ({server.tables_sql}) t {only}", seconds)
    tables = (Relation(schema, name, about or "") for schema, name, about in rows)
    return sorted(tables, key=lambda table: (table.schema != server.home_schema, table))


def search(server: Server, text: str, most: int, seconds: float) -> dict[str, Any]:
    """The best matches first, with their columns, so that one call is enough to write a query."""
    tables = every = list_tables(server, seconds)
    words = [re.sub(r"(?<=\w{3})(?:ies|s)$", "", w) for w in re.findall(r"\w+", text.lower())[:8]]
    if words:
        scores = _scores(server, tables, words, seconds)
        tables = sorted((t for t in tables if scores[t[:2]]), key=lambda t: -scores[t[:2]])
    shown = tables[:most]
    described = shown[:_MOST_DESCRIBED] if words or len(tables) <= _MOST_DESCRIBED else []
    columns = _columns(server, described, seconds)
    rows = [[sql_name(server, t), truncate(t.about, 200), _brief(columns[t[:2]])] for t in shown]
    notes = []
    if len(shown) < len(tables) or not tables:
        notes.append(
            f"These are {len(shown):,} of {len(every):,} tables. SHOW TABLES LIKE 'some words' "
            "searches names, columns and comments."
        )
    return _result(["table", "comment", "columns"], rows, notes) | {"total": len(every)}


def _scores(
    server: Server, tables: Sequence[Relation], words: Sequence[str], seconds: float
) -> Counter[tuple[str, ...]]:
    text = "lower(concat(column_name, ' ', coalesce(about, '')))"
    tests = [f"{text} LIKE {server.literals([f'%{word}%'])}" for word in words]
    counts = " + ".join(f"max(CASE WHEN {test} THEN 1 ELSE 0 END)" for test in tests)
    sql = f"SELECT table_schema, table_name, {counts} FROM ({server.columns_sql}) c"
    rows = server.fetch(f"{sql} WHERE {' OR '.join(tests)} GROUP BY 1, 2", seconds)
    scores: Counter[tuple[str, ...]] = Counter({(schema, name): n for schema, name, n in rows})
    for table in tables:
        name, about = table.name.lower(), f"{table.schema} {table.about}".lower()
        for word in words:
            if word in name:  # the more of the name it is, the better
                scores[table[:2]] += 4 + 8 * len(word) // len(name)
            elif word in about:
                scores[table[:2]] += 2
    return scores


def describe(server: Server, typed: str, seconds: float) -> dict[str, Any]:
    table = find(server, typed, seconds)
    rows = _columns(server, [table], seconds)[table[:2]]
    notes = [truncate(table.about, 1000)] if table.about else []
    return _result(["column", "type", "key", "comment"], rows, notes)


def find(server: Server, typed: str, seconds: float) -> Relation:
    wanted, tables = re.sub('["`]', "", typed), list_tables(server, seconds)
    for fold in (str, str.lower):
        for table in tables:
            if fold(wanted) in (fold(table.name), fold(f"{table.schema}.{table.name}")):
                return table
    hint = did_you_mean(wanted, (table.name for table in tables))
    raise SuiteError(
        f"{server.login['name']} has no table {wanted}.{hint} SHOW TABLES LIKE 'word' finds one."
    )


def sql_name(server: Server, table: Relation) -> str:
    parts = [table.name] if table.schema == server.home_schema else table[:2]
    return ".".join(_quoted_if_needed(server, part) for part in parts)


def _quoted_if_needed(server: Server, name: str) -> str:
    return name if re.fullmatch("[a-z_][a-z0-9_]*", name) else server.quoted(name)


def _columns(
    server: Server, tables: Sequence[Relation], seconds: float
) -> dict[tuple[str, ...], list[list[str]]]:
    """By schema and table: each column's name, type, key and comment."""
    found: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    if not tables:
        return found
    schemas, names = (server.literals({table[n] for table in tables}) for n in (0, 1))
    only = f"WHERE table_schema IN ({schemas}) AND table_name IN ({names})"
    keys = defaultdict(list)
    if server.keys_sql:
        for *column, target in server.fetch(f"SELECT * FROM ({server.keys_sql}) k {only}", seconds):
            keys[tuple(column)].append(f"-> {target}" if target else "key")
    sql = f"SELECT * FROM ({server.columns_sql}) c {only} ORDER BY place"
    for schema, table, name, kind, about, _ in server.fetch(sql, seconds):
        key = " ".join(keys[schema, table, name])
        column = [_quoted_if_needed(server, name), kind, key, truncate(about or "", 300)]
        found[schema, table].append(column)
    return found


def _brief(columns: Sequence[Sequence[str]]) -> str:
    parts = [
        " ".join(
            filter(None, (name, truncate(kind, 80), key, about and f"({truncate(about, 80)})"))
        )
        for name, kind, key, about in columns[:_MOST_COLUMNS]
    ]
    more = len(columns) - len(parts)
    return ", ".join(parts) + (f", and {more:,} more: see DESCRIBE" if more else "")


def _result(columns: list[str], rows: list[list[str]], notes: list[str]) -> dict[str, Any]:
    table = {"columns": columns, "types": ["VARCHAR"] * len(columns), "rows": rows}
    return table | ({"notes": notes} if notes else {})
