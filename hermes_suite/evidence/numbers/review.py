"""Weighs each verdict against the rest of the text.

One sentence is easily misread. What the writer does elsewhere is surer:

- The other cells of a table's column show what that column holds.
- A value that the text gives rightly is not what another of its numbers means.
- A text that works figures out may also have worked out one that is in no result.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from math import prod

from .bindings import Binding, Expected, Scope, expected_values, scope_of
from .outcomes import UNEXPLAINED, Outcome, agrees, differs
from .statements import Statement
from .tables import Grid, Series
from .tokens import cues_of
from .words import WORKING

Judged = dict[Statement, Outcome]

_MOST_SERIES, _MOST_ROWS = 8, 30
_FAR = 1.5
"""A figure that is off by this factor is more often another figure than a wrong one."""
_RARE = 1e-4
"""How often a column may fit some formula by chance."""


def review(judged: Judged, grids: Sequence[Grid]) -> Judged:
    in_tables = dict(_review_tables(judged, grids))
    judged = judged | in_tables
    traced = [outcome for outcome in judged.values() if outcome.verdict == "traced"]
    given = {abs(outcome.basis.value) for outcome in traced if outcome.basis}
    stated = {_identity(outcome.basis) for outcome in traced if outcome.basis}
    works_out = any(outcome.is_worked_out for outcome in traced)
    untraced = [it for it, outcome in judged.items() if outcome.verdict != "traced"]
    may_work_out = works_out or bool(grids and _speaks_of_working(untraced))
    for it, outcome in judged.items():
        if outcome.verdict != "flagged" or outcome.is_slip or it in in_tables:
            continue
        basis = outcome.basis
        if it.is_supposed:
            judged[it] = UNEXPLAINED
        elif outcome.is_absent and basis and abs(basis.value) not in given:
            judged[it] = differs(it.quantity, basis)._replace(bound=False)
        elif outcome.is_absent and may_work_out:
            judged[it] = _as_its_sentence(it, judged)
        elif basis and works_out and not _stands(it, basis, _identity(basis) in stated, judged):
            judged[it] = UNEXPLAINED
    return judged


def _speaks_of_working(numbers: Sequence[Statement]) -> bool:
    """Whether these have a word of a calculation, or a rate that may follow from another."""
    has_rate = len(numbers) > 1 and any(it.quantity.unit in ("percent", "times") for it in numbers)
    return has_rate or any(it.cues & WORKING for it in numbers)


def _stands(it: Statement, correction: Expected, is_stated: bool, judged: Judged) -> bool:
    """Whether a flag holds against a writer who works figures out."""
    words = correction.binding.series.words
    if correction.how or words.isdisjoint(it.noun):
        low, high = sorted((abs(correction.value), it.quantity.value))
        is_guessed = it.quantity.unit == "money" and words.isdisjoint(t.stem for t in it.sentence)
        return high < _FAR * low and not (is_stated or is_guessed)
    # With its unit spelled out, it takes a calculation in the same sentence to excuse it.
    return not is_stated or not any(
        outcome.verdict != "traced" and other.quantity.unit != "plain"
        for other, outcome in judged.items()
        if other.sentence is it.sentence and other is not it
    )


def _identity(value: Expected) -> tuple[object, ...]:
    return value.binding.series, value.rows or value.binding.scope.rows, value.value


def _as_its_sentence(it: Statement, judged: Judged) -> Outcome:
    """In "North rose 5% and South 7%", the first number shows what the second is."""
    quantity = it.quantity
    for other, outcome in judged.items():
        basis = outcome.basis
        if other.sentence is not it.sentence or outcome.verdict != "traced" or not basis:
            continue
        for value in _values(it, basis.binding.series):
            if _identity(value) == _identity(basis):
                continue
            is_parallel = value.how == basis.how != "" and other.quantity.unit == quantity.unit
            if (is_parallel and quantity.is_like(value.value)) or (
                it.names_a_group and not value.how and quantity.is_near(value.value)
            ):
                return differs(quantity, value)
    return UNEXPLAINED


def _review_tables(judged: Judged, grids: Sequence[Grid]) -> Iterator[tuple[Statement, Outcome]]:
    columns: dict[tuple[int, str], Judged] = defaultdict(dict)
    sure_rows = set()
    for it, outcome in judged.items():
        if it.cell:
            columns[it.cell.column, it.quantity.unit][it] = outcome
            if outcome.verdict == "traced" and outcome.basis and outcome.basis.binding.scope.used:
                sure_rows.add(it.cell.row)
    for column in columns.values():
        if all(outcome.verdict == "traced" for outcome in column.values()):
            continue
        due = _as_traced(column) or _as_fitted(list(column), grids)
        measures = {value.binding.series for values in due.values() for value in values}
        for it, outcome in column.items() if due else ():
            is_sure = bool(it.cell and it.cell.row in sure_rows) or it.is_named_in_full
            if revised := _as_its_column(it, outcome, due.get(it, []), measures, is_sure):
                yield it, revised


def _as_its_column(
    it: Statement,
    outcome: Outcome,
    due: Sequence[Expected],
    measures: set[Series],
    is_its_row: bool,
) -> Outcome | None:
    match = next((value for value in due if it.quantity.admits(value.value)), None)
    if outcome.verdict == "traced" or (match and match.signed and match.value * it.direction < 0):
        return None
    if match and (is_its_row or it.quantity.is_precise):
        return agrees(match)
    if due and is_its_row and not it.quantity.nearly_admits(due[0].value):
        return outcome if outcome.is_slip else differs(it.quantity, due[0])
    # A total's row names no group, and only its own words say what it should be.
    is_total = "whole" in cues_of(it.sentence[:1]) and it.sentence[1].text == ":"
    cell = outcome.basis if outcome.is_slip else None
    is_own = cell and not cell.how and cell.binding.series in measures
    return UNEXPLAINED if outcome.verdict == "flagged" and not (due or is_total or is_own) else None


def _as_traced(column: Judged) -> dict[Statement, list[Expected]]:
    """Each cell's value by the measure and operation that others were traced to."""
    votes = Counter[tuple[Series, str]]()
    for it, outcome in column.items():
        if outcome.verdict == "traced" and outcome.basis:
            votes[outcome.basis.binding.series, outcome.basis.how] += 1 + (it.quantity.blur < 0.01)
    for (series, how), count in votes.most_common(1):
        if count > 1:
            return {it: [v for v in _values(it, series) if v.how == how] for it in column}
    return {}


