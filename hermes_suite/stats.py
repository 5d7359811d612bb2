"""Tail probabilities. Written by hand, since SciPy is 143 MB and slow to import."""

import math
from collections.abc import Callable

_MOST_TERMS = 100_000
_TINY = 1e-300


def normal_tails(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def t_tails(t: float, df: float) -> float:
    return normal_tails(t) if df > 1e6 else f_tail(t * t, 1, df)


def t_beyond(tails: float, df: float) -> float:
    """The t whose two tails hold `tails`."""
    low, high = 0.0, 1.0
    while t_tails(high, df) > tails:
        low, high = high, high * 2
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if t_tails(middle, df) > tails else (low, middle)
    return low


def f_tail(f: float, df1: float, df2: float) -> float:
    if math.isinf(total := df2 + df1 * f):
        return 0.0
    return _beta(df2 / total, df1 * f / total, df2 / 2, df1 / 2)


def chi_squared_tail(statistic: float, df: float) -> float:
    return _upper_gamma(statistic / 2, df / 2) if statistic else 1.0


def p_value(test: str, value: float, df: tuple[float, ...]) -> float:
    """Two-tailed for t, r and z. Any test but these and F is taken as chi-squared."""
    value = abs(value)
    if value == 0 or math.isinf(value * value):
        return float(value == 0)
    if test == "z":
        return normal_tails(value)
    if test == "r":
        return _beta(1 - value * value, value * value, df[0] / 2, 0.5)
    if test == "t":
        return t_tails(value, df[0])
    if test == "F":
        return f_tail(value, *df)
    return chi_squared_tail(value, df[0])


def _beta(x: float, rest: float, a: float, b: float) -> float:
    """The regularised incomplete beta function (DLMF 8.17.22). `rest` is 1 - x, unrounded."""
    if x <= 0 or rest <= 0:
        return float(rest <= 0)
    if x > (a + 1) / (a + b + 2):  # where the fraction converges slowly
        return 1 - _beta_by_fraction(rest, x, b, a)
    return _beta_by_fraction(x, rest, a, b)


def _beta_by_fraction(x: float, rest: float, a: float, b: float) -> float:
    def term(n: int) -> tuple[float, float]:
        m = n // 2
        above = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        return above * x / ((a + n - 1) * (a + n)), 1

    scale = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    return math.exp(scale + a * math.log(x) + b * math.log(rest)) / a / _fraction(1, term)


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
