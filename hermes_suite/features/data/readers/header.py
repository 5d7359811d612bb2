"""Finds the column names among the titles, group headings and units at the top of a grid."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from .cells import CURRENCY, Kind, is_missing, kind, totalled_label
from .report import Grid, Row

_YEAR = re.compile(r"(?:19|20)\d\d").fullmatch
_UNIT = re.compile(
    rf"[-–]|[(\[].*[)\]]|(?:{CURRENCY}|%|°)\S{{0,5}}|[kcm]?[gml]|m?s|h|kWh|pcs"
).fullmatch
_IS_A_TAG = re.compile(
    r'(?i)\{"ImportId".*|#[a-z_]+(?: ?\+\w+)*|string|text|varchar|int(?:eger)?|float|double|number'
    r"|numeric|decimal|date(?:time)?|timestamp|bool(?:ean)?"
).fullmatch


@dataclass
class Header:
    rows: list[Row]
    """The lines that name the columns, top first. Empty if none does."""
    start: int
    """The first line that may hold data."""
    valued: dict[int, Kind]
    """The columns that hold numbers or dates."""
    usual_fill: int
    key: int
    """The first column that nearly every row fills."""
    titles: set[str] = field(default_factory=set)
    """How each line above the table starts. A printed report repeats them on each page."""
    names: list[str] = field(default_factory=list)
    units: Row | None = None
    extra: list[Row] = field(default_factory=list)
    """Lines below the names that describe the columns again, as a survey's questions do."""
    repeats: bool = False
    """Whether the names come again further down, above another section."""


