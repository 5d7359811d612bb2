"""Rows that a filter or a limit keeps out of sight."""

from collections.abc import Iterator

from ....core.text import pluralize, truncate
from ..engine import tree
from ..wording import Remark
from .probe import Probe

_NEGATIONS = ("COMPARE_NOTEQUAL", "COMPARE_NOT_IN", "OPERATOR_NOT")


def dropped_rows(probe: Probe, select: tree.Select) -> Iterator[Remark]:
    conditions = tree.conjuncts(select.where) if probe.aggregates else []
    for condition in conditions:
        if condition["type"] in _NEGATIONS or tree.function(condition).startswith("!~"):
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
    crossed = any(node.get("ref_type") == "CROSS" for node in tree.everything(select.source))
    if conditions and probe.is_cheap and not crossed:
        text = select.printer.bare(select.where)
        sql = select.over_rows(f"count(*), count(*) FILTER ({text})", select.source)
        rows, kept = probe.one(sql)
        if kept < rows:
            said = f"{truncate(text, 80)} keeps {kept:,} of {pluralize(rows, 'row')}."
            yield Remark("filter", said, (kept, rows, rows - kept))


def limited_rows(probe: Probe, select: tree.Select) -> Iterator[Remark]:
    if not (limit := tree.constant(select.modifier("LIMIT").get("limit", {}))).isdecimal():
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
