"""A DuckDB result as bounded JSON, and a DuckDB error as advice."""

import datetime
import json
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import duckdb

from ....core.text import join_items
from ..reading.report import EMPTY, Column
from ..reading.sql import Connection
from ..wording import no_column

_LONGEST_CELL = 1000
_CHARACTERS_PER_ROW = 200


def fetch(result: Connection, limit: int) -> dict[str, Any]:
    """At most `limit` rows, of a usual length on average. `cut` says what is missing."""
    description = result.description or []
    rows: list[list[Any]] = []
    room, cut = max(limit, 200) * _CHARACTERS_PER_ROW, ""
    while fetched := result.fetchone():
        row = [plain(value) for value in fetched]
        for index, cell in enumerate(row):
            text = json.dumps(cell) if isinstance(cell, list | dict) else cell
            if isinstance(text, str) and len(text) > _LONGEST_CELL:
                row[index] = text[:_LONGEST_CELL] + "…"
                cut = f"Cells are cut at {_LONGEST_CELL:,} characters."
        room -= len(json.dumps(row, ensure_ascii=False, separators=(",", ":")))
        if len(rows) == limit or (rows and room < 0):
            cut = (
                f"Only the first {len(rows):,} rows are shown, and there are more. "
                "Aggregate in SQL, and do not add these up."
            )
            break
        rows.append(row)
    return {
        "columns": [column[0] for column in description],
        "types": [str(column[1]) for column in description],
        "rows": rows,
        "cut": cut,
    }


def plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return float(value) if Decimal(repr(float(value))) == value else f"{value:f}"
    if isinstance(value, float):
        return float(f"{value:.15g}") if math.isfinite(value) else str(value)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, list | tuple):
        return [plain(item) for item in value[: _LONGEST_CELL + 1]]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return f"<{len(value)} bytes>"
    return value if value is None or isinstance(value, int) else str(value)


def advice(error: duckdb.Error, columns: Sequence[Column], named: set[str]) -> str:
    """`named` are the columns that the query mentions."""
    if isinstance(error, duckdb.OutOfMemoryException):
        return "The query ran out of memory. Aggregate more, or raise the data_memory_mb setting."
    message = (
        str(error).partition("\n")[0].removesuffix("You might need to add explicit type casts.")
    )
    names = [column.name for column in columns]
    if unknown := re.search(r'(?:Referenced column|a column named) "+(.+?)"+(?: |$)', message):
        return f"{no_column(unknown[1], names)} Names take double quotes, and text single ones."
    doubts = [
        f'"{c.name}" is {c.note}.'
        for c in columns
        if (c.doubt or c.note == EMPTY) and c.spellings & named
    ]
    if not doubts and "VARCHAR" in message:
        texts = join_items(
            f'"{c.name}"' for c in columns if c.type == "VARCHAR" and c.spellings & named
        )
        doubts = [
            f"These are text: {texts}. Look at their values, and convert them in SQL."
        ] * bool(texts)
    suggestion = re.findall(r"Did you mean .*", str(error))[:1]
    return " ".join([message[:600].strip(), *(doubts or suggestion)])
