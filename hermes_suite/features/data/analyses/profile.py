"""A table at a glance: its columns, keys, problems and health."""

from collections.abc import Sequence
from itertools import combinations, islice

from ....core.sql import identifier
from ....core.text import join_items, pluralize
from . import health
from . import tally as tallying
from .findings import Finding, Heading, Headings, Outcome, counts
from .keys import repeats
from .tally import Tally
from .workbench import LARGE, Workbench

MOST_COLUMNS = 150
_CORRELATED_COLUMNS, _STRONG, _PAIRS_TRIED = 12, 0.5, 10


def profile(bench: Workbench) -> Outcome:
    columns, rows = bench.table.columns, bench.size
    bench.named |= {column.name.lower() for column in columns}
    tallies = [tallying.take(bench, column) for column in columns[:MOST_COLUMNS]]
    unique = [t for t in tallies if t.distinct == rows > 1]
    duplicates = 0 if unique else repeats(bench, columns)
    roles = {tally.column.name: _role(tally, rows, tally is tallies[0]) for tally in tallies}
    keys = [[t.column.name] for t in unique if roles[t.column.name] != "measure"]
    keys.sort(key=lambda key: not bench.column(key[0]).is_id)
    if not keys and not duplicates and 1 < rows <= LARGE:
        keys = _key_pairs(bench, [t for t in tallies if roles[t.column.name] != "measure"])
    measures = [tally for tally in tallies if roles[tally.column.name] == "measure"]
    problems = [problem for tally in tallies for problem in health.problems(tally, rows)]
    score = health.score(bench.table, tallies, duplicates, problems)
    points = score.rows[-1][3]
    faults = [f"{p.problem} in {p.column}" for p in problems]
    summary = f"The table has {pluralize(rows, 'row')}, and a health score of {points} out of 100."
    summary += f" Duplicate rows: {duplicates:,}." * bool(duplicates)
    summary += f" Problems: {join_items(faults, 6)}." * bool(faults)
    summary += f" Likely key: {' with '.join(keys[0])}." if keys else ""
    findings = [
        _columns(tallies, rows),
        score,
        health.listing(problems),
        _numbers(measures),
        _correlations(bench, measures),
    ]
    by_role = {role: [n for n in roles if roles[n] == role] for role in roles.values()}
    details = {"health": points, "duplicates": duplicates, "keys": keys, "roles": by_role}
    if len(columns) > MOST_COLUMNS:
        cut = f"Only the first {MOST_COLUMNS} of {len(columns):,} columns are shown."
        details |= {"status": "partial", "cut": cut}
    return Outcome(summary, findings, details=details)


def _role(tally: Tally, rows: int, is_first: bool) -> str:
    column = tally.column
    if (
        column.is_number
        and not column.is_id
        and not (is_first and column.is_whole and tally.distinct == rows)
    ):
        return "measure"
    if column.is_time:
        return "time"
    if tally.distinct == rows > 1:
        return "key"
    return (
        "group"
        if tally.distinct <= max(50, tally.filled // 20) and tally.distinct <= 1000
        else "label"
    )


def _key_pairs(bench: Workbench, tallies: Sequence[Tally]) -> list[list[str]]:
    full = [tally for tally in tallies if tally.filled == bench.size]
    pairs = (
        (a.column, b.column)
        for a, b in combinations(full, 2)
        if a.distinct * b.distinct >= bench.size
    )
    unique = (pair for pair in islice(pairs, _PAIRS_TRIED) if not repeats(bench, pair))
    return [[a.name, b.name] for a, b in islice(unique, 1)]


def _columns(tallies: Sequence[Tally], rows: int) -> Finding:
    headings: Headings = ["column", "type", *counts("rows", "empty", "distinct"), "min", "max"]
    table = [
        [t.column.name, t.column.type, rows, rows - t.filled, t.distinct, t.low, t.high]
        for t in tallies
    ]
    has_gaps = any(tally.filled < rows for tally in tallies)
    return Finding("Columns", headings, table, plot=("column", "empty") * has_gaps)


def _numbers(measures: Sequence[Tally]) -> Finding:
    names = ("mean", "lower quartile", "median", "upper quartile")
    headings: Headings = [
        "column",
        *(Heading(name, "statistic") for name in names),
        *counts("outliers"),
    ]
    rows = [
        [
            t.column.name + " (sampled)" * t.scattered,
            *(round(v, 6) for v in (t.mean, *t.quantiles[2:5])),
            t.outliers,
        ]
        for t in measures
        if t.mean is not None and t.quantiles
    ]
    return Finding("Numbers", headings, rows)


def _correlations(bench: Workbench, measures: Sequence[Tally]) -> Finding:
    names = [tally.column.name for tally in measures if tally.distinct > 1][:_CORRELATED_COLUMNS]
    pairs = list(combinations(names, 2)) if bench.size >= 10 else []
    tests = [
        f"corr({a}, {b}) FILTER (isfinite({a}) AND isfinite({b}))"
        for a, b in (map(identifier, pair) for pair in pairs)
    ]
    found = bench.one(f"SELECT {', '.join(tests)} FROM {bench.sample}") if pairs else ()
    rows = [
        (*pair, round(r, 2)) for pair, r in zip(pairs, found, strict=True) if abs(r or 0) >= _STRONG
    ]
    title = "Measures that move together" + " (sampled)" * (bench.size > LARGE)
    strongest = sorted(rows, key=lambda row: -abs(row[2]))[:10]
    return Finding(title, ["column", "with", Heading("correlation", "statistic")], strongest)
