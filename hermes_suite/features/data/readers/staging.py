"""Gathers the data rows of one or more grids in a clean CSV file for DuckDB."""

import csv
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ....core.errors import SuiteError
from ....core.text import truncate
from ..formats import ReadOptions
from . import header as headers
from .connection import text_columns
from .delimited import LONGEST_LINE
from .report import Grid, Row, TableReport
from .rows import RAGGED, RowFilter, total_label

MOST_COLUMNS = 2000
MOST_SUSPECTS = 100_000
_SAMPLE = 200
_LEADING = ("block", "line", "file")


@dataclass(frozen=True)
class Suspect:
    """A row that may be a total. It is a block of its own, between blocks of plain rows."""

    block: int
    line: int
    cells: list[str]
    label: str
    file: str
    ordinary: bool
    """Nothing about it is odd, except that it comes first or last."""


class Staging:
    """Columns `block`, `line`, `file`, then `c0`, `c1`…, matched by name between files."""

    def __init__(self, path: Path, table: TableReport, options: ReadOptions) -> None:
        self.table, self.path, self._options = table, path, options
        self.names: list[str] = []
        self.aliases: list[list[str]] = []
        self.suspects: list[list[Suspect]] = []
        """For each grid."""
        self.separators: set[str | None] = set()
        self.stored_fractions: set[int] = set()
        self._places: dict[tuple[str, int], int] = {}
        self._block, self._narrowest = 0, MOST_COLUMNS
        path.write_bytes(b"")

    def add(self, grid: Grid, file: str = "") -> None:
        self.separators.add(grid.separator)
        header, rows = self._layout(grid, file)
        names, aliases = header.names, [cells for _, cells in header.rows]
        suspects: list[Suspect] = []
        self.suspects.append(suspects)
        key, typed = header.key, grid.names is not None
        places: list[int] = []
        width, in_order, count = 0, False, 0
        with self.path.open("a", encoding="utf-8", errors="replace", newline="") as out:
            write = csv.writer(out).writerow
            for line, cells, label, is_last in rows:
                if len(cells) > len(places):
                    places = self._place(names, aliases, len(cells))
                    width, in_order = len(self.names), places == list(range(len(places)))
                    self._narrowest = min(self._narrowest, width)
                odd = bool(label) or key >= len(cells) or not cells[key]
                if in_order:
                    cells += [""] * (width - len(cells))
                else:
                    by_place = dict(zip(places, cells, strict=False))
                    cells = [by_place.get(place, "") for place in range(width)]
                if not typed and (is_last or not count or (odd and len(suspects) < MOST_SUSPECTS)):
                    label = label or total_label(cells)
                    suspects.append(
                        Suspect(self._block + 1, line, cells, label, file, not (odd or label))
                    )
                    write((self._block + 1, line, file, *cells))
                    self._block += 2
                else:
                    write((self._block, line, file, *cells))
                count += 1
        places = self._place(names, aliases, len(places))
        self.stored_fractions |= {places[at] for at in grid.stored_fractions if at < len(places)}
        self._block += 2
        self._judge_ragged(count)

    def relation(self) -> str:
        """Call once every grid has been added."""
        columns = [*_LEADING, *(f"c{index}" for index in range(len(self.names)))]
        if self._narrowest < len(self.names):  # columns turned up after rows had been written
            narrow = self.path.replace(self.path.with_suffix(".narrow"))
            with (
                narrow.open(encoding="utf-8", newline="") as source,
                self.path.open("w", encoding="utf-8", newline="") as out,
            ):
                padded = (row + [""] * (len(columns) - len(row)) for row in csv.reader(source))
                csv.writer(out).writerows(padded)
            narrow.unlink()
        settings = f", delim = ',', new_line = '\\r\\n', max_line_size = {LONGEST_LINE}"
        return text_columns(self.path, columns, settings)

    def _layout(
        self, grid: Grid, file: str
    ) -> tuple[headers.Header, Iterator[tuple[int, list[str], str, bool]]]:
        if grid.names is not None:
            return headers.Header([], 0, {}, 0, 0, names=grid.names), (
                (line, cells, "", False) for line, cells in grid.rows
            )
        given = self._options.get("header")
        sample: list[Row] = []
        for row in grid.rows:
            if row[0] < (given or 0):
                self.table.skip("above the header", *row, file)
            elif any(row[1]) or (sample and any(sample[-1][1])):
                sample.append(row)
                if len(sample) == _SAMPLE:
                    break
            else:
                self.table.skip("blank", *row)
        header = headers.find(sample, grid, given)
        if given and not any(header.names):
            raise SuiteError(f"Line {given:,} holds no column names. Set header to one that does.")
        lines = [str(line) for line, _ in header.rows]
        self.table.how.setdefault("header", f"line {' and '.join(lines)}" if lines else "none")
        for line, cells in sample:
            if line < header.start and (line, cells) not in header.rows:
                reason = "units" if (line, cells) == header.units else "title"
                self.table.skip(reason if any(cells) else "blank", line, cells, file)
                self.table.titles = truncate(f"{self.table.titles} {' '.join(cells)}", 500)
        if not header.rows and given is None and sample:
            self.table.notes.append(
                "No row looks like column names, so all are read as data. "
                "If one holds them, set header to its line."
            )
        rows = chain((row for row in sample if row[0] >= header.start), grid.rows)
        data = RowFilter(header, self.table, file, "rows" in self._options).data(rows)
        return header, _marking_last(data)

    def _place(self, names: list[str], aliases: list[list[str]], at_least: int) -> list[int]:
        """Where each of a grid's columns goes in the table, which gains those that it lacks."""
        if max(len(names), at_least, len(self.names)) > MOST_COLUMNS:
            raise SuiteError(f"It has over {MOST_COLUMNS:,} columns. Keep those that you need.")
        seen: Counter[str] = Counter()
        places = []
        for index in range(max(len(names), at_least)):
            name = _clean(names[index]) if index < len(names) else ""
            seen[name.lower()] += 1
            place = self._places.setdefault((name.lower(), seen[name.lower()]), len(self.names))
            if place == len(self.names):
                self.names.append(name)
                self.aliases.append(
                    [_clean(row[index]) for row in aliases if any(row[index : index + 1])]
                )
            places.append(place)
        return places

    def _judge_ragged(self, rows_read: int) -> None:
        if RAGGED in self.table.skipped and self.table.skipped[RAGGED]["count"] > rows_read:
            raise SuiteError(
                "Most rows have more cells than the header: "
                f"{self.table.describe_skipped(RAGGED)}. "
                "Set separator or header, or rows=all to read the extra cells as columns."
            )


def _marking_last(
    rows: Iterator[tuple[int, list[str], str]],
) -> Iterator[tuple[int, list[str], str, bool]]:
    for previous in islice(rows, 1):
        for row in rows:
            yield *previous, False
            previous = row
        yield *previous, True


def _clean(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.replace("\0", "").split()))
