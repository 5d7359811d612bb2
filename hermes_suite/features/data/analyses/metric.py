"""A metric, taken apart into sums so that it can be shared out among groups."""

from typing import NamedTuple

import duckdb

from ....core.errors import SuiteError
from ....core.sql import identifier
from ..engine import statement
from ..engine.statement import Node
from ..wording import figure
from .workbench import Finding, Outcome, Workbench


class Measure(NamedTuple):
    name: str
    top: str
    bottom: str = ""
    """Empty unless the metric is a ratio."""
    summed: bool = False
    """Whether it was given as a value for each row."""

    @property
    def weight(self) -> str:
        return self.bottom or "count(*)"


def parse_measure(bench: Workbench, text: str) -> Measure:
    """A bare column means its sum, and nothing means the number of rows."""
    if not text:
        return Measure("rows", "count(*)")
    node = bench.expression(text)
    if not _aggregates(bench, node):
        return Measure(text, f"sum({bench.printer.expression(node)})", summed=True)
    return Measure(text, *_fraction(bench, node))


def trial(bench: Workbench, name: str, expression: str) -> Outcome:
    """Whether a metric may be saved, and its value."""
    if _is_a_function(bench, name):
        raise SuiteError(f"SQL has a function {name}() already. Choose another name.")
    node = bench.expression(expression)
    if name in bench.used:
        raise SuiteError(f"{name}() cannot be defined by itself. Write it out.")
    if not statement.varies(node):
        raise SuiteError(f"{expression} uses no column. Write a metric such as sum(amount).")
    if not _aggregates(bench, node):
        raise SuiteError(f"A metric has one value for many rows, as in sum({expression}).")
    (value,) = bench.one(f"SELECT {bench.printer.expression(node)} FROM t")
    shown = value if isinstance(value, str | None) or not hasattr(value, "real") else figure(value)
    return Outcome(f"{name}() is saved, and is {shown} here.", [Finding(name, [name], [[value]])])


def _is_a_function(bench: Workbench, name: str) -> bool:
    """Binding a call takes half as long as listing every function."""
    try:
        bench.connection.execute(f"DESCRIBE SELECT {identifier(name)}()")
    except duckdb.Error as error:
        return "does not exist" not in str(error)
    return True


def _aggregates(bench: Workbench, node: Node) -> bool:
    """Only an aggregate makes a row out of none."""
    sql = f"SELECT {bench.printer.expression(node)} FROM t WHERE false"
    return bool(bench.connection.execute(sql).fetchall())


def _fraction(bench: Workbench, node: Node) -> tuple[str, str]:
    """What is no ratio of sums stays whole, and is refused later if it does not add up."""
    name, parts, printer = statement.function(node), statement.arguments(node), bench.printer
    whole = printer.expression(node), ""
    if name in ("round", "nullif"):  # rounded parts would not add up
        return _fraction(bench, parts[0])
    if wrapped := _unwrapped(node):
        inner = _fraction(bench, wrapped)
        return inner if inner[1] else whole
    if name in ("avg", "mean"):
        top, bottom = (
            {**node, "function_name": f, "qualified_name": {"path": [f]}} for f in ("sum", "count")
        )
        return printer.expression(top), printer.expression(bottom)
    if name in ("+", "-", "*", "/") and len(parts) == 2:
        return _combined(bench, name, *parts) or whole
    return whole


def _unwrapped(node: Node) -> Node | None:
    """What is inside a cast, or a coalesce with a constant."""
    if node["type"] == "OPERATOR_COALESCE" and not any(map(statement.varies, node["children"][1:])):
        return dict(node["children"][0])
    return node["child"] if node["class"] == "CAST" else None


def _combined(bench: Workbench, sign: str, left: Node, right: Node) -> tuple[str, str] | None:
    (a, per_a), (b, per_b) = _fraction(bench, left), _fraction(bench, right)
    if is_sum := sign in ("+", "-"):  # a group may have no rows for one of the two
        a, b = f"coalesce({a}, 0)", f"coalesce({b}, 0)"
    if not (statement.varies(left) and statement.varies(right)):
        per = per_a or per_b
        if sign == "/" and statement.varies(right):
            return (f"({a} * {per})", b) if per else None
        if is_sum and per:  # as in 1 - sum(cost) / sum(price)
            a, b = (a, f"{b} * {per}") if per_a else (f"{a} * {per}", b)
        return f"({a} {sign} {b})", per
    if sign == "*" or not _are_equal(bench, per_a, per_b):
        return None
    return (f"({a} {sign} {b})", per_a) if is_sum else (a, b)


def _are_equal(bench: Workbench, one: str, other: str) -> bool:
    """Two averages share a denominator if neither leaves out a row."""
    if one == other or not (one and other):
        return one == other
    return bool(bench.one(f"SELECT {one} = count(*) AND {other} = count(*) FROM t")[0])
