"""The tests that `groups` chooses from. Each is two-sided, with a 95% interval."""

import math
from collections.abc import Sequence
from itertools import count
from statistics import NormalDist
from typing import NamedTuple

LEVEL = 0.05
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)


class Sample(NamedTuple):
    size: int
    mean: float
    variance: float


class Verdict(NamedTuple):
    test: str
    p: float
    effect_name: str
    effect: float
    steps: tuple[float, float, float] = (0.2, 0.5, 0.8)
    """Where, by Cohen's convention, the effect becomes small, medium and large."""
    interval: tuple[float, float] | None = None
    """Of the first group's mean or share less the second's."""

    @property
    def size(self) -> str:
        passed = sum(abs(self.effect) >= step for step in self.steps)
        return ("negligible", "small", "medium", "large")[passed]


def welch(a: Sample, b: Sample) -> Verdict:
    gap, errors = a.mean - b.mean, [s.variance / s.size for s in (a, b)]
    freedom = sum(errors) ** 2 / (errors[0] ** 2 / (a.size - 1) + errors[1] ** 2 / (b.size - 1))
    error, both = math.sqrt(sum(errors)), a.size + b.size - 2
    pooled = math.sqrt(((a.size - 1) * a.variance + (b.size - 1) * b.variance) / both)
    margin = _t_beyond(LEVEL, freedom) * error
    effect = gap / pooled * (1 - 3 / (4 * both - 1))
    interval = gap - margin, gap + margin
    return Verdict(
        "Welch's t-test", t_tails(gap / error, freedom), "Hedges' g", effect, interval=interval
    )


def mann_whitney(tallies: Sequence[tuple[int, int]]) -> Verdict:
    """`tallies` are how often each group has each value, from the lowest value up."""
    a, b = map(sum, zip(*tallies, strict=True))
    wins, below = 0.0, 0
    for in_a, in_b in tallies:
        wins, below = wins + in_a * (below + in_b / 2), below + in_b
    ties = sum(sum(tally) ** 3 - sum(tally) for tally in tallies)
    spread = math.sqrt(a * b / 12 * (a + b + 1 - ties / ((a + b) * (a + b - 1))))
    p = _normal_tails(max(abs(wins - a * b / 2) - 0.5, 0) / spread)
    return Verdict(
        "Mann-Whitney test", p, "rank-biserial r", 2 * wins / (a * b) - 1, (0.1, 0.3, 0.5)
    )


def proportions(hits_a: int, a: int, hits_b: int, b: int) -> Verdict:
    """Fisher's test where a count is expected to be under 10. The interval is Newcombe's."""
    first, second, pooled = hits_a / a, hits_b / b, (hits_a + hits_b) / (a + b)
    if min(a, b) * min(pooled, 1 - pooled) < 10:
        test, p = "Fisher's exact test", _fisher(hits_a, a, hits_b, b)
    else:
        error = math.sqrt(pooled * (1 - pooled) * (1 / a + 1 / b))
        test, p = "two-proportion z-test", _normal_tails((first - second) / error)
    (low_a, high_a), (low_b, high_b) = _wilson(first, a), _wilson(second, b)
    interval = (
        first - second - math.hypot(first - low_a, high_b - second),
        first - second + math.hypot(high_a - first, second - low_b),
    )
    effect = 2 * (math.asin(math.sqrt(first)) - math.asin(math.sqrt(second)))
    return Verdict(test, p, "Cohen's h", effect, interval=interval)


def chi_squared(tallies: Sequence[tuple[int, int]]) -> Verdict:
    sizes, total = list(map(sum, zip(*tallies, strict=True))), sum(map(sum, tallies))
    statistic = sum(
        (seen - (expected := sum(tally) * size / total)) ** 2 / expected
        for tally in tallies
        for seen, size in zip(tally, sizes, strict=True)
    )
    p = _chi_squared_tail(statistic, len(tallies) - 1)
    return Verdict(
        "chi-squared test", p, "Cramér's V", math.sqrt(statistic / total), (0.1, 0.3, 0.5)
    )


def t_tails(t: float, freedom: float) -> float:
    if freedom > 1e6 or not t:
        return _normal_tails(t)
    return _beta(freedom / (freedom + t * t), t * t / (freedom + t * t), freedom / 2, 0.5)


def _t_beyond(tails: float, freedom: float) -> float:
    low, high = 0.0, 16.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if t_tails(middle, freedom) > tails else (low, middle)
    return low


def _beta(x: float, rest: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its continued fraction. `rest` is 1 - x."""
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta(rest, x, b, a)
    value, c, d = 1.0, 1.0, 0.0
    for step in count(1):
        m = step // 2
        term = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term *= x / ((a + step - 1) * (a + step))
        c, d = (1 + term / c) or 1e-300, 1 / ((1 + term * d) or 1e-300)
        value *= c * d
        if abs(c * d - 1) < 1e-15 or step > 20_000:
            break
    scale = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    return math.exp(scale + a * math.log(x) + b * math.log(rest)) / (a * value)


def _normal_tails(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def _chi_squared_tail(statistic: float, freedom: int) -> float:
    if not (half := statistic / 2):
        return 1.0
    powers = (n + freedom % 2 / 2 for n in range(freedom // 2))
    terms = sum(math.exp(k * math.log(half) - half - math.lgamma(k + 1)) for k in powers)
    return min(terms + freedom % 2 * math.erfc(math.sqrt(half)), 1.0)


def _wilson(share: float, size: int) -> tuple[float, float]:
    middle = share + _Z**2 / (2 * size)
    margin = _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    return (middle - margin) / (1 + _Z**2 / size), (middle + margin) / (1 + _Z**2 / size)


def _fisher(hits_a: int, a: int, hits_b: int, b: int) -> float:
    def ways(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    hits = hits_a + hits_b
    possible = range(max(0, hits - b), min(a, hits) + 1)
    chances = {k: math.exp(ways(a, k) + ways(b, hits - k) - ways(a + b, hits)) for k in possible}
    return min(sum(c for c in chances.values() if c <= chances[hits_a] * (1 + 1e-7)), 1.0)
