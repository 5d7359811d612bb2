"""Tail probabilities. Importing SciPy for them would double the time of `audit stats`."""

import math
from collections.abc import Callable

_MOST_TERMS = 100_000
_TINY = 1e-300


def p_value(test: str, value: float, df: tuple[float, ...]) -> float:
    """Two-tailed for t, r and z."""
    value = abs(value)
    if value == 0 or math.isinf(value * value):
        return float(value == 0)
    if test == "z":
        return math.erfc(value / math.sqrt(2))
    if test == "r":
        return _beta(1 - value * value, df[0] / 2, 0.5)
    if test == "t":
        return p_value("F", value * value, (1, df[0]))
    if test == "F":
        return _beta(df[1] / (df[1] + df[0] * value), df[1] / 2, df[0] / 2)
    return _upper_gamma(value / 2, df[0] / 2)


def _beta(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function (DLMF 8.17.22)."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # where the fraction converges slowly
        return 1 - _beta_by_fraction(1 - x, b, a)
    return _beta_by_fraction(x, a, b)


def _beta_by_fraction(x: float, a: float, b: float) -> float:
    def term(n: int) -> tuple[float, float]:
        m = n // 2
        above = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        return above * x / ((a + n - 1) * (a + n)), 1

    scale = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    return math.exp(scale + a * math.log(x) + b * math.log1p(-x)) / a / _fraction(1, term)


def _upper_gamma(x: float, a: float) -> float:
    """The regularised upper incomplete gamma function (DLMF 8.9)."""

    def lower(n: int) -> tuple[float, float]:
        return (-(a + n // 2) if n % 2 else n // 2) * x, a + n

    def upper(n: int) -> tuple[float, float]:
        return n * (a - n), x + 2 * n + 1 - a

    scale = math.exp(a * math.log(x) - x - math.lgamma(a))
    return 1 - scale / _fraction(a, lower) if x < a + 1 else scale / _fraction(x + 1 - a, upper)


def _fraction(first: float, term: Callable[[int], tuple[float, float]]) -> float:
    """first + a1 / (b1 + a2 / (b2 + …)), by Lentz's method."""
    value, above, below = first, first, 0.0
    for n in range(1, _MOST_TERMS):
        a, b = term(n)
        above, below = (b + a / above) or _TINY, 1 / ((b + a * below) or _TINY)
        value *= above * below
        if abs(above * below - 1) < 1e-14:
            break
    return value
