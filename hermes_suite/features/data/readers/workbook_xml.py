"""What calamine does not report of a workbook: zeros that a format adds, and ods's merged cells."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, reduce
from pathlib import Path
from xml.parsers import expat

Range = tuple[tuple[int, int], tuple[int, int]]
"""The first and last cell, as row and column from 0."""

# Up to three zeros line up counts, and "0 000" groups an amount's thousands.
_is_padding = re.compile(r"(?!00?(?: 000)+$)0(?:[- ]?0){3,30}").fullmatch
_CELL = re.compile(rb"<(?:\w+:)?c\s(?:[^>]*?\br=.([A-Za-z]+)(\d+))?")
_BLOCK = 1 << 20


@dataclass
class Markup:
    is_ods: bool = False
    merged: list[Range] = field(default_factory=list)
    padded: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """By row and column, a format such as 00000 or 000-00-0000."""


def read(path: Path) -> dict[str, Markup]:
    """By sheet name. Like calamine, it goes by the content and not by the ending."""
    sheets: dict[str, Markup] = defaultdict(Markup)
    with path.open("rb") as file:
        is_archive = file.read(2) == b"PK"  # by its start, as an xls holds its theme as a zip too
    if is_archive:
        with zipfile.ZipFile(path) as archive:
            if "content.xml" in archive.namelist():
                _read_ods(archive, sheets)
            elif "xl/styles.xml" in archive.namelist():
                _read_xlsx(archive, sheets)
    return sheets


def padded(number: float, form: str) -> str:
    text = str(int(number)).zfill(form.count("0"))
    if form.isdecimal():
        return text
    digits = list(text)
    return "".join([digits.pop() if sign == "0" else sign for sign in form[::-1]] + digits[::-1])[
        ::-1
    ]


def _walk(
    archive: zipfile.ZipFile, part: str, visit: Callable[[str, dict[str, str]], None]
) -> None:
    """Each element as it starts, with no prefix on its name or on those of its attributes."""
    parser, bare = expat.ParserCreate(), cache(lambda name: name.rpartition(":")[2])
    parser.StartElementHandler = lambda tag, given: visit(
        bare(tag), given and {bare(name): value for name, value in given.items()}
    )
    with archive.open(part) as content:
        parser.ParseFile(content)


def _elements(archive: zipfile.ZipFile, part: str) -> list[tuple[str, dict[str, str]]]:
    found: list[tuple[str, dict[str, str]]] = []
    _walk(archive, part, lambda *element: found.append(element))
    return found


def _read_xlsx(archive: zipfile.ZipFile, sheets: dict[str, Markup]) -> None:
    codes, styles, listing = {}, [], ""
    for tag, given in _elements(archive, "xl/styles.xml"):
        listing = tag if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs") else listing
        if (listing, tag) == ("numFmts", "numFmt"):
            codes[given["numFmtId"]] = re.sub(r'[\\"]', "", given["formatCode"].partition(";")[0])
        elif (listing, tag) == ("cellXfs", "xf"):
            styles.append(codes.get(given.get("numFmtId", ""), ""))
    if forms := {str(number): code for number, code in enumerate(styles) if _is_padding(code)}:
        links = _elements(archive, "xl/_rels/workbook.xml.rels")
        parts = {given.get("Id"): given.get("Target", "") for _, given in links}
        for tag, given in _elements(archive, "xl/workbook.xml"):
            if tag == "sheet" and (part := parts.get(given.get("id"))):
                part = "xl/" + part.lstrip("/").removeprefix("xl/")
                _read_xlsx_sheet(archive, part, forms, sheets[given["name"]])


def _read_xlsx_sheet(
    archive: zipfile.ZipFile, part: str, forms: dict[str, str], sheet: Markup
) -> None:
    """Searched for those styles, since to parse it takes three times as long as calamine does."""
    styled = re.compile(rf""" s=["']({"|".join(forms)})["']""".encode())
    for block in _whole_tags(archive, part):
        for style in styled.finditer(block):
            if cell := _CELL.match(block, block.rfind(b"<", 0, style.start())):
                if not cell[1]:
                    return _count_cells(archive, part, forms, sheet)
                sheet.padded[int(cell[2]) - 1][_column(cell[1]) - 1] = forms[style[1].decode()]
    return None


def _whole_tags(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    rest = b""
    with archive.open(part) as content:
        while block := content.read(_BLOCK):
            whole, sign, rest = (rest + block).rpartition(b"<")
            rest = (sign + rest)[:_BLOCK]
            yield whole


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - 64, letters.upper(), 0)


def _count_cells(archive: zipfile.ZipFile, part: str, forms: dict[str, str], sheet: Markup) -> None:
    """For a sheet whose cells do not all state their place."""
    row = column = 0

    def visit(tag: str, given: dict[str, str]) -> None:
        nonlocal row, column
        if tag == "row":
            row, column = int(given.get("r", row + 1)), 0
        elif tag == "c":
            column = _column(given.get("r", "").rstrip("0123456789").encode()) or column + 1
            if form := forms.get(given.get("s", "")):
                sheet.padded[row - 1][column - 1] = form

    _walk(archive, part, visit)


def _read_ods(archive: zipfile.ZipFile, sheets: dict[str, Markup]) -> None:
    forms: dict[str, str] = {}  # of number styles, and of the cell styles that name them
    defaults: list[str] = []
    sheet, style, row, column, repeats = Markup(), "", 0, 0, 0

    def visit(tag: str, given: dict[str, str]) -> None:
        nonlocal sheet, style, row, column, repeats
        if tag in ("table-cell", "covered-table-cell"):
            if "number-rows-spanned" in given or "number-columns-spanned" in given:
                down, across = _times(given, "rows-spanned"), _times(given, "columns-spanned")
                last = row + down - 1, column + across - 1
                if last != (row, column):
                    sheet.merged.append(((row, column), last))
            first, column = column, column + _times(given, "columns-repeated")
            for at in range(first, column) if forms and "value" in given else ():
                form = forms.get(given.get("style-name") or "".join(defaults[at : at + 1]), "")
                for line in range(row, row + repeats) if form else ():
                    sheet.padded[line][at] = form
        elif tag == "table-row":
            row, column, repeats = row + repeats, 0, _times(given, "rows-repeated")
        elif tag.endswith("-style"):
            style = given.get("name", "") if tag == "number-style" else ""
        elif tag == "number" and style and given.get("decimal-places", "0") == "0":
            form = "0" * min(int(given.get("min-integer-digits", 0)), 30)
            if _is_padding(form) and given.get("grouping") != "true":
                forms[style] = form
        elif tag == "style" and given.get("data-style-name") in forms:
            forms[given["name"]] = forms[given["data-style-name"]]
        elif tag == "table":
            sheet = sheets[given.get("name", "")] = Markup(is_ods=True)
            row, repeats, defaults[:] = 0, 0, []
        elif tag == "table-column":
            name = given.get("default-cell-style-name", "")
            defaults.extend([name] * min(_times(given, "columns-repeated"), 2**14))

    for part in ("styles.xml", "content.xml"):
        if part in archive.namelist():
            _walk(archive, part, visit)


def _times(given: dict[str, str], name: str) -> int:
    return int(given.get(f"number-{name}", 1))
