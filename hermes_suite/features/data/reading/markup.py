"""What calamine does not report of a workbook: zeros that a format adds, and ods's merged cells."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

Range = tuple[tuple[int, int], tuple[int, int]]
"""The first and last cell, as row and column from 0."""

_is_padding = re.compile(r"0(?:[- ]?0){2,30}").fullmatch  # 00 is for months and hours


@dataclass
class Markup:
    is_ods: bool = False
    merged: list[Range] = field(default_factory=list)
    padded: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """By row and column, a format such as 00000 or 000-00-0000."""


def read(path: Path) -> dict[str, Markup]:
    """By sheet name. Like calamine, it goes by the content and not by the ending."""
    sheets: dict[str, Markup] = defaultdict(Markup)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if "content.xml" in archive.namelist():
                _read_ods(archive, sheets)
            elif "xl/styles.xml" in archive.namelist():
                _read_xlsx(archive, sheets)
    return sheets


def padded(number: float, form: str) -> str:
    digits = list(f"{number:0{form.count('0')}.0f}")
    return "".join([digits.pop() if sign == "0" else sign for sign in form[::-1]] + digits[::-1])[
        ::-1
    ]


def _walk(
    archive: zipfile.ZipFile, part: str, visit: Callable[[str, dict[str, str]], None]
) -> None:
    """Each element as it starts, with no prefix on its name or on those of its attributes."""
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: visit(
        tag.rpartition(":")[2], {key.rpartition(":")[2]: v for key, v in attributes.items()}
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
    row = column = 0

    def visit(tag: str, given: dict[str, str]) -> None:
        nonlocal row, column
        if tag == "row":
            row, column = int(given.get("r", row + 1)), 0
        elif tag == "c":
            letters = given.get("r", "").rstrip("0123456789").upper()[::-1]
            column = sum((ord(c) - 64) * 26**n for n, c in enumerate(letters)) or column + 1
            if form := forms.get(given.get("s", "")):
                sheet.padded[row - 1][column - 1] = form

    _walk(archive, part, visit)


def _read_ods(archive: zipfile.ZipFile, sheets: dict[str, Markup]) -> None:
    forms: dict[str, str] = {}  # of number styles, and of the cell styles that name them
    defaults: list[str] = []
    sheet, style, row, column, repeats = Markup(), "", 0, 0, 0

    def visit(tag: str, given: dict[str, str]) -> None:
        nonlocal sheet, style, row, column, repeats

        def number(name: str) -> int:
            return int(given.get(f"number-{name}", 1))

        if tag.endswith("-style"):
            style = given.get("name", "") * (tag == "number-style")
        elif tag == "number" and style and given.get("decimal-places", "0") == "0":
            forms[style] = "0" * min(int(given.get("min-integer-digits", 0)), 30)
        elif tag == "style":
            forms[given["name"]] = forms.get(given.get("data-style-name", ""), "")
        elif tag == "table":
            sheet = sheets[given.get("name", "")] = Markup(is_ods=True)
            row, repeats, defaults[:] = 0, 0, []
        elif tag == "table-column":
            name = given.get("default-cell-style-name", "")
            defaults.extend([name] * min(number("columns-repeated"), 2**14))
        elif tag == "table-row":
            row, column, repeats = row + repeats, 0, number("rows-repeated")
        elif tag in ("table-cell", "covered-table-cell"):
            last = row + number("rows-spanned") - 1, column + number("columns-spanned") - 1
            sheet.merged += [((row, column), last)] * (last != (row, column))
            column += number("columns-repeated")
            for at in (
                range(column - number("columns-repeated"), column) if "value" in given else ()
            ):
                form = forms.get(given.get("style-name") or "".join(defaults[at : at + 1]), "")
                for line in range(row, row + repeats) if _is_padding(form) else ():
                    sheet.padded[line][at] = form

    for part in ("styles.xml", "content.xml"):
        if part in archive.namelist():
            _walk(archive, part, visit)
