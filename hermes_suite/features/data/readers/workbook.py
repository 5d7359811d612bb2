"""Excel and OpenDocument workbooks, a grid for each sheet."""

import datetime
from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast
from xml.parsers.expat import ExpatError

import python_calamine as calamine

from ....core.command import Progress
from ....core.errors import SuiteError
from ....core.text import pluralize
from ..formats import ReadOptions
from . import workbook_xml
from .archives import damage_as
from .cells import UNSAVED
from .report import Grid, Row

_DAMAGED = "It is damaged or not a workbook ({}). Save it again as xlsx or CSV."


def read(path: Path, options: ReadOptions, progress: Progress) -> Iterator[Grid]:
    with damage_as(_DAMAGED, calamine.CalamineError, ExpatError), path.open("rb") as file:
        try:
            book = calamine.CalamineWorkbook.from_filelike(file)
        except calamine.PasswordError as error:
            raise SuiteError("It has a password. Save a copy without one.") from error
        marked = workbook_xml.read(path)
        for number, about in enumerate(book.sheets_metadata):
            if about.typ == calamine.SheetTypeEnum.WorkSheet:
                progress("Reading", number / len(book.sheets_metadata))
                grid = _grid(book, about.name, marked[about.name])
                grid.hidden = about.visible != calamine.SheetVisibleEnum.Visible
                defined = marked[about.name].tables
                overruled = options.keys() & {"header", "rows"}
                yield from _defined_tables(grid, defined) if defined and not overruled else [grid]


def _defined_tables(sheet: Grid, defined: list[workbook_xml.DefinedTable]) -> Iterator[Grid]:
    """The first goes by the sheet's name. It also accounts for the cells that are in none."""
    rows = list(sheet.rows)
    loose = {line: list(cells) for line, cells in rows}
    grids: list[Grid] = []
    for table in defined:
        (top, left), (bottom, right) = table.cells
        inside = [(n, [""] * left + c[left : right + 1]) for n, c in rows if top < n <= bottom + 1]
        for line, _ in inside:
            loose[line][left : right + 1] = [""] * len(loose[line][left : right + 1])
        grid = replace(sheet, rows=iter(inside), part=table.name if grids else sheet.part)
        grid.header = top + 1 if table.has_header else 0
        grid.totals = {bottom + 1} if table.has_totals else set()
        grid.totals |= sheet.totals if len(defined) == 1 else set()
        grids.append(grid)
    grids[0].outside = [(line, cells) for line, cells in loose.items() if any(cells)]
    return iter(grids)


def _grid(book: calamine.CalamineWorkbook, name: str, marked: workbook_xml.Markup) -> Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=not marked.is_ods)
    if not marked.is_ods:
        marked.merged = sheet.merged_cell_ranges
    sideways = {(top + 1, left): right for (top, left), (_, right) in marked.merged if right > left}
    fractions: set[int] = set()
    grid = Grid(iter(()), {"sheet": name}, name, merged=sideways, stored_fractions=fractions)
    grid.rows = _rows(sheet, marked, grid)
    if marked.hidden_rows:
        grid.notes.append(
            f"Counted, though the sheet hides them: {pluralize(marked.hidden_rows, 'row')}."
        )
    return grid


def _rows(sheet: calamine.CalamineSheet, marked: workbook_xml.Markup, grid: Grid) -> Iterator[Row]:
    if sheet.start is None:
        return
    downwards: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in marked.merged:
        if bottom > top:
            downwards.setdefault(top, []).append((left, bottom))
    margin = [""] * sheet.start[1]
    carried: dict[int, tuple[str, int]] = {}
    # Formulas with no result may lie beyond the cells that calamine sees.
    width = max((max(columns) + 1 for columns in marked.unsaved.values()), default=0)
    for index, stored in enumerate(sheet.iter_rows(preserve_errors=True)):
        values: list[object] = [*margin, *cast("list[object]", stored)]
        values += [""] * (width - len(values))
        for column in marked.unsaved.get(index, ()):
            values[column] = UNSAVED
        if any((formulas := marked.formulas.get(index, {})).values()) and _is_computed(
            values, formulas
        ):
            grid.totals.add(index + 1)
        first = next((value for value in values if value != ""), "")
        spaces = len(first) - len(first.lstrip()) if isinstance(first, str) else 0
        if indent := marked.indents.get(index, 0) * 2 + spaces:
            grid.indents[index + 1] = indent
        for column, form in marked.padded.get(index, {}).items():
            match values[column : column + 1]:
                case [int(code) | float(code)] if code >= 0 and not code % 1:
                    values[column] = workbook_xml.padded(code, form)
        cells = list(map(_text, values))
        grid.stored_fractions.update(
            at for at, v in enumerate(values) if isinstance(v, float) and v % 1
        )
        for column, (label, bottom) in carried.items():
            if index <= bottom:
                cells[column] = label
        for column, bottom in downwards.get(index, ()):
            # A label belongs to each row that it spans. An amount must be counted once.
            if len(margin) <= column < len(values) and (
                column == len(margin) or not isinstance(values[column], int | float)
            ):
                carried[column] = cells[column], bottom
        yield index + 1, cells


def _is_computed(values: list[object], formulas: Container[int]) -> bool:
    """Whether the row has no number or date of its own."""
    typed = (value for column, value in enumerate(values) if column not in formulas)
    return all(isinstance(value, str) for value in typed)


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if abs(value) < 1e15 else f"{value:.0f}"  # the digits Excel shows
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, calamine.CellError) else str(value).strip()
