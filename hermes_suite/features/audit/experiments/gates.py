"""What the generated data must be like, so that `measure` can only tell them apart honestly."""

import math
from collections.abc import Collection, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from .calling import Crash
from .inside import Arrays

LEAST_ROWS = 10


class Run(NamedTuple):
    condition: str
    seed: int


Datasets = Mapping[Run, Arrays]


class Closed(Exception):
    """A gate that the scripts did not pass. This is a result, so it is not repaired."""

    def __init__(self, gate: str, reason: str) -> None:
        super().__init__(reason)
        self.gate = gate


def ensure_well_formed(data: Arrays, names: Collection[str]) -> None:
    if set(data) != set(names):
        raise Crash("generate", f"must return exactly the arrays {', '.join(sorted(names))}")
    rows = {len(array) if array.ndim and array.size else 0 for array in data.values()}
    if len(rows) > 1 or min(rows) < LEAST_ROWS:
        wanted = f"the same number of rows in every array, and at least {LEAST_ROWS}"
        raise Crash("generate", f"must return {wanted}")
    if not all(np.isfinite(array).all() for array in data.values()):
        raise Crash("generate", "returned NaN or an infinite number")


def check_data(datasets: Datasets) -> None:
    forms = {tuple((a.shape, a.dtype) for a in data.values()) for data in datasets.values()}
    if len(forms) > 1:
        raise Closed(
            "schema", "The arrays' shapes or types differ, which gives the condition away."
        )
    _check_seeds_matter(datasets)
    _check_conditions_matter(datasets)
    _check_constant_columns(datasets)


def check_values(datasets: Datasets, values: Mapping[Run, float]) -> None:
    """Noise that changes with the seed can hide that the measured part does not."""
    claims = _of(datasets, "claim")
    claimed = [value for run, value in values.items() if run.condition == "claim"]
    if agree(min(claimed), max(claimed)):
        for name in claims[0]:
            first, *others = (_columns(data[name]) for data in claims)
            frozen = np.all([(first == other).all(0) for other in others], 0)
            if (frozen & (first != first.round()).any(0) & (first != first[0]).any(0)).any():
                raise Closed("seed", f"Every seed gave the same result, and the same `{name}`.")


def agree(one: float, other: float) -> bool:
    """But for the rounding that the order of a sum brings."""
    return math.isclose(one, other, rel_tol=1e-5, abs_tol=1e-9)


def same(one: Arrays, other: Arrays) -> bool:
    return one.keys() == other.keys() and all(np.array_equal(one[k], other[k]) for k in one)


def _check_seeds_matter(datasets: Datasets) -> None:
    claims = _of(datasets, "claim")
    reordered = [{name: np.sort(_columns(a), 0) for name, a in d.items()} for d in claims]
    is_copy = any(_nearly_same(one, other) for one, other in combinations(claims, 2))
    if is_copy or all(same(reordered[0], other) for other in reordered):
        raise Closed("seed", "The generator ignores its seed: the claim's data repeat.")


def _check_conditions_matter(datasets: Datasets) -> None:
    for seed in {run.seed for run in datasets}:
        runs = sorted(run for run in datasets if run.seed == seed)
        for one, other in combinations(runs, 2):
            if same(datasets[one], datasets[other]):
                pair = f"{one.condition} and {other.condition}"
                raise Closed("condition", f"The generator makes the same data for {pair}.")


def _check_constant_columns(datasets: Datasets) -> None:
    conditions = np.array([run.condition for run in datasets])
    for name in next(iter(datasets.values())):
        tables = [_columns(data[name]) for data in datasets.values()]
        firsts = np.array([table[0] for table in tables])
        constant = np.array([(table == table[0]).all(0) for table in tables])
        somewhere = np.any([constant[conditions == each].all(0) for each in set(conditions)], 0)
        everywhere = constant.all(0) & (firsts == firsts[0]).all(0)
        if (somewhere & ~everywhere).any():
            raise Closed("column", f"A constant column of `{name}` gives the condition away.")


def _nearly_same(one: Arrays, other: Arrays) -> bool:
    """Independent replicates differ from seed to seed as much as from row to row."""
    tables = ((_columns(one[name]) + 0.0, _columns(other[name]) + 0.0) for name in one)
    return all(
        (np.abs(a - b).mean(0) <= 0.02 * np.abs(a - a.mean(0)).mean(0)).all() for a, b in tables
    )


def _of(datasets: Datasets, condition: str) -> list[Arrays]:
    return [data for run, data in datasets.items() if run.condition == condition]


def _columns(array: Any) -> Any:
    return array.reshape(len(array), -1) + 0  # as numbers, if they are booleans
