"""A metric, taken apart into sums so that it can be shared out among groups."""

from typing import NamedTuple

from ....core.errors import SuiteError
from ..engine import tree
from ..engine.statement import Node
from ..wording import figure
from .findings import Finding, Outcome
from .workbench import Workbench


class Metric(NamedTuple):
    name: str
    top: str
    bottom: str = ""
    """Empty unless the metric is a ratio."""


def of(bench: Workbench, text: str) -> Metric:
    """A bare column means its sum, and nothing means the number of rows."""
    if not text:
        return Metric("rows", "count(*)")
    node = bench.expression(text)
    if not _aggregates(bench, node):
        return Metric(text, f"sum({bench.printer.expression(node)})")
    return Metric(text, *_fraction(bench.printer, node))


def trial(bench: Workbench, name: str, expression: str) -> Outcome:
    """Whether a metric may be saved, and its value."""
    if bench.connection.execute(
        "FROM duckdb_functions() WHERE function_name = ?", [name]
    ).fetchall():
        raise SuiteError(f"SQL has a function {name}() already. Choose another name.")
    node = bench.expression(expression)
    if name in bench.used:
        raise SuiteError(f"{name}() cannot be defined by itself. Write it out.")
    if not tree.columns(node) and not any(map(tree.is_aggregate, tree.terms(node))):
        raise SuiteError(f"{expression} uses no column. Write a metric such as sum(amount).")
    if not _aggregates(bench, node):
        raise SuiteError(f"A metric has one value for many rows, as in sum({expression}).")
    (value,) = bench.one(f"SELECT {bench.printer.expression(node)} FROM t")
    shown = value if isinstance(value, str | None) or not hasattr(value, "real") else figure(value)
    return Outcome(f"{name}() is saved, and is {shown} here.", [Finding(name, [name], [[value]])])


def _aggregates(bench: Workbench, node: Node) -> bool:
    """Only an aggregate makes a row out of none."""
    sql = f"SELECT {bench.printer.expression(node)} FROM t WHERE false"
    return bool(bench.connection.execute(sql).fetchall())


def _fraction(printer: tree.Printer, node: Node) -> tuple[str, str]:
    name, parts = tree.function(node), tree.arguments(node)
    varying = [any(tree.columns(t) or tree.is_aggregate(t) for t in tree.terms(p)) for p in parts]
    if name in ("round", "nullif"):  # rounded parts would not add up
        return _fraction(printer, parts[0])
    if node["class"] == "CAST" and (inner := _fraction(printer, node["child"]))[1]:
        return inner
    if name in ("avg", "mean"):
        top, bottom = (
            {**node, "function_name": f, "qualified_name": {"path": [f]}} for f in ("sum", "count")
        )
        return printer.expression(top), printer.expression(bottom)
    if name == "/" and varying[1]:
        return printer.expression(parts[0]), _fraction(printer, parts[1])[0]
    if name in ("*", "/") and sum(varying) == 1:
        factor = printer.expression(parts[varying.index(False)])
        scaled, by = _fraction(printer, parts[varying.index(True)])
        return f"({scaled} {name} {factor})", by
    return printer.expression(node), ""
