"""Whether the group that stands out in a change could do so by chance."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, pstdev

from ....core.sql import identifier
from .significance import LEVEL
from .splitting import Split
from .workbench import LARGE

_FOLDS = 32
Fold = dict[tuple[bool, bool], tuple[float, float]]
"""A sum and its weight, by whether the rows are the group's and whether they are on side b."""


def could_explain(split: Split, groups_tried: int) -> bool:
    """A jackknife over random parts of the rows. A few rows may be totals, so they pass."""
    if split.question.bench.size > LARGE:
        return False
    folds = _folds(split)
    if sum((True, False) in fold or (True, True) in fold for fold in folds) < _FOLDS / 2:
        return False
    samples = [_contrasts(folds[:n] + folds[n + 1 :]) for n in range(_FOLDS)]
    errors_needed = NormalDist().inv_cdf(1 - LEVEL / 2 / groups_tried)
    return all(
        abs(fmean(values)) <= errors_needed * pstdev(values) * math.sqrt(_FOLDS - 1)
        for values in zip(*samples, strict=True)
    )


def _folds(split: Split) -> list[Fold]:
    q, fold = split.question, identifier("random part")
    dealt = f"SELECT *, hash(row_number() OVER ()) % {_FOLDS} AS {fold} FROM t"
    folds: list[Fold] = [{} for _ in range(_FOLDS)]
    for number, is_lead, is_b, top, weight in q.bench.rows(
        f"SELECT {fold}, {split.is_lead}, {q.sides.is_b}, {q.metric.top}, {q.metric.weight} "
        f"FROM ({dealt}) {q.sides.rows} GROUP BY 1, 2, 3"
    ):
        folds[number][bool(is_lead), is_b] = float(top or 0), float(weight or 0)
    return folds


def _contrasts(folds: Sequence[Fold]) -> list[float]:
    """For sums, weights and rates: 0 if the group grew by the same factor as the rest."""
    cells = []
    for key in ((True, True), (False, False), (True, False), (False, True)):
        top, weight = map(math.fsum, zip(*(fold.get(key, (0, 0)) for fold in folds), strict=True))
        cells.append((top, weight, top / weight if weight else 0))
    return [a * b - c * d for a, b, c, d in zip(*cells, strict=True)]
