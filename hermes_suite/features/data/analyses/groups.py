"""Whether two groups differ by more than chance would make them, and by how much."""

import math
from collections.abc import Sequence
from typing import Any

from ....core.errors import SuiteError
from ....core.text import pluralize
from ..engine import tree
from ..reading.report import Column
from ..wording import Remark, coded, figure, percent
from . import significance
from .findings import Finding, Heading, Headings, Outcome, counts, percentage
from .sides import Sides, choose
from .significance import LEVEL, Sample, Verdict
from .workbench import Workbench

_MOST_CATEGORIES = 50
_FEW_ROWS, _SKEWED = 30, 1.5
_YES = ("true", "1", "yes", "y", "t")


def compare(
    bench: Workbench, metric: str, by: str = "", a: str = "", b: str = "", where: str = ""
) -> Outcome:
    """The test follows from the values: numbers, yes or no, or labels."""
    node = bench.expression(metric)
    if tree.function(node) in ("avg", "mean", "sum") and "filter" not in node:
        (node,) = tree.arguments(node)
    if any(map(tree.is_aggregate, tree.terms(node))):
        raise SuiteError(
            f"A test needs a value for each row, such as amount or status = 'paid', and {metric} "
            "is a total."
        )
    value, sides = bench.printer.expression(node), choose(bench, by, a, b, where)
    kind = Column("", bench.connection.execute(f"DESCRIBE SELECT {value} FROM t").fetchall()[0][1])
    name = " ".join(node["column_names"]) if tree.column(node) else metric
    outcome = (
        _means(bench, name, value, sides) if kind.is_number else _labels(bench, name, value, sides)
    )
    outcome.remarks += [r for r in sides.remarks if r.kind != "uneven"]  # a mean allows for that
    return outcome


def _means(bench: Workbench, name: str, value: str, sides: Sides) -> Outcome:
    finite = f"CASE WHEN isfinite({value}) THEN {value} END"
    rows = bench.rows(
        f"SELECT b, count(v), avg(v), var_samp(v), count(*), min(v), max(v) "
        f"FROM (SELECT {sides.is_b} AS b, {finite} AS v FROM {sides.rows}) GROUP BY 1"
    )
    found = {is_b: figures for is_b, *figures in rows if figures[0]}
    sides.ensure_rows(found.get(False), found.get(True))
    within_0_and_1 = all(figures[n] in (0, 1) for figures in found.values() for n in (4, 5))
    if within_0_and_1 and not bench.rows(
        f"SELECT 1 FROM {sides.rows} AND {value} NOT IN (0, 1) LIMIT 1"
    ):
        return _labels(bench, name, f"{value}::INTEGER", sides)
    first, second = samples = [Sample(*found[is_b][:3]) for is_b in (False, True)]
    if min(first.size, second.size) < 2 or not first.variance + second.variance:
        raise SuiteError(
            f"A test needs two or more values of {name} in each group, and some that differ. "
            "Choose wider groups."
        )
    verdicts = [significance.welch(first, second)]
    columns: Headings = [sides.column.name, *counts("rows")]
    columns += [Heading(c, "statistic") for c in ("mean", "standard deviation")]
    table = [
        [side.label, s.size, s.mean, math.sqrt(s.variance)]
        for side, s in zip((sides.a, sides.b), samples, strict=True)
    ]
    if min(first.size, second.size) < _FEW_ROWS:  # too few for a mean to forget a long tail
        shapes = bench.rows(
            f"SELECT median({finite}), skewness({finite}) FROM {sides.rows} "
            f"GROUP BY {sides.is_b} ORDER BY {sides.is_b}"
        )
        if any(abs(skew or 0) > _SKEWED for _, skew in shapes):
            verdicts.append(
                significance.mann_whitney([t[1:] for t in _tallies(bench, finite, sides)])
            )
            columns.append(Heading("median", "statistic"))
            table = [[*row, median] for row, (median, _) in zip(table, shapes, strict=True)]
    lead = (
        f"The mean of {coded(name)} is {figure(first.mean)} for {sides.a.label} and "
        f"{figure(second.mean)} for {sides.b.label}."
    )
    groups = Finding(f"Mean of {name}", columns, table, plot=(sides.column.name, "mean"))
    empty = sum(figures[3] - figures[0] for figures in found.values())
    return _outcome(lead, groups, verdicts, first.mean - second.mean, empty)


