"""Where a number that its words do not lead to may have come from."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, pairwise, permutations
from math import log10, nan
from typing import NamedTuple

from .quantities import Quantity
from .statements import Statement
from .tables import Grid, Rows, Series

_MOST_SERIES, _MOST_GROUPS = 24, 60
_RARE = 0.003
"""How often a right number may look like a slip of the pen, for that to count."""


class Operand(NamedTuple):
    """A number that the text or the user has already given."""

    value: float
    unit: str
    source: str = ""
    is_sure: bool = True


def from_operands(it: Statement, operands: Sequence[Operand]) -> tuple[bool, str] | None:
    """If arithmetic on them gives it: whether the text says so and they are sure, and a source."""
    found = [
        (is_said and all(operand.is_sure for operand in used), source)
        for value, is_said, used in _arithmetic(it, operands)
        if it.quantity.admits(value) and (source := max(operand.source for operand in used))
    ]
    return max(found, default=None)


def _arithmetic(
    it: Statement, operands: Sequence[Operand]
) -> Iterator[tuple[float, bool, Sequence[Operand]]]:
    unit, changing = it.quantity.unit, "change" in it.cues
    alike = [o for o in operands if (o.unit == "percent") == (unit == "percent")]
    for pair in permutations(operands, 2):
        (a, first, *_), (b, second, *_) = pair
        if unit == "times" and b:
            yield a / b, first == second, pair
        elif unit == "percent" and b and first == second:
            yield 100 * a / b, not changing, pair
            yield 100 * (a / b - 1), changing and (a - b) * it.direction >= 0, pair
        elif unit != "percent":
            yield a * b / (100 if "percent" in (first, second) else 1), False, pair
            yield a / (b or 1), "per" in it.cues, pair
    for pair in combinations(alike, 2):
        yield pair[0].value - pair[1].value, changing, pair
        yield pair[0].value + pair[1].value, "whole" in it.cues, pair
    for count in range(3, len(alike) + 1):
        yield sum(operand.value for operand in alike[-count:]), "whole" in it.cues, alike[-count:]
    if unit == "percent" and alike:
        yield 100 - alike[-1].value, not changing, alike[-1:]


def miscopied(quantity: Quantity, values: Sequence[float]) -> int | None:
    """The place of the value that it is with two digits swapped, if that is hardly chance."""
    low, high = quantity.ranges[0]
    step = 10.0 ** round(log10(high - low))
    digits = f"{quantity.value / step:.0f}"
    slips = {f"{digits[:at]}{b}{a}{digits[at + 2 :]}" for at, (a, b) in enumerate(pairwise(digits))}
    theirs = [f"{abs(value) / step:.0f}" for value in values]
    rivals = {other for other in theirs if len(other) == len(digits)}
    if len(rivals) * len(slips) > _RARE * 10 ** len(digits):
        return None
    return next((at for at, other in enumerate(theirs) if other in slips and other != digits), None)


def from_one_row(quantity: Quantity, grid: Grid, rows: Rows) -> bool:
    """Whether two cells of one of these rows give it: a rate, a margin or a price."""
    for first, second in permutations(grid.series[:8], 2):
        for row in sorted(rows & first.rows & second.rows)[:_MOST_GROUPS]:
            a, b = first.values[row], second.values[row] or nan
            results = [a / b, a - b, a + b, a * b]
            if quantity.unit == "percent":
                results = [100 * a / b, 100 * (a / b - 1), 100 * a / (a + b or nan)]
            if any(map(quantity.admits, results)):
                return True
    return False


def from_some_rows(it: Statement, every: Sequence[Series]) -> str:
    """The source in which a few rows add up to it, or to that share: the writer's own grouping."""
    low, high = it.quantity.ranges[0]
    for series in every[:_MOST_SERIES] if it.quantity.unit != "times" else ():
        signed = series.values.values()
        if not series.additive or not 1 < len(signed) <= _MOST_GROUPS:
            continue
        values = sorted(map(abs, signed), reverse=True)
        sizes = range(1, 5 if len(values) <= 14 else 4 if len(values) <= 24 else 3)
        sums = [*accumulate(values), *accumulate(reversed(values))]
        sums += [total for size in sizes for total in map(sum, combinations(values, size))]
        wholes = {sum(values), sum(v for v in signed if v > 0), -sum(v for v in signed if v < 0)}
        sums += [whole - value for whole in wholes for value in values]
        for unit in [whole / 100 for whole in wholes] if it.quantity.unit == "percent" else [1.0]:
            if unit and any(low * unit <= total <= high * unit for total in sums):
                return series.grid.table.source
    return ""
