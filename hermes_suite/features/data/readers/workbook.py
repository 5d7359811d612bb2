"""Excel and OpenDocument workbooks, a grid for each sheet."""

import datetime
from collections.abc import Iterator
from pathlib import Path
from typing import cast
from xml.parsers.expat import ExpatError

import python_calamine as calamine

from ....core.command import Progress
from ....core.errors import SuiteError
from ..formats import ReadOptions
from . import workbook_xml
from .archives import damage_as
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
                yield grid


def _grid(book: calamine.CalamineWorkbook, name: str, marked: workbook_xml.Markup) -> Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=not marked.is_ods)
    if not marked.is_ods:
        marked.merged = sheet.merged_cell_ranges
    sideways = {(top + 1, left): right for (top, left), (_, right) in marked.merged if right > left}
    fractions: set[int] = set()
    rows = _rows(sheet, marked, fractions)
    return Grid(
        rows, {"sheet": sheet.name}, sheet.name, merged=sideways, stored_fractions=fractions
    )


def _rows(
    sheet: calamine.CalamineSheet, marked: workbook_xml.Markup, fractions: set[int]
) -> Iterator[Row]:
    if sheet.start is None:
        return
    downwards: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in marked.merged:
        if bottom > top:
            downwards.setdefault(top, []).append((left, bottom))
    margin = [""] * sheet.start[1]
    carried: dict[int, tuple[str, int]] = {}
    for index, stored in enumerate(sheet.iter_rows(preserve_errors=True)):
        values: list[object] = [*margin, *cast("list[object]", stored)]
        for column, form in marked.padded.get(index, {}).items():
            match values[column : column + 1]:
                case [int(code) | float(code)] if code >= 0 and not code % 1:
                    values[column] = workbook_xml.padded(code, form)
        cells = list(map(_text, values))
        fractions.update(at for at, v in enumerate(values) if isinstance(v, float) and v % 1)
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


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if abs(value) < 1e15 else f"{value:.0f}"  # the digits Excel shows
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, calamine.CellError) else str(value).strip()
