"""Reads every row of a source's files, and types the tables that they hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ....core.command import Progress
from ....core.errors import SuiteError
from ....core.sql import identifier
from ....core.text import did_you_mean, join_items
from ..formats import ReadOptions, format_of
from . import delimited, records, totals
from .columns import Cast, ColumnTyper
from .connection import Connection
from .report import Column, Grid, TableReport
from .rows import RAGGED
from .staging import Staging, Suspect


def _read_workbook(path: Path, options: ReadOptions, progress: Progress) -> Iterator[Grid]:
    from . import workbook

    return workbook.read(path, options, progress)


_READERS: dict[str | None, Callable[[Path, ReadOptions, Progress], Iterator[Grid]]] = {
    "delimited": delimited.read,
    "workbook": _read_workbook,
    "json": records.read_json,
    "jsonl": records.read_json_lines,
    "sqlite": records.read_sqlite,
}


@dataclass(frozen=True)
class Typed:
    table: TableReport
    casts: list[Cast]
    rows: str
    """SQL for the staged text that the casts apply to."""

    @property
    def select(self) -> str:
        values = (f"{cast.sql} AS {identifier(cast.column.name)}" for cast in self.casts)
        return f"SELECT {', '.join(values)} FROM {self.rows}"


def read(
    connection: Connection,
    files: dict[Path, str],
    options: ReadOptions,
    scratch: Path,
    progress: Progress,
    combine: bool,
) -> list[Typed]:
    """`files` gives each a name to show. With `combine`, their rows go into shared tables."""
    stagings: dict[str, Staging] = {}
    parts: list[str] = []
    for path, shown in files.items():
        try:
            for number, grid in enumerate(_READERS[format_of(path)](path, options, progress)):
                part = (
                    grid.part if combine or len(files) == 1 else f"{path.stem} {grid.part}".strip()
                )
                parts.append(part)
                if options.get("sheet", part).lower() != part.lower():
                    continue
                # Each month's workbook may name its sheet after the month.
                renamed = combine and number == 0 and stagings and part not in stagings
                key = next(iter(stagings)) if renamed else part
                if key not in stagings:
                    table = TableReport(
                        part, {"format": str(format_of(path)), **grid.how}, hidden=grid.hidden
                    )
                    stagings[key] = Staging(scratch / f"{len(stagings)}.csv", table, options)
                stagings[key].add(grid, shown if combine else "")
        except SuiteError as error:
            raise SuiteError(f"Cannot read {shown}. {error}") from error
    if "sheet" in options and not stagings:
        raise SuiteError(
            f"There is no sheet {options['sheet']!r}.{did_you_mean(options['sheet'], parts)} "
            f"The file has: {join_items(filter(None, parts)) or 'no sheets'}."
        )
    progress("Checking every value", None)
    typed = [typed_table(connection, s, options, combine) for s in stagings.values() if s.names]
    if not (typed := [found for found in typed if found.casts]):
        raise SuiteError(f"{join_items(files.values(), 3)} is empty. Export it again.")
    names = [column.name for found in typed for column in found.table.columns]
    for name in options.get("types", {}):
        if name.lower() not in map(str.lower, names):
            raise SuiteError(f"types names no column {name!r}.{did_you_mean(name, names)}")
    return typed


def typed_table(
    connection: Connection, staging: Staging, options: ReadOptions, with_filename: bool = False
) -> Typed:
    table, staged = staging.table, staging.relation()

    def without(suspects: Sequence[Suspect]) -> str:
        blocks = ", ".join(f"'{suspect.block}'" for suspect in suspects)
        return f"(FROM {staged} WHERE block NOT IN ({blocks}))" if blocks else staged

    def casts_without(suspects: Sequence[Suspect]) -> list[Cast]:
        return ColumnTyper(connection, staging, without(suspects), options).casts()

    suspects = [suspect for in_file in staging.suspects for suspect in in_file]
    odd = [suspect for suspect in suspects if not suspect.ordinary]
    casts = casts_without(odd)
    verdict = totals.TotalsFinder(connection, staging, staged, casts).verdict()
    dropped = verdict.totals
    if "totals" in options:
        labelled = [s for s in suspects if s.label or s in (*dropped, *verdict.doubtful)]
        dropped = labelled if options["totals"] == "drop" else []
    elif verdict.doubtful:
        first = verdict.doubtful[0]
        why = f'is labelled "{first.label}", but is not' if first.label else "may be a total, being"
        more = f" So are {len(verdict.doubtful) - 1:,} more." if len(verdict.doubtful) > 1 else ""
        table.notes.append(
            f"Line {first.line:,} {why} the sum of the other rows. It is counted as data.{more} "
            "To leave such rows out, set totals=drop."
        )
    if dropped != odd:
        casts = casts_without(dropped)
    for suspect in dropped:
        table.skip("total", suspect.line, suspect.cells, suspect.file)
    _explain(table, options)
    if with_filename:
        casts.append(Cast(filename_column(cast.column for cast in casts), -1, "file", 0))
    table.columns = [cast.column for cast in casts]
    return Typed(table, casts, without(dropped))


def filename_column(others: Iterable[Column]) -> Column:
    taken = any(column.name.lower() == "filename" for column in others)
    return Column("source_filename" if taken else "filename")


def _explain(table: TableReport, options: ReadOptions) -> None:
    """Notes what was left out or guessed, each with the option that changes it."""
    if "total" in table.skipped:
        table.notes.append(
            f"Left out as totals: {table.describe_skipped('total')}. To keep them, set totals=keep."
        )
    for reason in (reason for reason in ("note", "heading") if reason in table.skipped):
        table.notes.append(
            f"Left out as {reason}s: {table.describe_skipped(reason)}. To keep them, set rows=all."
        )
    if "encoding" not in options and not table.how.get("encoding", "utf").startswith("utf"):
        table.notes.append(f"Read as {table.how['encoding']}. If letters look wrong, set encoding.")
    if RAGGED in table.skipped:
        table.partial = True
        table.notes.append(
            f"Left out for having {RAGGED}: {table.describe_skipped(RAGGED)}. "
            "Correct the file, or set rows=all to read them as they are."
        )