def _as_fitted(
    cells: Sequence[Statement], grids: Sequence[Grid]
) -> dict[Statement, list[Expected]]:
    """Each cell's value by a quotient of two measures that gives most of them."""
    by = 100 if cells[0].quantity.unit == "percent" else 1
    for grid in grids:
        scopes = {it: scope for it in cells[:_MOST_ROWS] if (scope := _scope(it, grid))}
        for first, second in permutations(grid.series[:_MOST_SERIES], 2) if scopes else ():
            due = {}
            for it, scope in scopes.items():
                a, b = first.over(scope.rows), second.over(scope.rows)
                if a is not None and b:
                    how = f"per {second.column.name},"
                    due[it] = [Expected(by * a / b, Binding(first, scope, True), how)]
            fits = [it.quantity for it, (value,) in due.items() if it.quantity.admits(value.value)]
            if len(fits) > max(1, len(due) / 2) and prod(q.blur for q in fits) < _RARE:
                return due
    return {}


def _scope(it: Statement, grid: Grid) -> Scope | None:
    scope = scope_of(grid, it.subjects)
    return scope if scope.used and not (scope.missed or it.listed) else None


def _values(it: Statement, series: Series) -> list[Expected]:
    """What it would be as that measure of the rows that it names."""
    if not (scope := _scope(it, series.grid)) or not (rows := scope.rows & series.rows):
        return []
    return list(expected_values(it, Binding(series, scope._replace(rows=rows), True), ()))
