"""Queries a large, regular CSV file in place, so that the first answer need not wait for a cache.

The layout and types come from a sample. The SQL then tests each row as it scans, and fails on any
that a full reading would have treated otherwise, so a wrong guess costs time and never an answer.
"""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....core.errors import SuiteError
from ..formats import ReadOptions
from . import cells, delimited
from .columns import Cast
from .report import Table
from .rows import LABEL_COLUMNS
from .sql import Connection, identifier, literal, text_columns
from .staging import Staging
from .tables import typed_table
from .totals import Judge

_HEAD, _PROBE, _PROBES = 1 << 16, 1 << 14, 32
_SURPRISE = "error('hermes-suite: a row differs from the sample')"


def plan(connection: Connection, path: Path, options: ReadOptions, scratch: Path) -> Table | None:
    """None unless the sample is regular."""
    pieces = list(_pieces(path))
    encoding = delimited.encoding_of_sample(b"".join(pieces), options)
    if encoding != "utf-8" or "quote" in options:
        return None
    try:
        head, *probes = (piece.decode("utf-8-sig") for piece in pieces)
        separator = delimited.from_lines(lambda: _lines(head), encoding, options).separator or ","
        text = head + "".join(probe for probe in probes if _whole_rows(probe, separator))
        grid = delimited.from_lines(lambda: _lines(text), encoding, options)
        table = Table("", {"format": "delimited", **grid.how})
        staging = Staging(scratch / "sample.csv", table, options)
        staging.add(grid)
        (edges,) = staging.suspects
        if not edges or not all(row.ordinary for row in edges):
            return None
        casts = typed_table(connection, staging, options).casts
    except (SuiteError, UnicodeError):
        return None
    rows = connection.execute(f"SELECT count(*) FROM {staging.relation()}").fetchall()[0][0]
    # A value column that is never empty, and not the first, exposes notes and repeated headers.
    anchors = [c for c in casts[1:] if c.column.type != "VARCHAR" and c.filled == rows]
    above = "".join(_lines(head).readlines()[: edges[0].line - 1])
    if (
        not anchors
        or any(map(Judge(connection, staging, staging.relation(), casts).dwarfs_the_rest, edges))
        or set(table.skipped) - {"title", "units", "blank"}
        or any(column.doubt or "empty in place" in column.note for column in table.columns)
        or any(line.count('"') % 2 for line in _lines(above))
    ):
        return None
    names = [f"c{index}" for index in range(len(staging.names))]
    settings = f", delim = {literal(separator)}, skip = {edges[0].line - 1}"
    values = ", ".join(f"{_checked(cast)} AS {identifier(cast.column.name)}" for cast in casts)
    unnamed = [name for name in names if name not in {cast.source for cast in casts}]
    table.relation = (
        f"SELECT {values} FROM {text_columns(path, names, settings)} "
        f"WHERE CASE WHEN {_regular(casts, anchors[0], unnamed)} THEN true ELSE {_SURPRISE} END"
    )
    for column in table.columns:  # counts of missing values hold only for the sample
        column.note = "; ".join(part for part in column.note.split("; ") if "as empty" not in part)
    table.skipped.pop("blank", None)
    return table


def _pieces(path: Path) -> Iterator[bytes]:
    """Whole lines from the start, from even steps through the file, and from its end."""
    last = path.stat().st_size - _PROBE
    with path.open("rb") as file:
        yield file.read(_HEAD) + file.readline(_HEAD)
        for step in range(1, _PROBES + 1):
            file.seek(_HEAD * 2 + (last - _HEAD * 2) * step // _PROBES)
            file.readline(_PROBE)
            yield file.read(_PROBE) + file.readline(_PROBE)


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")


def _whole_rows(probe: str, separator: str) -> bool:
    """A probe can land inside a quoted cell that spans lines."""
    with suppress(csv.Error):
        rows = csv.reader(_lines(probe), delimiter=separator, strict=True)
        return len({len(row) for row in rows if row}) == 1
    return False


def _checked(cast: Cast) -> str:
    text = cast.source
    if not cast.filled:
        return f"CASE WHEN {text} IS NULL THEN {text} ELSE {_SURPRISE} END"
    if cast.column.type == "VARCHAR":
        # trim() leaves the tabs and line breaks that the full reading strips.
        bare = f"{text} >= '!' AND {text} NOT LIKE '%' || chr(9) AND {text} NOT LIKE '%' || chr(10)"
        odd = f"regexp_replace({text}, '^[\\s\\pZ]+|[\\s\\pZ]+$', '', 'g')"
        return f"nfc_normalize(nullif(CASE WHEN {bare} THEN trim({text}) ELSE {odd} END, ''))"
    value = cast.sql
    if cast.column.type == "BIGINT":  # a leading zero would make the column text
        value = f"CASE WHEN {text} NOT LIKE '0_%' THEN {value} END"
    missing = f"regexp_full_match(coalesce(trim({text}), ''), {literal(cells.MISSING + '|')})"
    return f"coalesce({value}, CASE WHEN {missing} THEN NULL ELSE {_SURPRISE} END)"


def _regular(casts: list[Cast], anchor: Cast, unnamed: list[str]) -> str:
    """True for a row that the full reading would take as data without a second look."""
    like_total = literal(f"\\s*(?:{cells.LIKE_TOTAL})\\s*")
    tests = [f"{anchor.sql} IS NOT NULL", "trim(c0) <> ''", *(f"{c} IS NULL" for c in unnamed)]
    for cast in casts:
        if cast.place < LABEL_COLUMNS and cast is not anchor:
            no_label = f"NOT regexp_full_match({cast.source}, {like_total})"
            tests.append(f"coalesce({no_label}, true)")
    return " AND ".join(tests)