class _Body:
    """What the data looks like, judged from the later rows of a sample."""

    def __init__(self, sample: Sequence[Row]) -> None:
        rows = [cells for _, cells in sample if any(cells)]
        several = [cells for cells in rows if _filled(cells) > 1]
        rows = several if len(several) * 5 >= len(rows) else rows
        rows = rows[max(1, len(rows) // 3) :] or rows
        # Notes and totals fill fewer cells than data does.
        self.fill = sorted(map(_filled, rows))[len(rows) * 3 // 4] if rows else 0
        fullest = [cells for cells in rows if _filled(cells) >= self.fill][:60]
        self.columns: dict[int, list[str]] = {}
        for cells in rows[:60]:
            for index, cell in enumerate(cells):
                if cell:
                    self.columns.setdefault(index, []).append(cell)
        usual = (at for at, values in self.columns.items() if len(values) >= 0.7 * len(rows[:60]))
        self.key = min(usual, default=0)
        self.valued: dict[int, Kind] = {}
        for index, values in self.columns.items():
            typical = [cells[index] for cells in fullest if any(cells[index : index + 1])]
            judged = typical if len(rows) < 12 and typical else values
            kinds = Counter(found for found in map(kind, judged) if found is not Kind.EMPTY)
            for found, count in kinds.most_common(1):
                if found is not Kind.TEXT and count * 2 > kinds.total():
                    self.valued[index] = found

    def wide(self, cells: list[str]) -> bool:
        return _filled(cells) * 2 > self.fill and not _is_metadata(cells)

    def names_columns(self, cells: list[str]) -> bool:
        """Whether the row has words, or years, where the data has values."""
        over_values = {i: cells[i] for i in self.valued if i < len(cells) and cells[i]}
        over_values = {
            i: cell for i, cell in over_values.items() if cell in "xX" or not is_missing(cell)
        }
        labels = sum(
            kind(cell) is not self.valued[index]
            or bool(_YEAR(cell) and not any(map(_YEAR, self.columns[index][-3:])))
            for index, cell in over_values.items()
        )
        return labels * 2 > len(over_values)

    def is_like(self, cells: list[str]) -> bool:
        """Whether the row has the data's width, and its values in the same places."""
        kinds = (kind("".join(cells[at : at + 1])) is found for at, found in self.valued.items())
        return _filled(cells) >= self.fill > 2 and all(kinds)

    def named_by(self, cells: list[str]) -> bool:
        names = [cells[index] if index < len(cells) else "" for index in self.columns]
        return all(names) and len(set(names)) == len(names)


def find(sample: Sequence[Row], grid: Grid, line: int | None) -> Header:
    """`line` is the user's word on where the names are; 0 means nowhere."""
    body = _Body([row for row in sample if row[0] >= (line or 0)])
    if line is None:
        at = _locate(sample, body)
        rows = [] if at is None else _stack(sample, at, body, grid)
    else:
        rows = [row for row in sample if row[0] == line]
    first = next((number for number, cells in sample if body.wide(cells)), 0)
    header = Header(rows, rows[-1][0] + 1 if rows else first, body.valued, body.fill, body.key)
    above = (cells for number, cells in sample if number < (rows[0][0] if rows else first))
    header.titles = {next(filter(None, cells)) for cells in above if any(cells)}
    below = next((row for row in sample if row[0] >= header.start), None)
    if rows and below and _is_units(below[1], rows[-1][1], body):
        header.units, header.start = below, below[0] + 1
    elif rows and below and _names_the_index(below[1], _joined(rows, grid), body):
        labels = (cells[body.key] for _, cells in sample if len(cells) > body.key)
        if below[1][body.key].lower() not in map(totalled_label, labels):  # else it is a heading
            rows.append(below)
            header.start = below[0] + 1
    header.names = _joined(rows, grid)
    later = [row for row in sample if row[0] >= header.start]
    for row in later[:3] if rows else ():
        if not _describes_columns(row[1], header.names, body):
            break
        header.extra.append(row)
        header.names = [
            name or cell for name, cell in zip_longest(header.names, row[1], fillvalue="")
        ]
        header.start = row[0] + 1
    header.repeats = bool(rows) and any(is_repeat(cells, rows[-1][1]) for _, cells in later)
    return header


def _locate(sample: Sequence[Row], body: _Body) -> int | None:
    wide = [at for at, (_, cells) in enumerate(sample) if body.wide(cells)]
    if not wide:
        return next((at for at, (_, cells) in enumerate(sample) if _filled(cells) > 1), None)
    if not body.valued:
        return next((at for at in wide[:10] if _filled(sample[at][1]) >= body.fill - 1), wide[0])
    best, data_rows = None, 0
    for at in wide:
        cells = sample[at][1]
        above: list[str] = [] if best is None else sample[best][1]
        is_extra = at - 1 == best and _describes_columns(cells, above, body)
        if is_repeat(cells, above) or (is_extra and body.named_by(above)):
            break
        if not body.names_columns(cells) or (
            best is not None and _is_units(cells, sample[best][1], body)
        ):
            data_rows += 1
            if data_rows > 5:
                break
        elif best is None or _supersedes(sample, best, at, body):
            best, data_rows = at, 0
        else:
            break
    first = sample[wide[0]][1]
    unnamed_index = not any(cell for at, cell in enumerate(first) if at in body.valued)
    if best is None and (unnamed_index or _counts_up(first, body)):
        return wide[0]
    if best is None:  # as in ",Total" above a statement's one column of figures
        rows = ((at, cells) for at, (_, cells) in enumerate(sample[: wide[0]]))
        over = (at for at, cells in rows if cells and not cells[0] and body.names_columns(cells))
        return next(over, None)
    return best


def _supersedes(sample: Sequence[Row], earlier: int, later: int, body: _Body) -> bool:
    """Whether `later` holds the names, and is not just a row of data with words in it."""
    between = [cells for _, cells in sample[earlier + 1 : later]]
    cells = sample[later][1]
    if body.fill == 1 and not any(map(any, between)):
        return True  # a title above a single column
    if body.named_by(sample[earlier][1]) and any(map(body.is_like, between)):
        return False
    if not all(map(any, between)):  # export details, a gap, then the table
        return len(between) < 8 and body.named_by(cells) and len(sample) - later > len(between)
    is_fuller = body.named_by(cells) and not body.named_by(sample[earlier][1])
    if is_fuller and not any(map(body.wide, between)):  # export details, with no gap below them
        return True
    words = [cell for cell in cells if cell and not re.search(r"\d", cell)]
    wrapped = len(body.valued) > 2 and len(set(words)) == len(words) >= body.fill
    return not between and (wrapped or not body.named_by(sample[earlier][1]))


def _counts_up(cells: list[str], body: _Body) -> bool:
    """Names such as `Shop,1,2,3`, or `Shop,2023,2024` over values of that size."""
    values = [cells[index] for index in sorted(body.valued) if index < len(cells)]
    if len(values) == len(cells) or not all(value.isdecimal() for value in values):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(values)}
    return len(steps) == 1 and min(steps) > 0 and (len(values) > 2 or bool(_YEAR(values[0])))


def _stack(sample: Sequence[Row], at: int, body: _Body, grid: Grid) -> list[Row]:
    """The row at `at`, under the rows of group headings directly above it."""
    rows = [sample[at]]
    for line, cells in reversed(sample[max(0, at - 2) : at]):
        places = [index for index, cell in enumerate(cells) if cell]
        if not places or _is_metadata(cells):
            break
        from_the_left = places == list(range(places[0], places[0] + len(places))) and places[
            0
        ] <= min(body.columns, default=0)
        if len(places) > 1 and any((line, place) in grid.merged for place in places):
            heading = True
        elif not body.named_by(_joined(rows, grid)):
            heading = not from_the_left or len(places) > 1
        elif len(places) == 1:
            last = grid.merged.get((line, places[0]))
            heading = last is not None and not from_the_left
        else:
            # A title may have a date or a page number at the far right.
            corners = len(places) == 2 and places[-1] >= max(body.columns)
            heading = not (from_the_left or corners) or (body.named_by(cells) and body.fill > 2)
        if not heading:
            break
        rows.insert(0, (line, cells))
    return rows


def _joined(rows: list[Row], grid: Grid) -> list[str]:
    """Top to bottom, with a heading counting for each column that it spans."""
    width = max((len(cells) for _, cells in rows), default=0)
    names = [""] * width
    for line, cells in reversed(rows):
        exact = any(merged_line == line for merged_line, _ in grid.merged)
        heading, last = "", -1
        for index, below in enumerate(names):
            if index < len(cells) and cells[index]:
                heading = " ".join(cells[index].split())
                spans = below and below != heading and not exact
                last = width if spans else grid.merged.get((line, index), index)
                names[index] = heading if below in ("", heading) else f"{heading} {below}"
            elif below and index <= last:
                names[index] = f"{heading} {below}"
    return names


def _is_units(cells: list[str], above: list[str], body: _Body) -> bool:
    """Words under the value columns only, where the row above has named them all already."""
    given = {at: cell for at, cell in enumerate(cells) if cell}
    words = [cell for at, cell in given.items() if at in body.valued and kind(cell) is Kind.TEXT]
    under_values = given.keys() <= body.valued.keys() and body.key not in given
    return bool(words) and (
        all(map(_UNIT, given.values()))
        or (
            under_values
            and body.named_by(above)
            and not any(kind(cell) in (Kind.NUMBER, Kind.DATE) for cell in given.values())
        )
    )


def _describes_columns(cells: list[str], names: list[str], body: _Body) -> bool:
    """A further row of the header: the names in other words, questions, tags or types."""
    given = {at: cell for at, cell in enumerate(cells) if cell}
    over_values = [cell for at, cell in given.items() if at in body.valued]
    if not given or any(kind(cell) is not Kind.TEXT for cell in over_values):
        return False
    if all(map(_IS_A_TAG, given.values())):
        return len(given) > 1
    restated = sum(
        _bare(cell) == _bare(name) != "" for cell, name in zip(cells, names, strict=False)
    )
    if body.key in body.valued and body.key not in given:  # answers' options, under questions
        return len(given) > 1 and all(kind(cell) is Kind.TEXT for cell in given.values())
    if not over_values:
        return restated > 1 or (body.key not in given and "Response" in cells)
    are_phrases = all(" " in cell for cell in given.values())
    questions = sum(c.endswith("?") or c.count(" ") > 2 - are_phrases for c in over_values)
    asks = questions * 2 >= len(over_values) and (
        are_phrases or questions > 1 or any(cell.endswith("?") for cell in over_values)
    )
    return len(over_values) == len(body.valued) and (restated > 0 or asks)


def is_repeat(cells: list[str], names: list[str]) -> bool:
    """Whether these are the same names, whatever their case and spacing."""
    pairs = zip_longest(cells, names, fillvalue="")
    return any(names) and all(_bare(cell) == _bare(name) for cell, name in pairs)


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower()) or name


def _names_the_index(cells: list[str], names: list[str], body: _Body) -> bool:
    """pandas writes the first column's name on a line of its own, under a stacked header."""
    given = [at for at, cell in enumerate(cells) if cell]
    unnamed = all(at in body.columns and not "".join(names[at : at + 1]) for at in given)
    return given[:1] == [body.key] and unnamed and kind(cells[body.key]) is Kind.TEXT


def _is_metadata(cells: list[str]) -> bool:
    first = next((cell for cell in cells if cell), "")
    labelled = (
        first.endswith(":") and _filled(cells) == 2 and not all(c.endswith(":") for c in cells if c)
    )
    comment = first.startswith(("# ", "##", "```", "sep=")) and _filled(cells) < 3
    return labelled or comment


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")
