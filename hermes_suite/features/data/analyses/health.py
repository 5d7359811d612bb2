"""What is wrong with a table, and a score with each point accounted for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from ....core.text import join_items
from .. import spellings
from ..reading.report import Table
from ..wording import figure, percent
from .findings import Finding, Headings, counts, percentage
from .tally import Tally

_NEVER_NEGATIVE = re.compile(
    r"(?i)amount|price|cost|quantity|qty|units|fare|fee|revenue|sales|\bage\b"
)
_PLANNED = re.compile(r"(?i)due|expir|end|until|deadline|plan|forecast|schedul|renew|next|matur")
_HARMLESS = {
    "blank",
    "title",
    "units",
    "total",
    "repeated header",
    "above the header",
    "note",
    "heading",
}
_RARE, _SPARSE = 0.02, 0.8
_MISSING, _OUTLIERS = "missing values", "far outliers"


class Problem(NamedTuple):
    column: str
    problem: str
    affected: int | None
    """Rows or, for gaps, dates."""
    detail: str


def problems(tally: Tally, size: int) -> Iterator[Problem]:
    column, name = tally.column, tally.column.name
    if tally.filled < _SPARSE * size:
        yield Problem(name, _MISSING, size - tally.filled, "sums and averages skip them")
    if column.doubt == "ambiguous":
        yield Problem(name, "ambiguous values", tally.filled, column.note)
    elif column.doubt or (
        not column.is_id and tally.filled > tally.like_numbers > tally.filled / 2
    ):
        odd = tally.filled - tally.like_numbers if tally.like_numbers else None
        yield Problem(name, "mixed types", odd, column.note or "numbers among words")
    elif tally.filled == tally.like_numbers > 0 and not column.is_id:
        yield Problem(name, "numbers as text", tally.filled, "cast them before sorting or adding")
    if tally.placeholders:
        yield Problem(name, "placeholders", tally.placeholders, f'such as "{tally.placeholder}"')
    if column.type == "VARCHAR" and not column.doubt and tally.distinct <= spellings.MOST_VALUES:
        rows = dict(tally.commonest)
        if variants := spellings.variants(rows):
            pairs = join_items(
                (f'"{odd[:60]}" for "{usual[:60]}"' for odd, usual in variants.items()), 3
            )
            yield Problem(name, "spellings", sum(map(rows.__getitem__, variants)), pairs)
    if column.is_id and 0.9 * tally.filled < tally.distinct < tally.filled:
        yield Problem(name, "repeated ids", tally.filled - tally.distinct, "nearly a key")
    if column.is_number and not column.is_id:
        if 0 < tally.extremes - tally.placeholders <= max(_RARE * tally.filled, 1):
            middle = " to ".join(figure(tally.quantiles[n]) for n in (2, 4))
            yield Problem(name, _OUTLIERS, tally.extremes, f"the middle half is {middle}")
        if 0 < tally.negatives < tally.filled / 4 and _NEVER_NEGATIVE.search(name):
            yield Problem(name, "negative amounts", tally.negatives, f"down to {tally.low}")
    if tally.future and not _PLANNED.search(name):
        yield Problem(name, "future dates", tally.future, f"up to {tally.high}")
    if gaps := _gaps(tally.days):
        _, before, after = max(gaps)
        detail = f"the longest lies between {before} and {after}"
        yield Problem(name, "gaps in dates", sum(gap[0] for gap in gaps), detail)


def listing(found: Sequence[Problem]) -> Finding:
    return Finding("Problems", ["column", "problem", *counts("affected"), "detail"], found)


def _gaps(days: Sequence[date]) -> list[tuple[int, date, date]]:
    """How many dates are missing between two, by the column's own rhythm."""
    if len(days) < 5:
        return []
    if len({(day.year, day.month) for day in days}) == len(days):
        places = [day.year * 12 + day.month for day in days]
    elif all(day.weekday() < 5 for day in days):
        places = [(day.toordinal() - 1) // 7 * 5 + day.weekday() for day in days]
    else:
        places = [day.toordinal() for day in days]
    steps = [later - earlier for earlier, later in pairwise(places)]
    ((usual, times),) = Counter(steps).most_common(1)
    # Where dates come irregularly, only a stretch far beyond the others is a gap.
    longest = usual if times >= 0.75 * len(steps) else 4 * sorted(steps)[len(steps) * 9 // 10]
    spans = zip(steps, pairwise(days), strict=True)
    return [(step // usual - 1, *ends) for step, ends in spans if step >= longest + usual]


def score(
    table: Table, tallies: Sequence[Tally], duplicates: int, found: Sequence[Problem]
) -> Finding:
    """The last row is the score. Any fault costs at least a point."""
    rows = table.rows or 0
    empty = sum(rows - tally.filled for tally in tallies)
    lost = sum(e["count"] for reason, e in table.skipped.items() if reason not in _HARMLESS)
    shares = {
        "empty cells": (empty, rows * len(tallies), 1, 30),
        "duplicate rows": (duplicates, rows, 2, 20),
        "unread rows": (lost, rows + lost, 2, 20),
    }
    parts: list[list[object]] = []
    # Empty cells have their own part, and one large row is an outlier in every column.
    faults = {_OUTLIERS if p.problem == _OUTLIERS else p for p in found if p.problem != _MISSING}
    left = 100 - (for_problems := min(3 * len(faults), 30))
    for part, (count, whole, weight, most) in shares.items():
        points = min(-(-100 * weight * count // max(whole, 1)), most)
        parts.append([part, count, percent(count, whole), -points, most])
        left -= points
    parts += [["problems", len(faults), None, -for_problems, 30], ["score", None, None, left, 100]]
    columns: Headings = ["part", *counts("count"), percentage("share %"), "points", "maximum"]
    return Finding("Health", columns, parts)
