"""Rows that a join, a filter or a limit repeats or leaves out."""

from collections.abc import Iterator
from contextlib import suppress

import duckdb

from ....core.sql import identifier
from ....core.text import pluralize, truncate
from ..engine import statement
from ..engine.statement import Node
from ..wording import Remark, figure
from .probe import Probe


def repeated_rows(probe: Probe, select: statement.Select) -> Iterator[Remark]:
    """Each order repeats its customer, which is a fault only if a customer's column is summed."""
    leaves = statement.leaves(select.source)
    if len(leaves) < 2 or not probe.aggregates_over(select) or not all(map(_is_plain, leaves)):
        return
    sizes = [probe.one(select.over_rows("count(*)", leaf))[0] for leaf in leaves]
    tallies = ", ".join(
        f'count("row {n}"), bit_count(bitstring_agg("row {n}", 1, {size + 1}))'
        for n, size in enumerate(sizes)
    )
    numbered = _numbered(probe, select, select.source, iter(range(len(leaves))))
    counts = probe.one(select.over_rows(tallies, numbered, select.where))
    uses, rows = counts[::2], [count or 0 for count in counts[1::2]]
    for measured, summed in _measured(probe, select, leaves):
        # The result has a row for each of the side that is not repeated.
        n = max(measured, key=lambda side: (uses[side] == rows[side], sizes[side]))
        name = _name(leaves[n])
        if all(uses[side] > rows[side] for side in measured):
            text = (
                f"The join turns {pluralize(rows[n], 'row')} of {name} into {uses[n]:,}, so some "
                "count more than once. Make the other side unique on the key, or aggregate first."
            )
            yield Remark("join", text, (rows[n], uses[n]))
        if _is_inner(select):
            with suppress(duckdb.BinderException):  # the WHERE chooses among the other side too
                yield from _unmatched(probe, select, numbered, n, rows[n], summed)


def _unmatched(
    probe: Probe,
    select: statement.Select,
    numbered: Node,
    n: int,
    matched: int,
    summed: Node | None,
) -> Iterator[Remark]:
    """The rows of table `n` that the join loses, and how much of a sum goes with them."""
    leaf = statement.leaves(select.source)[n]
    (size,) = probe.one(select.over_rows("count(*)", leaf, select.where))
    if not (lost := size - matched):
        return
    text = f"The join leaves out {lost:,} of {pluralize(size, 'row')} of {_name(leaf)}: no match."
    figures: tuple[float, ...] = (lost, size)
    if summed:
        value = select.printer.expression(summed)
        (whole,) = probe.one(select.over_rows(f"sum({value})", leaf, select.where))
        once = select.over_rows(f'DISTINCT "row {n}", {value} AS v', numbered, select.where)
        (kept,) = probe.one(f"SELECT coalesce(sum(v), 0) FROM ({once})")
        if whole is not None:
            text += (
                f" They hold {figure(whole - kept)} of {figure(whole)} in {truncate(value, 40)}."
            )
            figures += (float(whole - kept), float(whole))
    yield Remark("dropped", f"{text} A LEFT JOIN keeps them.", figures)


def _name(leaf: Node) -> str:
    return leaf.get("table_name") or statement.alias(leaf) or "a subquery"


def _is_plain(leaf: Node) -> bool:
    return leaf["type"] in ("BASE_TABLE", "SUBQUERY")


def _is_inner(select: statement.Select) -> bool:
    """With an outer join, one has chosen which side may lose rows."""
    return all(
        n["join_type"] == "INNER" for n in statement.everything(select.source) if "join_type" in n
    )


def _numbered(probe: Probe, select: statement.Select, source: Node, numbers: Iterator[int]) -> Node:
    """The same join, with a number for each row of each table."""
    if source["type"] == "JOIN":
        sides = {s: _numbered(probe, select, source[s], numbers) for s in ("left", "right")}
        return source | sides
    n = next(numbers)
    rows = f'SELECT *, row_number() OVER () AS "row {n}" FROM {select.printer.source(source)}'
    sql = f"FROM ({rows}) AS {identifier(statement.alias(source) or f'side {n}')}"
    return dict(statement.parse(probe.connection, sql).query["from_table"])


