"""Writes a result as CSV, Parquet or xlsx. Text never becomes a formula."""

import datetime
import json
import math
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyRelation as Relation

from ....core.errors import SuiteError
from ....core.sql import identifier, literal
from ..reading.sql import Connection

_SHEET_ROWS, _CELL_LENGTH, _EXACT_DIGITS = 1_048_575, 32_767, 15  # Excel's limits
_LIKE_A_FORMULA = r"^[\s\pZ]*[-+=@＝＋－＠]|^[\t\r]"
_KEPT_AS_TEXT = re.compile(r"\b(?:INTERVAL|BLOB|UNION|VARIANT|GEOMETRY)\b").search
_A_NUMBER = r"[-+]?\d+(?:\.\d+)?"


def kept_rows(connection: Connection, result: Mapping[str, Any]) -> Relation:
    """A receipt's rows, with their types."""
    values = []
    for place, (name, kind) in enumerate(zip(result["columns"], result["types"], strict=True)):
        kind = "VARCHAR" if _KEPT_AS_TEXT(kind) else kind
        nested = kind.endswith("]") or kind.startswith(("STRUCT", "MAP"))
        cell = f"(cells {'->' if nested else '->>'} {place})"
        values.append(f"{cell}::{connection.sqltype(kind)} AS {identifier(name)}")
    rows = f"SELECT unnest({literal(json.dumps(result['rows']))}::JSON::JSON[]) AS cells"
    return connection.sql(f"SELECT {', '.join(values)} FROM ({rows})")


def write(connection: Connection, relation: Relation, path: Path) -> None:
    if path.suffix == ".parquet":
        _with_exact_integers(relation).write_parquet(str(path), use_tmp_file=False)
    elif path.suffix == ".csv":
        cells = (
            f"{f'#{n}' if _is_harmless(str(kind)) else _defused(f'#{n}::VARCHAR')} "
            f"AS {identifier(_heading(name))}"
            for n, (name, kind) in enumerate(zip(relation.columns, relation.types, strict=True), 1)
        )
        relation.select(", ".join(cells)).write_csv(str(path), header=True, use_tmp_file=False)
    else:
        _write_sheet(connection, relation, path)


def _with_exact_integers(relation: Relation) -> Relation:
    """A sum of whole numbers is a HUGEINT, which Parquet would hold as a float."""
    cells = []
    for n, (name, kind) in enumerate(zip(relation.columns, relation.types, strict=True), 1):
        cast = ""
        if str(kind).endswith("HUGEINT"):
            ((largest,),) = relation.select(f"#{n} AS v").aggregate("max(abs(v))").fetchall()
            cast = "::BIGINT" if (largest or 0) < 2**63 else "::DECIMAL(38,0)"
        cells.append(f"#{n}{cast} AS {identifier(name)}")
    return relation.select(", ".join(cells))


def _is_harmless(kind: str) -> bool:
    return kind.startswith("DECIMAL") or kind.endswith(("INT", "INTEGER", "DOUBLE", "FLOAT"))


def _defused(text: str) -> str:
    """A spreadsheet takes what follows an apostrophe as text."""
    return (
        f"CASE WHEN regexp_matches({text}, {literal(_LIKE_A_FORMULA)}) AND NOT "
        f"regexp_full_match({text}, {literal(_A_NUMBER)}) THEN '''' || {text} ELSE {text} END"
    )


def _heading(name: str) -> str:
    return f"'{name}" if name.lstrip().startswith(tuple("-+=@＝＋－＠")) else name


def _write_sheet(connection: Connection, relation: Relation, path: Path) -> None:
    import xlsxwriter  # type: ignore[import-untyped]

    rows = _sheet_rows(connection, relation)
    with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        sheet, bold = book.add_worksheet("Result"), book.add_format({"bold": True})
        forms = {
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        sheet.freeze_panes(1, 0)
        for place, name in enumerate(relation.columns):
            sheet.set_column(place, place, min(max(len(name) + 2, 19), 50))
            sheet.write_string(0, place, name, bold)
        for line, row in enumerate(rows, 1):
            for place, cell in enumerate(row):
                if isinstance(cell, bool):
                    sheet.write_boolean(line, place, cell)
                elif isinstance(cell, datetime.date) and cell.year >= 1900:
                    sheet.write_datetime(line, place, cell, forms[type(cell)])
                elif _fits_a_number_cell(cell):
                    sheet.write_number(line, place, float(cell))
                elif cell is not None:
                    sheet.write_string(line, place, _text(cell))


def _sheet_rows(connection: Connection, relation: Relation) -> Iterator[tuple[Any, ...]]:
    if len(relation) > _SHEET_ROWS:
        raise SuiteError(f"A sheet holds {_SHEET_ROWS:,} rows. Export to CSV or Parquet instead.")
    zoned = [str(kind) == "TIMESTAMP WITH TIME ZONE" for kind in relation.types]
    rows = relation.select(", ".join(f"#{n}{'::TIMESTAMP' * z}" for n, z in enumerate(zoned, 1)))
    return iter(connection.execute(rows.sql_query()).fetchone, None)


def _fits_a_number_cell(cell: object) -> bool:
    """A long id would lose its last digits."""
    if isinstance(cell, float):
        return math.isfinite(cell)
    return isinstance(cell, int | Decimal) and abs(cell) < 10**_EXACT_DIGITS


def _text(cell: object) -> str:
    nested = isinstance(cell, list | dict)
    text = json.dumps(cell, default=str, ensure_ascii=False) if nested else str(cell)
    if len(text) > _CELL_LENGTH:
        raise SuiteError(f"A cell holds {_CELL_LENGTH:,} characters. Export to CSV instead.")
    return text
