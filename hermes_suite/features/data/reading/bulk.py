"""Routes for large text files on which DuckDB reads the rows, several times quicker than Python."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ....core.command import Progress
from ....core.errors import SuiteError
from ....core.sql import literal
from ..formats import LARGE, ReadOptions, format_of
from . import delimited, direct
from .report import Table
from .sql import Connection
from .staging import Staging
from .tables import filename_column, typed_table
from .totals import Judge

_HEAD_LINES, _TAIL_LINES = 300, 100
_WORTH_A_SAMPLE, _MOST_STACKED = 2_000_000, 100


def plans(
    connection: Connection,
    files: dict[Path, str],
    options: ReadOptions,
    scratch: Path,
    progress: Progress,
    combine: bool,
) -> Iterator[Table | None]:
    """Each is a guess like those of `direct`, whose SQL fails unless it holds for every row."""
    sizes = [file.stat().st_size * (format_of(file) == "delimited") for file in files]
    if sum(sizes) < LARGE or min(sizes) < _WORTH_A_SAMPLE or len(sizes) > _MOST_STACKED:
        return
    if combine:
        yield _stacked([direct.plan(connection, f, options, scratch) for f in files], files)
    elif len(files) == 1:
        (file,) = files
        yield direct.plan(connection, file, options, scratch)
        yield _tidied(connection, file, options, scratch, progress)


def _stacked(planned: Sequence[Table | None], files: dict[Path, str]) -> Table | None:
    """Files that have the same columns, read in the same way."""

    def form(table: Table) -> object:
        return table.how, [replace(c, groups=[]) for c in table.columns]

    tables = [table for table in planned if table and not table.skipped]
    if len(tables) < len(files) or any(form(table) != form(tables[0]) for table in tables):
        return None
    whole, source = tables[0], filename_column(tables[0].columns)
    for columns in zip(*(table.columns for table in tables), strict=True):
        groups = (group for column in columns for group in column.groups)
        columns[0].groups = list(dict.fromkeys(groups)) * all(c.groups for c in columns)
    whole.columns.append(source)
    whole.relation = " UNION ALL ".join(
        f"SELECT *, {literal(shown)} AS {source.name} FROM ({table.relation})"
        for table, shown in zip(tables, files.values(), strict=True)
    )
    return whole


def _tidied(
    connection: Connection, path: Path, options: ReadOptions, scratch: Path, progress: Progress
) -> Table | None:
    """From a copy in UTF-8, which ends with the last row of data."""
    copy, encoding = scratch / "tidied.csv", delimited.encoding_of(path, options)
    try:
        with copy.open("w", encoding="utf-8", newline="") as out:
            lines = delimited.text_lines(path, encoding, progress)
            out.writelines(head := list(islice(lines, _HEAD_LINES)))
            tail, between = deque(islice(lines, _TAIL_LINES)), 0
            for line in lines:
                tail.append(line)
                out.write(tail.popleft())
                between += 1
            ends, last = _ends(connection, [*head, *tail], between, encoding, options, scratch)
            out.writelines(islice(tail, kept := max(last - between - len(head), 0)))
    except (SuiteError, UnicodeError):  # which the full reading will explain
        return None
    if not kept or (kept == len(tail) and encoding == "utf-8"):
        return None
    table = direct.plan(connection, copy, options | {"encoding": "utf-8"}, scratch)
    return table and replace(table, how=ends.how, skipped=ends.skipped, notes=ends.notes)


def _ends(
    connection: Connection,
    lines: Sequence[str],
    between: int,
    encoding: str,
    options: ReadOptions,
    scratch: Path,
) -> tuple[Table, int]:
    """The report on a file's two ends, and its last line of data: 0 unless that is beyond doubt."""
    grid = delimited.from_lines(lambda: lines, encoding, options)
    grid.rows = ((n + between * (n > _HEAD_LINES), cells) for n, cells in grid.rows)
    table = Table("", {"format": "delimited", **grid.how})
    (staging := Staging(scratch / "ends.csv", table, options)).add(grid)
    table.skipped.pop("blank", None)
    if table.partial or not staging.names or any(line.count('"') % 2 for line in lines):
        return table, 0
    typed = typed_table(connection, staging, options)
    ((last,),) = connection.execute(
        f"SELECT coalesce(max(line::INT8), 0) FROM {typed.rows}"
    ).fetchall()
    judge = Judge(connection, staging, staging.relation(), typed.casts)
    below = (suspect for suspect in staging.suspects[0] if suspect.line > last)
    # A sample's sums prove nothing, but the total of a large file is no ordinary amount.
    return table, last * all(judge.holds_only_sums(s) and judge.dwarfs_the_rest(s) for s in below)
