"""A value that a number in the text might stand for."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..wording import figure
from .claims import Claim
from .facts import Fact
from .labels import Label

_AMOUNTS = (
    r"^(?:sum|count)\b|^(?:n|\w*(?:orders|units|quantity|qty|price|amount|revenue|cost"
    r"|_id))$"
)


class Candidate(NamedTuple):
    value: float
    how: str
    """Empty for a value that stands in a result as it is."""
    facts: tuple[Fact, ...]
    signed: bool = False
    """Whether its sign is the direction of a change."""

    @property
    def labels(self) -> frozenset[Label]:
        first, *others = self.facts
        return first.labels.union(*(fact.labels for fact in others)) if others else first.labels

    @property
    def receipt(self) -> str:
        return next(fact.series.receipt for fact in self.facts if fact.series.receipt)


def as_stated(fact: Fact, claim: Claim) -> Iterator[float]:
    """The values that a cell can be written as, in the claim's unit."""
    series, value = fact.series, fact.value
    if claim.unit != "percent":
        # "$616" is wrong for a column that the query divided into thousands.
        if not (series.scale != 1 and series.factor != 1 and claim.money and claim.scale == 1):
            yield value
        if series.scale != 1:
            yield value * series.scale
        if series.factor == 100 and claim.value < 1 and not claim.money:
            yield value / 100
    elif series.factor in (100, 1000):
        yield value * 100 / series.factor
    elif series.kind != "count" and not series.named(_AMOUNTS):
        fraction = series.named("frac|proportion") or (
            series.kind == "quotient" and abs(value) <= 1
        )
        if not fraction:
            yield value
        if fraction or abs(value) <= 1 or series.kind == "quotient":
            yield value * 100


def as_stated_or_shown(fact: Fact, claim: Claim) -> Iterator[float]:
    """Who reads 20.95 may write 21.0, although the 20.949 behind it rounds to 20.9."""
    yield from (exact := list(as_stated(fact, claim)))
    if fact.series.rounded and not any(map(claim.admits, exact)):
        yield from as_stated(replace(fact, value=float(figure(fact.value).replace(",", ""))), claim)
