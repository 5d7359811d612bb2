"""Excel and OpenDocument workbooks, a grid for each sheet."""

import datetime
from collections.abc import Iterator
from pathlib import Path

import python_calamine as calamine

from ....core.command import Progress
from ....core.errors import SuiteError
from ..formats import ReadOptions
from .grid import Grid, Row
from .opendocument import Range, merged_ranges


def read(path: Path, options: ReadOptions, progress: Progress) -> Iterator[Grid]:
    try:
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            is_ods = path.suffix.lower() == ".ods"
            merged = merged_ranges(path) if is_ods else {}
            for number, about in enumerate(book.sheets_metadata):
                if about.typ == calamine.SheetTypeEnum.WorkSheet:
                    progress("Reading", number / len(book.sheets_metadata))
                    sheet = book.get_sheet_by_name(about.name, load_merged_cells=not is_ods)
                    grid = _grid(
                        sheet,
                        (merged.get(about.name) if is_ods else sheet.merged_cell_ranges) or [],
                    )
                    grid.hidden = about.visible != calamine.SheetVisibleEnum.Visible
                    yield grid
    except calamine.PasswordError as error:
        raise SuiteError("It has a password. Save a copy without one.") from error
    except calamine.CalamineError as error:
        raise SuiteError(
            f"It is damaged or not a workbook ({error}). Save it again as xlsx or CSV."
        ) from error


def _grid(sheet: calamine.CalamineSheet, ranges: list[Range]) -> Grid:
    sideways = {(top + 1, left): right for (top, left), (_, right) in ranges if right > left}
    downwards: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in ranges:
        if bottom > top:
            downwards.setdefault(top, []).append((left, bottom))
    fractions: set[int] = set()
    rows = _rows(sheet, downwards, fractions)
    return Grid(
        rows, {"sheet": sheet.name}, sheet.name, merged=sideways, stored_fractions=fractions
    )


def _rows(
    sheet: calamine.CalamineSheet, downwards: dict[int, list[tuple[int, int]]], fractions: set[int]
) -> Iterator[Row]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    carried: dict[int, tuple[str, int]] = {}
    for index, values in enumerate(sheet.iter_rows()):
        cells = margin + [_text(value) for value in values]
        fractions.update(
            at for at, v in enumerate(values, len(margin)) if isinstance(v, float) and v % 1
        )
        for column, (label, bottom) in carried.items():
            if index <= bottom:
                cells[column] = label
        for column, bottom in downwards.get(index, ()):
            # A label belongs to each row that it spans. An amount must be counted once.
            at = column - len(margin)
            if 0 <= at < len(values) and (at == 0 or not isinstance(values[at], int | float)):
                carried[column] = cells[column], bottom
        yield index + 1, cells


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if abs(value) < 1e15 else f"{value:.0f}"  # the digits Excel shows
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(value).strip()
