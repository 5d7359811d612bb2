"""Tells the rows of data from the blank lines, headings, notes and other tables around them."""

import re
from collections.abc import Iterator

from .cells import LIKE_TOTAL, Kind, kind
from .header import Header
from .report import Row, TableReport

RAGGED = "more cells than the header"
LABEL_COLUMNS = 3
"""A total's label is looked for this far into a row, and further only if the row starts empty."""

_like_total = re.compile(LIKE_TOTAL).fullmatch
_names_a_note = re.compile(
    r"(?:(?:foot)?notes?|sources?|nb|quellen?|hinweis|anmerkung(?:en)?|fuente|fonte|bron) ?\d? ?:",
    re.IGNORECASE,
).match
_has_note_mark = re.compile(r"[#*†‡©]+ ?[^\d\s]|```|\(?\[?[\da-z]\)?[)\]] ").match
_is_rule = re.compile("[-–=_]+").fullmatch
_is_sentence = re.compile(
    r"(?:\S+\s+){5}.*[.:]|.*[.:;] (?:\S+\s+){4}.*|.{100,}", re.DOTALL
).fullmatch
_MOST_HELD = 1000

_Held = list[tuple[int, list[str], bool]]
"""Rows without values, each with whether a gap lies above it. What follows decides their kind."""


def total_label(cells: list[str]) -> str:
    return next(filter(_like_total, cells), "")


class RowFilter:
    def __init__(self, header: Header, table: TableReport, file: str, keep_all: bool) -> None:
        self._header, self._table, self._file = header, table, file
        self._keep_all = keep_all
        lengths = [len(cells) for _, cells in header.rows]
        self._width = max(lengths, default=None)
        self._section: dict[int, str] = {}

    def data(self, rows: Iterator[Row]) -> Iterator[tuple[int, list[str], str]]:
        """Each row of data, with the label that makes it look like a total, if any."""
        width, usual = self._width, self._header.usual_fill
        repeats = [cells for _, cells in self._header.rows]
        held: _Held = []
        gap, seen_data = True, False
        for line, cells in rows:
            filled = len(cells) - cells.count("")
            if not filled:
                self._table.skip("blank", line, cells)
                gap = True
            elif self._keep_all:
                yield line, cells, total_label(cells[:LABEL_COLUMNS])
            elif cells in repeats:
                self._skip("repeated header", line, cells)
            elif (gap or filled < usual or held) and self._is_wordy(cells, filled, held):
                held.append((line, cells, gap))
                gap = False
            elif width and len(cells) > width and any(cells[width:]):
                self._skip(RAGGED, line, cells)
            elif held and seen_data and (start := self._other_table(held)):
                self._leave_rest(start, rows, already=1 + sum(row[0] > start[0] for row in held))
                held = [row for row in held if row[0] < start[0]]
                break
            else:
                if held:
                    yield from self._between_rows(held)
                    held = []
                label = total_label(cells[:LABEL_COLUMNS] if cells[0] else cells)
                for column, heading in self._section.items():
                    cells[column] = cells[column] or ("" if label else heading)
                yield line, cells, label
                gap, seen_data = bool(label), True
        yield from self._below_rows(held)

    def _skip(self, reason: str, line: int, cells: list[str]) -> None:
        self._table.skip(reason, line, cells, self._file)

    def _misplaced_words(self, cells: list[str]) -> bool:
        return any(kind(cells[at]) is Kind.TEXT for at in self._header.valued if at < len(cells))

    def _is_wordy(self, cells: list[str], filled: int, held: _Held) -> bool:
        valued = self._header.valued
        if len(held) >= _MOST_HELD:
            return False
        if not valued:
            return filled == 1 < self._header.usual_fill
        return not any(at < len(cells) and kind(cells[at]) is valued[at] for at in valued)

    def _is_note(self, cells: list[str]) -> bool:
        first, *others = filter(None, cells)
        if self._header.usual_fill == 1:
            return bool(_names_a_note(first))
        if (
            _names_a_note(first)
            or first in self._header.titles
            or all(map(_is_rule, (first, *others)))
        ):
            return True
        misplaced = self._misplaced_words(cells)
        if others:
            return misplaced and bool(_has_note_mark(first))
        return misplaced or bool(
            _has_note_mark(first) or (self._header.usual_fill > 2 and _is_sentence(first))
        )

    def _other_table(self, held: _Held) -> Row | None:
        """Column names: words over value columns, set off by a gap, with rows below them."""
        line, cells, _ = held[-1]
        names = len(cells) - cells.count("") > 1 and self._misplaced_words(cells)
        set_off = any(gap for _, _, gap in held)
        return (line, cells) if names and set_off and not self._is_note(cells) else None

    def _between_rows(self, held: _Held) -> Iterator[tuple[int, list[str], str]]:
        for line, cells, gap in held:
            (column, text), *others = ((at, cell) for at, cell in enumerate(cells) if cell)
            lone = not others and self._header.usual_fill > 2 and bool(self._header.valued)
            if self._is_note(cells):
                self._skip("note", line, cells)
            elif lone and column < self._header.key:  # it has a column to itself, to name its rows
                self._skip("heading", line, cells)
                self._section[column] = text
            elif lone and (gap or text.endswith(":")):
                self._skip("heading", line, cells)
            else:
                yield line, cells, ""

    def _below_rows(self, held: _Held) -> Iterator[tuple[int, list[str], str]]:
        ended = False
        for line, cells, gap in held:
            first, *others = filter(None, cells)
            # Words in text columns are a record with no values, unless there is only one.
            unlike_data = self._misplaced_words(cells) if others else self._header.usual_fill > 1
            note = self._is_note(cells) or (
                unlike_data and (ended or gap or bool(_is_sentence(first)))
            )
            ended |= note
            if note:
                self._skip("note", line, cells)
            else:
                yield line, cells, ""

    def _leave_rest(self, start: Row, rows: Iterator[Row], already: int) -> None:
        reason = "another table"
        self._skip(reason, *start)
        self._table.skipped[reason]["count"] += already + sum(any(rest) for _, rest in rows)
        self._table.partial = True
        self._table.notes.append(
            f"Another table seems to start on line {start[0]:,}, so reading stopped there. "
            f"To read that one, set header={start[0]}."
        )
