"""Shares a change out among groups, and splits each share into volume, mix and rate.

A total is rows × a group's share of them × its value per row, and a ratio is a group's weight ×
its own ratio. Each factor's change is valued at the mean of the others, so no remainder is left
and swapping the two sides only swaps the signs. The arithmetic is in fractions.
"""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

ZERO = Fraction(0)


class Cell(NamedTuple):
    """A group on one side: its sum, and its rows or the ratio's denominator."""

    top: Fraction = ZERO
    weight: Fraction = ZERO


Pair = tuple[Cell, Cell]


class Share(NamedTuple):
    group: str
    change: Fraction
    volume: Fraction
    mix: Fraction
    expected: Fraction
    """What `change` would be if every group had moved alike."""

    @property
    def rate(self) -> Fraction:
        return self.change - self.volume - self.mix


def added(pairs: Sequence[Pair]) -> Pair:
    a, b = (
        Cell(sum((p[n].top for p in pairs), ZERO), sum((p[n].weight for p in pairs), ZERO))
        for n in (0, 1)
    )
    return a, b


def of_total(groups: Mapping[str, Pair]) -> list[Share]:
    a, b = added(list(groups.values()))
    size = sum(abs(before.top) for before, _ in groups.values())
    shares = []
    for group, pair in groups.items():
        (before, after), rate = pair, _mean_rate(pair)
        was, now = before.weight / a.weight, after.weight / b.weight
        volume = (b.weight - a.weight) * (was + now) / 2 * rate
        mix = (a.weight + b.weight) / 2 * (now - was) * rate
        expected = (b.top - a.top) * (abs(before.top) / size if size else was)
        shares.append(Share(group, after.top - before.top, volume, mix, expected))
    return shares


def of_ratio(groups: Mapping[str, Pair]) -> list[Share]:
    """Mix is measured from the overall ratio, so a weak group that grows pulls it down."""
    a, b = whole = added(list(groups.values()))
    overall, change = _mean_rate(whole), b.top / b.weight - a.top / a.weight
    shares = []
    for group, pair in groups.items():
        before, after = pair
        was, now = before.weight / a.weight, after.weight / b.weight
        own = after.top / b.weight - before.top / a.weight - (now - was) * overall
        mix = (now - was) * (_mean_rate(pair) - overall)
        shares.append(Share(group, own, ZERO, mix, change * (was + now) / 2))
    return shares


def _mean_rate(pair: Pair) -> Fraction:
    """A group that is new or gone has one rate, so all of its change is volume and mix."""
    rates = [cell.top / cell.weight for cell in pair if cell.weight]
    return sum(rates, ZERO) / max(len(rates), 1)


def rounded(value: Fraction, places: int) -> Decimal:
    return Decimal(f"{round(value * 10**places)}e-{places}")


def rounded_to_sum(values: Sequence[Fraction], total: Decimal, places: int) -> list[Decimal]:
    """Those that rounding moved furthest give way, so that the figures shown add up."""
    shown = [rounded(value, places) for value in values]
    unit = Decimal(1).scaleb(-places)
    short = int((total - sum(shown)) / unit)
    way = 1 if short > 0 else -1
    order = sorted(range(len(values)), key=lambda n: way * (Fraction(shown[n]) - values[n]))
    each, extra = divmod(abs(short), len(values))
    for rank, n in enumerate(order):
        shown[n] += way * unit * (each + (rank < extra))
    return shown
