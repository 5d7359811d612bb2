"""Tells the rows of data from the blank lines, notes and other tables around them."""

import re
from collections.abc import Iterator

from .cells import LIKE_TOTAL, Kind, kind
from .grid import Row
from .header import Header
from .report import Table

RAGGED = "more cells than the header"
LABEL_COLUMNS = 3
"""A total's label is looked for this far into a row, and further only if the row starts empty."""

_like_total = re.compile(LIKE_TOTAL).fullmatch
_like_note = re.compile(
    r"[#*†‡©]+ ?[^\d\s]|```|\(?\[?[\da-z]\)?[)\]] |"
    r"(?:(?:foot)?notes?|sources?|nb|quellen?|hinweis|anmerkung(?:en)?|fuente|fonte|bron) ?\d? ?:",
    re.IGNORECASE,
).match
_SENTENCE = 6


class RowFilter:
    def __init__(self, header: Header, table: Table, file: str, keep_ragged: bool) -> None:
        self._header, self._table, self._file = header, table, file
        lengths = [len(cells) for _, cells in header.rows]
        self._width = None if keep_ragged or not lengths else max(lengths)

    def data(self, rows: Iterator[Row]) -> Iterator[tuple[int, list[str], str]]:
        """Each row of data, with the label that makes it look like a total, if any."""
        header, width = self._header, self._width
        repeats = [cells for _, cells in header.rows]
        sparse = min(2, header.usual_fill - 1)
        held: list[tuple[int, list[str], bool]] = []  # notes if nothing follows, else data
        gap = seen_data = False
        for line, cells in rows:
            filled = len(cells) - cells.count("")
            if not filled:
                self._table.skip("blank", line, cells)
                gap = True
            elif cells in repeats:
                self._skip("repeated header", line, cells)
            elif self._is_note(cells, filled):
                self._skip("note", line, cells)
                gap = True
            elif filled <= sparse and not self._has_values(cells) and len(held) < 1000:
                held.append((line, cells, gap))
            elif gap and seen_data and self._starts_table(cells, filled):
                self._leave_rest(line, cells, rows)
                break
            elif width and len(cells) > width and any(cells[width:]):
                self._skip(RAGGED, line, cells)
            else:
                if held:
                    yield from ((number, lone, "") for number, lone, _ in held)
                    held.clear()
                label = _total_label(cells)
                yield line, cells, label
                gap, seen_data = bool(label), True
        below_table = False
        for line, cells, after_gap in held:
            below_table |= after_gap or max(len(cell.split()) for cell in cells) >= _SENTENCE
            if below_table:
                self._skip("note", line, cells)
            else:
                yield line, cells, ""

    def _skip(self, reason: str, line: int, cells: list[str]) -> None:
        self._table.skip(reason, line, cells, self._file)

    def _kinds(self, cells: list[str]) -> list[Kind]:
        return [kind(cells[index]) for index in self._header.valued if index < len(cells)]

    def _has_values(self, cells: list[str]) -> bool:
        return not {Kind.NUMBER, Kind.DATE}.isdisjoint(self._kinds(cells))

    def _is_note(self, cells: list[str], filled: int) -> bool:
        lone = filled == 1 < self._header.usual_fill
        if lone and Kind.TEXT in self._kinds(cells):
            return True
        if not _like_note(cells[0] or next(filter(None, cells))):
            return False
        return (lone or bool(self._header.valued)) and not self._has_values(cells)

    def _starts_table(self, cells: list[str], filled: int) -> bool:
        words = Kind.TEXT in self._kinds(cells) and not self._has_values(cells)
        return filled > 1 and words and not _total_label(cells)

    def _leave_rest(self, line: int, cells: list[str], rows: Iterator[Row]) -> None:
        reason = "another table"
        self._skip(reason, line, cells)
        self._table.skipped[reason]["count"] += sum(any(rest) for _, rest in rows)
        self._table.partial = True
        self._table.notes.append(
            f"Another table seems to start on line {line:,}, so reading stopped there. "
            f"To read that one, set header={line}."
        )


def _total_label(cells: list[str]) -> str:
    return next(filter(_like_total, cells[:LABEL_COLUMNS] if cells[0] else cells), "")
