"""One value that counts as several, because it was typed in several ways."""

from collections.abc import Iterator

from ....core.sql import identifier
from ....core.text import join_items
from .. import spellings
from ..engine import tree
from ..engine.statement import operands
from ..reading.report import Column
from ..wording import Remark
from .probe import Probe

_FIRST_ROWS = 20_000


def unmerged_spellings(probe: Probe, select: tree.Select) -> Iterator[Remark]:
    for name, wanted in _uses(select):
        for table, column in probe.columns(name):
            if column.type != "VARCHAR":
                continue
            split = [
                f'"{other[:60]}" and "{usual[:60]}"'
                for other, usual in spellings.variants(_counts(probe, table, column)).items()
                if wanted is None or (other in wanted) != (usual in wanted)
            ]
            if split:
                yield Remark(
                    "spellings",
                    f'In "{column.name}", {join_items(split, 3)} look like one value, but count '
                    "apart. A merge would join them.",
                )


def _uses(select: tree.Select) -> Iterator[tuple[str, set[str] | None]]:
    """The columns whose exact text matters, and the values that a condition picks, if it does."""
    if select.is_grouped or select.modifier("DISTINCT"):
        yield from ((tree.column(key), None) for key in select.keys)
    for aggregate in (node for node in select.aggregates if node.get("distinct")):
        yield from ((tree.column(value), None) for value in tree.arguments(aggregate))
    joins = [node for node in tree.everything(select.source) if node.get("type") == "JOIN"]
    yield from ((name.lower(), None) for join in joins for name in join.get("using_columns", ()))
    for test in tree.terms(select.where, *select.items, *(j.get("condition", {}) for j in joins)):
        if test["type"] in ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_IN", "COMPARE_NOT_IN"):
            picked = set(map(tree.constant, sides := list(operands(test)))) - {""}
            yield from ((tree.column(side), picked or None) for side in sides)


def _counts(probe: Probe, table: str, column: Column) -> dict[str, int]:
    if probe.tables[table].rows is None:  # not read yet, and a scan would double the wait
        places = [n for n, name in enumerate(probe.result["columns"]) if name == column.name]
        shown = [row[n] for n in places for row in probe.result["rows"]]
        return dict.fromkeys([*column.groups, *(v for v in shown if isinstance(v, str))], 0)
    name, most = identifier(column.name), spellings.MOST_VALUES
    if not column.groups:
        first = f"SELECT {name} FROM {identifier(table)} LIMIT {_FIRST_ROWS}"
        if probe.one(f"SELECT count(DISTINCT {name}) FROM ({first})")[0] > most:
            return {}
    counts = f"SELECT {name}, count(*) FROM {identifier(table)} GROUP BY 1 ORDER BY 2 DESC, 1"
    return {value: n for value, n in probe.rows(f"{counts} LIMIT {most}") if value is not None}