def _labels(bench: Workbench, name: str, value: str, sides: Sides) -> Outcome:
    every = _tallies(bench, value, sides, _MOST_CATEGORIES + 2, empties=True)
    tallies = [(str(label), a, b) for label, a, b in every if label is not None]
    if len(tallies) > _MOST_CATEGORIES:
        raise SuiteError(
            f"{name} has over {_MOST_CATEGORIES} values. Compare a number, or a condition such as "
            f"{value} = '…'."
        )
    a, b = sum(t[1] for t in tallies), sum(t[2] for t in tallies)
    sides.ensure_rows(a, b)
    empty = sum(in_a + in_b for label, in_a, in_b in every if label is None)
    if len(tallies) > 2:
        return _categories(name, sides, tallies, empty)
    label, hits_a, hits_b = max(
        tallies, key=lambda tally: (tally[0].lower() in _YES, -sum(tally[1:]))
    )
    subject = name if label.lower() in _YES else f"{name} = {label}"
    rows = [
        [sides.a.label, a, hits_a, percent(hits_a, a)],
        [sides.b.label, b, hits_b, percent(hits_b, b)],
    ]
    columns: Headings = [sides.column.name, *counts("rows", "matching"), percentage("share %")]
    groups = Finding(f"Share with {subject}", columns, rows, plot=(sides.column.name, "share %"))
    lead = (
        f"The share with {coded(subject)} is {rows[0][3]}% for {sides.a.label} and "
        f"{rows[1][3]}% for {sides.b.label}."
    )
    verdict = significance.proportions(hits_a, a, hits_b, b)
    return _outcome(lead, groups, [verdict], hits_a / a - hits_b / b, empty, scale=100)


def _categories(
    name: str, sides: Sides, tallies: Sequence[tuple[str, int, int]], empty: int
) -> Outcome:
    a, b = sum(t[1] for t in tallies), sum(t[2] for t in tallies)
    rows = []
    for label, in_a, in_b in tallies:
        interval = significance.proportions(in_a, a, in_b, b).interval or ()
        gaps = (percent(gap, 1) for gap in (in_a / a - in_b / b, *interval))
        rows.append([label, percent(in_a, a), percent(in_b, b), *gaps])
    shares = [
        sides.heading(s, "quotient", "% of ")._replace(factor=100) for s in (sides.a, sides.b)
    ]
    columns: Headings = [
        name,
        *shares,
        *(percentage(c, "difference") for c in ("difference", "low", "high")),
    ]
    groups = Finding(f"Shares of {name}", columns, rows, plot=(name, *(s.name for s in shares)))
    verdict = significance.chi_squared([tally[1:] for tally in tallies])
    lead = f"The mix of {name} in {sides.a.label} is set against that in {sides.b.label}."
    outcome = _outcome(lead, groups, [verdict], None, empty)
    if min(sum(tally[1:]) for tally in tallies) * min(a, b) / (a + b) < 5:
        outcome.remarks.append(Remark("few", "Some values are rare, so the p-value is rough."))
    return outcome


def _tallies(
    bench: Workbench, value: str, sides: Sides, most: int = 0, empties: bool = False
) -> list[Any]:
    """Each value in order, with how often each side has it."""
    pairs = f"SELECT {value} AS v, {sides.is_b} AS b, count(*) AS n FROM {sides.rows} GROUP BY 1, 2"
    return bench.rows(
        f"SELECT v, sum(if(b, 0, n)), sum(if(b, n, 0)) FROM ({pairs}) "
        f"{'' if empties else 'WHERE v IS NOT NULL '}GROUP BY 1 ORDER BY "
        f"1{f' LIMIT {most}' * bool(most)}"
    )


def _outcome(
    lead: str,
    groups: Finding,
    verdicts: Sequence[Verdict],
    gap: float | None,
    empty: int,
    scale: int = 1,
) -> Outcome:
    """The last verdict is the one that fits best. The first has the interval."""
    columns: Headings = [
        "test",
        *(Heading(c, "difference", scale) for c in ("difference", "low", "high")),
    ]
    columns += [percentage("confidence %"), Heading("p", "statistic"), "effect size", "effect"]
    rows = []
    for v in verdicts:
        span = (
            [scale * x for x in (gap, *v.interval)] + [95]
            if gap is not None and v.interval
            else [None] * 4
        )
        rows.append([v.test, *span, float(f"{v.p:.4g}"), v.effect_name, round(v.effect, 3) + 0])
    best, sentences, (_, difference, low, high, *_) = verdicts[-1], [lead], rows[0]
    if isinstance(difference, float) and isinstance(low, float) and isinstance(high, float):
        sentences.append(
            f"The difference is {figure(difference)}{' points' * (scale > 1)}, with a 95% "
            f"confidence interval from {figure(low)} to {figure(high)}."
        )
    sentences += ["The values are few and skewed, so their ranks decide."] * (len(verdicts) > 1)
    sentences.append(
        f"{'That is more than chance explains' if best.p < LEVEL else 'Chance could explain that'} "
        f"({best.test}, p {'< 0.001' if best.p < 0.001 else f'= {best.p:.2g}'}). The effect is "
        f"{best.size} ({best.effect_name} = {rows[-1][-1]})."
    )
    test = Finding("Test of the difference", columns, rows, parameters=(LEVEL, 0.01, 0.001, 0.0001))
    remarks = [Remark("nulls", f"Left out as empty: {pluralize(empty, 'row')}.", (empty,))]
    details = {
        "test": best.test,
        "p": best.p,
        "significant": best.p < LEVEL,
        "difference": difference,
        "interval": None if low is None else [low, high],
        "effect": {"name": best.effect_name, "value": best.effect, "size": best.size},
    }
    return Outcome(" ".join(sentences), [groups, test], remarks * bool(empty), details)
