"""From measurements to a verdict. No script and no model has a say in it."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple

from ..statistics.distributions import p_value
from .design import Criterion

CLAIM_SEEDS = 8
CONTROL_SEEDS = 5
_CHANCE = 0.002


class Verdict(NamedTuple):
    verdict: str
    gate: str
    """Which check made it inconclusive."""
    reason: str


def inconclusive(gate: str, reason: str) -> Verdict:
    return Verdict("inconclusive", gate, reason)


def values_of(runs: Sequence[Mapping[str, Any]], condition: str) -> list[float]:
    return [run["value"] for run in runs if run["condition"] == condition]


def failed_control(criterion: Criterion, runs: Sequence[Mapping[str, Any]]) -> Verdict | None:
    for name, expected in (("positive", True), ("negative", False)):
        values = values_of(runs, name)
        right = sum(criterion.holds(value) == expected for value in values)
        if right < max(len(values), CONTROL_SEEDS):
            reason = f"The {name} control came out right on {right} of {CONTROL_SEEDS} seeds."
            return inconclusive(f"{name} control", reason)
    return None


def decide(criterion: Criterion, runs: Sequence[Mapping[str, Any]]) -> Verdict:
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
    return Verdict("supported" if held else "falsified", "", f"{found}.")


def _is_rounding(edge: float, values: Sequence[float]) -> bool:
    """An identity that leaves 1e-16 has not failed `<= 0`, however steadily it does so."""
    least = 1e-14 if edge else 1e-10
    near = (math.isclose(value, edge, rel_tol=1e-11, abs_tol=least) for value in values)
    return all(near) and set(values) != {edge}


def _is_clear_of(edge: float, values: Sequence[float]) -> bool:
    error = stdev(values) / math.sqrt(len(values))
    return not error or p_value("t", (fmean(values) - edge) / error, (len(values) - 1,)) < _CHANCE
