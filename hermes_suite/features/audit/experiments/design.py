"""The criterion and design, fixed before any script exists, and the verdict that values give."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple

from ....stats import p_value

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARATORS = (*_COMPARISONS, "within")


class Criterion(NamedTuple):
    """What a measurement must satisfy for the claim to hold."""

    comparator: str
    number: float
    tolerance: float | None = None

    @property
    def edges(self) -> list[float]:
        room = self.tolerance
        return [self.number - room, self.number + room] if room else [self.number]

    def holds(self, value: float) -> bool:
        if self.comparator == "within":
            return self.edges[0] <= value <= self.edges[-1]
        return bool(_COMPARISONS[self.comparator](value, self.number))

    def assumptions(self, quote: str) -> list[str]:
        """Its numbers that are not in the quote, as written or as a percentage."""
        digits = re.findall(r"\d*\.?\d+(?:e-?\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", quote))
        numbers = {"threshold": self.number, "tolerance": self.tolerance}
        return [
            f"{name} {number:.10g}"
            for name, number in numbers.items()
            if number is not None
            and not any(math.isclose(float(d), abs(number) * by) for d in digits for by in (1, 100))
        ]

    def __str__(self) -> str:
        if self.tolerance:
            return f"within {self.tolerance:.10g} of {self.number:.10g}"
        return f"{self.comparator} {self.number:.10g}"


class Design(NamedTuple):
    setup: str
    arrays: dict[str, str]
    """The name of each array, and what it holds."""
    measurement: str
    criterion: Criterion
    positive: str
    negative: str

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"criterion": self.criterion._asdict()}


def design_from(stored: Mapping[str, Any]) -> Design:
    return Design(**{**stored, "criterion": Criterion(**stored["criterion"])})


CLAIM_SEEDS = 8
CONTROL_SEEDS = 5
_CHANCE = 0.002


class Judgement(NamedTuple):
    verdict: str
    gate: str
    """Which check made it inconclusive."""
    reason: str


def inconclusive(gate: str, reason: str) -> Judgement:
    return Judgement("inconclusive", gate, reason)


def values_of(runs: Sequence[Mapping[str, Any]], condition: str) -> list[float]:
    return [run["value"] for run in runs if run["condition"] == condition]


def failed_control(criterion: Criterion, runs: Sequence[Mapping[str, Any]]) -> Judgement | None:
    for name, expected in (("positive", True), ("negative", False)):
        values = values_of(runs, name)
        right = sum(criterion.holds(value) == expected for value in values)
        if right < max(len(values), CONTROL_SEEDS):
            reason = f"The {name} control came out right on {right} of {CONTROL_SEEDS} seeds."
            return inconclusive(f"{name} control", reason)
    return None


def decide(criterion: Criterion, runs: Sequence[Mapping[str, Any]]) -> Judgement:
    if failed := failed_control(criterion, runs):
        return failed
    values = values_of(runs, "claim")
    if len(values) < CLAIM_SEEDS:
        return inconclusive("seeds", f"Only {len(values)} of {CLAIM_SEEDS} seeds ran.")
    held = sum(map(criterion.holds, values))
    found = (
        f"Measured {fmean(values):.4g} ({min(values):.4g} to {max(values):.4g}). "
        f"The criterion, {criterion}, held on {held} of {len(values)} seeds"
    )
    if 0 < held < len(values):
        return inconclusive("seeds", f"{found}.")
    if any(_is_rounding(edge, values) for edge in criterion.edges):
        return inconclusive("margin", f"{found}, but only the computer's rounding decided that.")
    if not all(_is_clear_of(edge, values) for edge in criterion.edges) or (
        not held and criterion.holds(fmean(values))
    ):
        return inconclusive("margin", f"{found}, but too narrowly to rule out luck.")
    return Judgement("supported" if held else "falsified", "", f"{found}.")


def _is_rounding(edge: float, values: Sequence[float]) -> bool:
    """An identity that leaves 1e-16 has not failed `<= 0`, however steadily it does so."""
    least = 1e-14 if edge else 1e-10
    near = (math.isclose(value, edge, rel_tol=1e-11, abs_tol=least) for value in values)
    return all(near) and set(values) != {edge}


def _is_clear_of(edge: float, values: Sequence[float]) -> bool:
    error = stdev(values) / math.sqrt(len(values))
    return not error or p_value("t", (fmean(values) - edge) / error, (len(values) - 1,)) < _CHANCE