def _measured(
    probe: Probe, select: statement.Select, leaves: list[Node]
) -> Iterator[tuple[set[int], Node | None]]:
    """For each sum, count or average, the tables that it draws on: all, for a count of rows.

    With them comes what is summed, if that is of one table.
    """
    names = [
        {row[0].lower() for row in probe.rows(f"DESCRIBE {select.over_rows('*', leaf)}")}
        for leaf in leaves
    ]
    aliases = [statement.alias(leaf).lower() for leaf in leaves]
    passed_on = {
        item.get("alias", "").lower() or statement.column(item): item for item in select.items
    }
    for aggregate in probe.aggregates_over(select):
        if statement.function(
            aggregate
        ) not in statement.SUMS | statement.AVERAGES or aggregate.get("distinct"):
            continue
        values = list(filter(statement.column, statement.terms(*statement.arguments(aggregate))))
        if not select.aggregates:  # a later SELECT adds up what this one selects
            values = list(statement.terms(*(passed_on.get(statement.column(v), v) for v in values)))
        sides = {
            n
            for value in filter(statement.column, values)
            for n in range(len(leaves))
            if statement.column(value) in names[n]
            and _may_be(value["column_names"][:-1], aliases[n], aliases)
        }
        if sides or not values:
            is_sum = (
                select.aggregates and statement.function(aggregate) == "sum" and len(sides) == 1
            )
            summed = statement.arguments(aggregate)[0] if is_sum else None
            yield sides or set(range(len(leaves))), summed


def _may_be(qualifiers: list[str], alias: str, aliases: list[str]) -> bool:
    return (
        not qualifiers or qualifiers[-1].lower() == alias or qualifiers[-1].lower() not in aliases
    )


_NEGATIONS = ("COMPARE_NOTEQUAL", "COMPARE_NOT_IN", "OPERATOR_NOT")


def dropped_rows(probe: Probe, select: statement.Select) -> Iterator[Remark]:
    conditions = statement.conjuncts(select.where) if probe.aggregates else []
    for condition in conditions:
        if condition["type"] in _NEGATIONS or statement.function(condition).startswith("!~"):
            text = select.printer.bare(condition)
            others = [other for other in conditions if other is not condition]
            sql = select.over_rows(f"count(*) - count({text})", select.source, *others)
            if unknown := probe.one(sql)[0]:
                said = (
                    f"The condition {truncate(text, 60)} also leaves out "
                    f"{pluralize(unknown, 'row')} where a value is empty. To keep those, test IS "
                    "NULL."
                )
                yield Remark("dropped", said, (unknown,))
    crossed = any(node.get("ref_type") == "CROSS" for node in statement.everything(select.source))
    if conditions and probe.is_cheap and not crossed:
        text = select.printer.bare(select.where)
        sql = select.over_rows(f"count(*), count(*) FILTER ({text})", select.source)
        rows, kept = probe.one(sql)
        if kept < rows:
            said = f"{truncate(text, 80)} keeps {kept:,} of {pluralize(rows, 'row')}."
            yield Remark("filter", said, (kept, rows, rows - kept))


def limited_rows(probe: Probe, select: statement.Select) -> Iterator[Remark]:
    if not (limit := statement.constant(select.modifier("LIMIT").get("limit", {}))).isdecimal():
        return
    shown, is_last = int(limit), select.node is probe.query
    if is_last and len(probe.result["rows"]) < shown:
        return
    rows = probe.one(select.counting("LIMIT", "ORDER"))[0] if probe.is_cheap else None
    if rows is not None and rows <= shown:
        return
    kept = (
        f"LIMIT keeps {shown:,} of {pluralize(rows, 'row')}" if rows else f"LIMIT keeps {shown:,}"
    )
    figures = (shown, rows) if rows else (shown,)
    if select.modifier("ORDER"):
        yield Remark("top", f"{kept}, from the top.", figures)
    elif select.is_grouped or not is_last:
        yield Remark("cut", f"{kept}, and with no ORDER BY those are any that come.", figures)
    else:
        yield Remark("top", f"{kept}, as a sample.", figures)
