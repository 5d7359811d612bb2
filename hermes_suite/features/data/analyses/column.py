"""One column in detail."""

import math

from ....core.sql import identifier
from ....core.text import pluralize
from ..wording import percent
from . import health
from . import tally as tallying
from .findings import Finding, Heading, Headings, Outcome, counts, percentage
from .tally import QUANTILES, Tally
from .workbench import Workbench

_COMMONEST, _BINS, _MOST_MONTHS = 15, 20, 120


def describe(bench: Workbench, column: str) -> Outcome:
    tally = tallying.take(bench, found := bench.column(column))
    name, empty = found.name, bench.size - tally.filled
    overview: list[object] = [bench.size, empty, tally.distinct, tally.low, tally.high]
    headings: Headings = [*counts("rows", "empty", "distinct"), "min", "max"]
    if found.is_number:
        overview += [tally.mean, tally.outliers]
        headings += [Heading("mean", "statistic"), *counts("outliers")]
    commonest = [
        [value[:200], n, percent(n, bench.size)]
        for value, n in tally.commonest[:_COMMONEST]
        if n > 1
    ]
    findings = [
        Finding(name, headings, [overview]),
        health.listing(list(health.problems(tally, bench.size))),
        Finding(
            f"Commonest in {name}",
            [name, *counts("rows"), percentage("share %")],
            commonest,
            (name, "rows"),
        ),
    ]
    if tally.quantiles:
        points = [
            [round(100 * share), value]
            for share, value in zip(QUANTILES, tally.quantiles, strict=True)
        ]
        title = f"Percentiles of {name}" + " (sampled)" * tally.scattered
        findings += [
            Finding(title, ["percentile", Heading("value", "statistic")], points),
            _histogram(bench, tally),
        ]
    if tally.days:
        findings.append(_over_time(bench, tally))
    summary = (
        f"{name} has {pluralize(tally.distinct, 'distinct value')}, and "
        f"{pluralize(empty, 'empty cell')}."
    )
    return Outcome(summary, findings)


def _histogram(bench: Workbench, tally: Tally) -> Finding:
    name = identifier(tally.column.name)
    low, high = bench.one(
        f"SELECT min({name})::DOUBLE, max({name})::DOUBLE FROM t WHERE isfinite({name})"
    )
    rough = max((high - low) / _BINS, tally.column.is_whole) or 1
    power = 10.0 ** math.floor(math.log10(rough))
    width = next(power * step for step in (1, 2, 5, 10) if power * step >= rough)
    bins = dict(
        bench.rows(
            f"SELECT floor({name} / {width} + 1e-9)::HUGEINT, count(*) FROM t WHERE "
            f"isfinite({name}) GROUP BY 1"
        )
    )
    rows = [[n * width, (n + 1) * width, bins.get(n, 0)] for n in range(min(bins), max(bins) + 1)]
    columns: Headings = [tally.column.name, "up to", *counts("rows")]
    return Finding(f"Spread of {tally.column.name}", columns, rows, (tally.column.name, "rows"))


def _over_time(bench: Workbench, tally: Tally) -> Finding:
    monthly = len({(day.year, day.month) for day in tally.days}) <= _MOST_MONTHS
    unit, form = ("month", "%Y-%m") if monthly else ("year", "%Y")
    name = identifier(tally.column.name)
    periods = (
        f"SELECT date_trunc('{unit}', {name}) AS p, count(*) AS n FROM t WHERE isfinite({name}) "
        "GROUP BY 1"
    )
    rows = bench.rows(f"SELECT strftime(p, '{form}'), n FROM ({periods}) ORDER BY 1")
    return Finding(f"Rows per {unit}", [unit, *counts("rows")], rows, (unit, "rows"))
