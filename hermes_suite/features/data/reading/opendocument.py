"""The merged cells of an ods workbook, which calamine does not report."""

import zipfile
from pathlib import Path
from xml.parsers import expat

Range = tuple[tuple[int, int], tuple[int, int]]
"""The first and last cell, as row and column from 0."""

_TABLE = "urn:oasis:names:tc:opendocument:xmlns:table:1.0 "


def merged_ranges(path: Path) -> dict[str, list[Range]]:
    """By sheet name."""
    sheets: dict[str, list[Range]] = {}
    ranges: list[Range] = []
    row = column = repeats = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal ranges, row, column, repeats

        def number(name: str) -> int:
            return int(attributes.get(f"{_TABLE}number-{name}", 1))

        if tag == f"{_TABLE}table":
            ranges, row, repeats = sheets.setdefault(attributes.get(f"{_TABLE}name", ""), []), 0, 0
        elif tag == f"{_TABLE}table-row":
            row, column, repeats = row + repeats, 0, number("rows-repeated")
        elif tag in (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
            last = row + number("rows-spanned") - 1, column + number("columns-spanned") - 1
            if last != (row, column):
                ranges.append(((row, column), last))
            column += number("columns-repeated")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = start
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        parser.ParseFile(content)
    return sheets
