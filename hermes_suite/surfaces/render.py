"""Lays a result out as plain text that fits a given width."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from numbers import Number

from ..core.command import Command, Result, Table, Verbatim, View

WIDTH = 80
_GAP = "  "
_NARROWEST = 14
_COMMAND = re.compile(r"(?<=: )(?:hermes |/suite ).{1,70}$")  # stays on one line, to be copied
# Text from a user's file must not steer the terminal, or reverse the writing direction.
_CONTROLS = dict.fromkeys(
    [
        *range(0x0A),
        *range(0x0B, 0x20),
        *range(0x7F, 0xA0),
        *range(0x202A, 0x202F),
        *range(0x2066, 0x206A),
    ],
    " ",
)


def render(command: Command | None, result: Result, width: int = WIDTH) -> str:
    if "profiles" in result:
        parts = result["profiles"].items()
        return "\n\n".join(f"[{name}]\n{render(command, part, width)}" for name, part in parts)
    if "preview" in result:
        blocks: list[str | Table] = [result["preview"]]
    else:
        blocks = [] if command is None or is_bare_error(result) else [*command.show(result)]
    if "error" in result:
        blocks.append(result["error"] if "preview" in result else f"Error: {result['error']}")
    return paragraphs(blocks, width)


def is_bare_error(result: Result) -> bool:
    return "error" in result and set(result) <= {"status", "error", "usage"}


def paragraphs(blocks: View, width: int = WIDTH) -> str:
    laid_out = (
        _table(block, width) if isinstance(block, Table) else _paragraph(block, width)
        for block in blocks
        if block
    )
    return "\n\n".join("\n".join(line.rstrip() for line in lines) for lines in laid_out)


def _paragraph(text: str, width: int) -> Iterator[str]:
    for line in text.translate(_CONTROLS).split("\n"):
        # An indented line is something to copy, which a line break would spoil.
        if isinstance(text, Verbatim) or line.startswith("  ") or not line:
            yield line
        else:
            lines = textwrap.wrap(
                _COMMAND.sub(lambda command: command[0].replace(" ", "\0"), line),
                width,
                subsequent_indent="  " if line.startswith("- ") else "",
                break_long_words=False,
                break_on_hyphens=False,
            )
            yield from (wrapped.replace("\0", " ") for wrapped in lines)


def _table(table: Table, width: int) -> Iterator[str]:
    numeric = [
        all(_is_number(row[index]) or row[index] is None for row in table.rows)
        for index in range(len(table.columns))
    ]
    header, *rows = [[_cell(value) for value in row] for row in (table.columns, *table.rows)]
    widths = [max(map(_width, column)) for column in zip(header, *rows, strict=True)]
    # Text may wrap, but a number is never split.
    floors = [
        max([min(size, _NARROWEST), *(len(row[index]) for row in rows if numeric[index])])
        for index, size in enumerate(widths)
    ]
    room = width - len(_GAP) * (len(widths) - 1)
    if sum(floors) > room and len(widths) > 2:
        for number, row in enumerate(table.rows or [[None] * len(header)], 1):
            if number > 1:
                yield ""
            fields = list(zip(header, row, strict=True))
            yield from _table(Table([f"row {number}", ""], fields), width)
        return
    widths = [max(min(size, room), floor) for size, floor in zip(widths, floors, strict=True)]
    while sum(widths) > max(room, sum(floors)):
        slack = [size if size > floor else 0 for size, floor in zip(widths, floors, strict=True)]
        widths[slack.index(max(slack))] -= 1
    yield from _row(header, widths, numeric)
    yield _GAP.join("-" * size for size in widths)
    for cells in rows:
        yield from _row(cells, widths, numeric)


def _row(cells: Sequence[str], widths: Sequence[int], numeric: Sequence[bool]) -> Iterator[str]:
    wrapped = [_wrap(cell, size) for cell, size in zip(cells, widths, strict=True)]
    for line in zip_longest(*wrapped, fillvalue=""):
        padding = [" " * (size - _width(part)) for part, size in zip(line, widths, strict=True)]
        pieces = zip(line, padding, numeric, strict=True)
        yield _GAP.join(pad + part if right else part + pad for part, pad, right in pieces)


def _wrap(text: str, width: int) -> list[str]:
    if _width(text) <= width:
        return [text]
    has_wide_letters = _width(text) > len(text)
    return textwrap.wrap(text, max(1, width // 2 if has_wide_letters else width))


def _cell(value: object) -> str:
    if value is None:
        return ""
    text = f"{value:f}" if _is_number(value) and not isinstance(value, int | float) else str(value)
    return text.translate(_CONTROLS).replace("\n", " ")


def _is_number(value: object) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)
