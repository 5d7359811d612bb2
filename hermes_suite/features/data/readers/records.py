"""Formats that name their own columns: JSON, JSON Lines and SQLite."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ....core.command import Progress
from ....core.errors import SuiteError
from ....core.sql import identifier
from ..formats import ReadOptions
from .delimited import encoding_of, text_lines
from .report import Grid, Row

_LARGEST_JSON = 100_000_000  # parsed whole, at about seven times its size
_DEEPEST = 4  # objects nested further stay JSON text
_decode = json.JSONDecoder(parse_float=Decimal).decode


def read_json(path: Path, options: ReadOptions, progress: Progress) -> Iterator[Grid]:
    if path.stat().st_size > _LARGEST_JSON:
        raise SuiteError("It is over 100 MB. Save it as JSON Lines (.jsonl), which has no limit.")
    encoding = encoding_of(path, options)
    try:
        document = _decode(path.read_text(encoding).removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        if getattr(error, "msg", "") != "Extra data":
            raise SuiteError(f"It is not valid JSON ({error}). Correct it there.") from error
        yield from read_json_lines(path, options, progress)
        return
    for part, records in list(_arrays(document)) or [("", [document])]:
        how = {"encoding": encoding} | ({"key": part} if part else {})
        yield _grid(enumerate(records, 1), how, part)


def read_json_lines(path: Path, options: ReadOptions, progress: Progress) -> Iterator[Grid]:
    encoding = encoding_of(path, options)

    def records() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(text_lines(path, encoding, progress), 1):
            try:
                if line.strip():
                    yield number, _decode(line)
            except (ValueError, RecursionError) as error:
                raise SuiteError(
                    f"Line {number:,} is not valid JSON. Correct or remove it, or name the file "
                    ".json if it is one document."
                ) from error

    yield _grid(records(), {"encoding": encoding})


def read_sqlite(path: Path, options: ReadOptions, progress: Progress) -> Iterator[Grid]:
    name = quote(bytes(path), safe="")  # SQLite refuses the usual URI of a network share
    with _explained(), closing(sqlite3.connect(f"file:{name}?mode=ro", uri=True)) as db:
        db.text_factory = lambda raw: raw.decode(errors="replace")
        db.execute("BEGIN")  # every table as of one moment
        tables = db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' "
            "AND sql NOT LIKE 'CREATE VIRTUAL%'"
        ).fetchall()
        for number, (table,) in enumerate(tables):
            progress("Reading", number / len(tables))
            cursor = db.execute(f"SELECT * FROM {identifier(table)}")
            names = [column[0] for column in cursor.description]
            yield Grid(_fetched(cursor), {}, table, names, stored_fractions=set(range(len(names))))


def _fetched(cursor: sqlite3.Cursor) -> Iterator[Row]:
    with _explained():
        yield from ((line, list(map(_text, row))) for line, row in enumerate(cursor, 1))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeError) as error:
        raise SuiteError(f"SQLite cannot read it ({error}). Export its tables as CSV.") from error


def _arrays(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    """The tables in a document: itself, or the lists of objects that it wraps."""
    if isinstance(value, list) and (not key or (value and isinstance(value[0], dict))):
        yield key, value
    elif isinstance(value, dict) and depth < _DEEPEST:
        for name, inner in value.items():
            yield from _arrays(inner, f"{key} {name}".strip(), depth + 1)


def _grid(records: Iterable[tuple[int, Any]], how: dict[str, str], part: str = "") -> Grid:
    names: list[str] = []
    places: dict[tuple[str, int], int] = {}
    fractions: set[int] = set()

    def rows() -> Iterator[Row]:
        for line, record in records:
            cells = [""] * len(names)
            seen: dict[str, int] = {}
            for name, value in _fields(record):
                key = name.strip().lower()
                seen[key] = seen.get(key, 0) + 1  # `id` beside `ID` is another column
                place = places.setdefault((key, seen[key]), len(names))
                if place == len(names):
                    names.append(name)
                    cells.append("")
                cells[place] = _text(value)
                if isinstance(value, Decimal):
                    fractions.add(place)
            yield line, cells

    return Grid(rows(), how, part, names, stored_fractions=fractions)


def _fields(record: Any, prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    if isinstance(record, list):
        record = {f"column{number}": value for number, value in enumerate(record, 1)}
    for name, value in record.items() if isinstance(record, dict) else [("value", record)]:
        if isinstance(value, dict) and depth < _DEEPEST:
            yield from _fields(value, f"{prefix}{name}_", depth + 1)
        else:
            yield prefix + name, value


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=float)
    if isinstance(value, bytes):
        return f"<{len(value)} bytes>"
    return "" if value is None else str(value)
