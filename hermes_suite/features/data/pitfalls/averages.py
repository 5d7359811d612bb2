"""Averages that leave rows out, or weigh small groups like large ones."""

import re
from collections.abc import Iterator

from ....core.text import pluralize, truncate
from ..engine import tree
from ..engine.statement import Node
from ..wording import Remark
from .probe import Probe

_RATIO_NAME = re.compile(
    r"(?:^|[\W_])(?:pct|percent\w*|ratio|share(?!.(?!of))|avg|average|mean)(?:$|[\W_])|%"
)
_RATE_NAME = re.compile(r"(?<!hourly)(?<!daily)(?<!day)(?<!heart)(?<!exchange)(?<!pay)[ _]rate$")


def empties_left_out(probe: Probe, select: tree.Select) -> Iterator[Remark]:
    for average in (node for node in select.aggregates if tree.function(node) in tree.AVERAGES):
        (value, *_) = tree.arguments(average)
        if any(
            term["class"] == "CASE" or tree.function(term) == "if" for term in tree.terms(value)
        ):
            continue  # which rows count was chosen
        text = select.printer.expression(value)
        where = select.where, average.get("filter", {})
        rows, filled = probe.one(
            select.over_rows(f"count(*), count({text})", select.source, *where)
        )
        if filled < rows:
            said = (
                f"The {'median' if tree.function(average) == 'median' else 'average'} leaves out "
                f"{rows - filled:,} of {pluralize(rows, 'row')}, where {truncate(text, 60)} is "
                "empty. If empty means zero, use coalesce."
            )
            yield Remark("nulls", said, (rows - filled, rows, filled))


def of_ratios(probe: Probe, select: tree.Select) -> Iterator[Remark]:
    for average in select.aggregates:
        if tree.function(average) in tree.AVERAGES - {"median"}:
            (value, *_) = tree.arguments(average)
            if is_ratio(probe, select, value):
                yield Remark(
                    "ratios",
                    f"{truncate(select.printer.expression(average), 60)} is an average of ratios "
                    "or averages, so a small row weighs as much as a large one. For the overall "
                    "figure, divide one sum by the other.",
                )


def is_ratio(probe: Probe, select: tree.Select, value: Node) -> bool:
    name = tree.function(value)
    if name == "/" and tree.varies(tree.arguments(value)[1]):
        return True
    if name in tree.AVERAGES or (
        name in ("*", "/") and sum(map(tree.varies, tree.arguments(value))) > 1
    ):
        return name != "*"  # a rate times an amount is an amount
    if column := tree.column(value):
        earlier = probe.selects[: next(n for n, s in enumerate(probe.selects) if s is select)]
        given = [(s, i) for s in earlier for i in s.items if i.get("alias", "").lower() == column]
        if given:
            return any(is_ratio(probe, inner, item) for inner, item in given)
        in_percent = any(c.note.startswith("in %") for _, c in probe.columns(column))
        return in_percent or bool(_RATIO_NAME.search(column) or _RATE_NAME.search(column))
    if value["class"] == "CASE":
        inner = [*(check["then_expr"] for check in value["case_checks"]), value["else_expr"]]
    else:
        inner = tree.arguments(value) or value.get("children") or [value.get("child")]
    return value["class"] not in ("COMPARISON", "SUBQUERY") and any(
        is_ratio(probe, select, node) for node in filter(None, inner)
    )
