"""Everything that a profile knows of one column, from one count of its values."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from ....core.sql import identifier, literal
from .. import spellings
from ..reading.report import Column
from .keys import repeats
from .workbench import LARGE, Workbench

QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
_FIRST_ROWS = 50_000
_PLACEHOLDER = r"(?i)n[./]?a\.?|null|nan|nil|tb[acd]|unknown|missing|[-–?.]+|#[a-z/0!?]+|\s*"
_LIKE_A_NUMBER = r"[-+]?[$€£]?(?:[1-9][\d,]*|0)(?:\.\d+)?%?"


@dataclass
class Tally:
    column: Column
    scattered: bool
    """Too many different values to count each, so its quantiles come from a sample."""
    filled: int = 0
    distinct: int = 0
    low: str | None = None
    high: str | None = None
    mean: float | None = None
    quantiles: list[float] = field(default_factory=list)
    outliers: int = 0
    """Over 1.5 times the middle half's width outside it."""
    extremes: int = 0
    """Over 3 times."""
    negatives: int = 0
    placeholders: int = 0
    placeholder: str | None = None
    like_numbers: int = 0
    commonest: list[tuple[str, int]] = field(default_factory=list)
    days: list[date] = field(default_factory=list)
    future: int = 0


def take(bench: Workbench, column: Column) -> Tally:
    name, scattered = identifier(column.name), _is_scattered(bench, column)
    present = f"isfinite({name})" if column.type in ("DOUBLE", "FLOAT") else f"{name} IS NOT NULL"
    counted, sampled = (
        f"SELECT {name} AS v, count(*) AS n FROM {rows} WHERE {present} GROUP BY 1"
        for rows in ("t", bench.sample)
    )
    each = f"SELECT {name} AS v, 1 AS n FROM t WHERE {present}"
    tables = [f"f AS ({each if scattered else counted})"]
    figures = {"filled": "sum(n)"} | ({} if scattered else {"distinct": "count(*)"})
    if not column.doubt:
        figures |= {"low": "(min(v)::VARCHAR)[:40]", "high": "(max(v)::VARCHAR)[:40]"}
    if column.is_number and not (scattered and column.is_id):
        tables.append(f"q AS ({_quantiles(f'({sampled})' if scattered else 'f')})")
        figures |= _of_numbers()
    elif column.is_time:
        figures["days"] = "list_sort(list(DISTINCT v::DATE) FILTER (isfinite(v)))"
        figures["future"] = "sum(n) FILTER (v >= current_date + 2)"
    elif column.type == "VARCHAR" and not scattered:
        figures |= _placeholders(f"regexp_full_match(v, {literal(_PLACEHOLDER)})")
        figures["like_numbers"] = f"sum(n) FILTER (regexp_full_match(v, {literal(_LIKE_A_NUMBER)}))"
    if not scattered:
        figures["commonest"] = (
            "max_by((v::VARCHAR, n), n, "
            f"{spellings.MOST_VALUES if column.type == 'VARCHAR' else 50})"
        )
    values = bench.one(f"WITH {', '.join(tables)} SELECT {', '.join(figures.values())} FROM f")
    found: dict[str, Any] = {k: v for k, v in zip(figures, values, strict=True) if v is not None}
    tally = Tally(column, scattered, **found)
    tally.commonest.sort(key=lambda pair: (-pair[1], pair[0]))
    if scattered:
        tally.distinct = bench.size - repeats(bench, [column]) - (tally.filled < bench.size)
    return tally


def _is_scattered(bench: Workbench, column: Column) -> bool:
    if bench.size <= LARGE or column.groups or column.type == "DATE":
        return False
    first = f"SELECT {identifier(column.name)} AS v FROM t LIMIT {_FIRST_ROWS}"
    return bool(bench.one(f"SELECT count(DISTINCT v) > 0.95 * count(v) FROM ({first})")[0])


def _quantiles(counted: str) -> str:
    """As quantile_cont gives them, but from counts, which are far fewer than the rows."""
    ranked = (
        "SELECT v::DOUBLE AS v, sum(n) OVER (ORDER BY v) AS upto, sum(n) OVER () - 1 AS top FROM "
        f"{counted}"
    )
    parts = []
    for share in QUANTILES:
        below, above = (
            f"min(v) FILTER (upto > {edge}({share} * top))" for edge in ("floor", "ceil")
        )
        parts.append(f"{below} + ({above} - {below}) * (any_value({share} * top) % 1)")
    return f"SELECT [{', '.join(parts)}] AS qs FROM ({ranked})"


def _of_numbers() -> dict[str, str]:
    def beyond(widths: float) -> str:
        low, high = (
            f"(SELECT qs[{a}] + {widths} * (qs[{a}] - qs[{b}]) FROM q)" for a, b in ((3, 5), (5, 3))
        )
        return f"{low} < {high} AND v NOT BETWEEN {low} AND {high}"

    nines = "v IN (-9999, -999, 999, 9999, 99999, 999999, 9999999)"
    return {
        "mean": "fsum(v::DOUBLE * n) / sum(n)",
        "quantiles": "(SELECT qs FROM q WHERE qs[1] IS NOT NULL)",
        "outliers": f"sum(n) FILTER ({beyond(1.5)})",
        "extremes": f"sum(n) FILTER ({beyond(3)})",
        "negatives": "sum(n) FILTER (v < 0)",
        **_placeholders(f"{nines} AND {beyond(10)}"),
    }


def _placeholders(test: str) -> dict[str, str]:
    return {
        "placeholders": f"sum(n) FILTER ({test})",
        "placeholder": f"(min(v) FILTER ({test}))::VARCHAR",
    }
