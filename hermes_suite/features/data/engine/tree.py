"""Looks through an admitted statement's parse tree, and writes its parts as SQL again."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..reading.sql import Connection
from .statement import Node, children, operands

AVERAGES = {"avg", "mean", "favg", "median"}
SUMS = {"sum", "fsum", "kahan_sum", "sumkahan", "count", "count_star", "count_if", "countif"}
_OTHER_AGGREGATES = {"min", "max", "mode", "quantile_cont", "quantile_disc", "stddev", "list"}


def everything(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from everything(child)


def terms(*nodes: Node) -> Iterator[Node]:
    """Expressions and those within them, short of any subquery."""
    for node in filter(None, nodes):
        yield node
        if node["class"] != "SUBQUERY":
            yield from terms(*operands(node))


def function(node: Node) -> str:
    """Its name, or nothing for a window function or any other expression."""
    return str(node["function_name"]).lower() if node.get("class") == "FUNCTION" else ""


def is_aggregate(node: Node) -> bool:
    return function(node) in AVERAGES | SUMS | _OTHER_AGGREGATES


def arguments(node: Node) -> list[Node]:
    return [argument["expression"] for argument in node.get("arguments", ())]


def column(node: Node) -> str:
    """Its name in lower case, or nothing for any other expression."""
    return str(node["column_names"][-1]).lower() if node.get("class") == "COLUMN_REF" else ""


def columns(*nodes: Node) -> set[str]:
    return set(map(column, terms(*nodes))) - {""}


def varies(node: Node) -> bool:
    """Whether it depends on the rows."""
    return any(column(term) or is_aggregate(term) for term in terms(node))


def constant(node: Node) -> str:
    return str(node.get("literal", {}).get("text", ""))


def conjuncts(condition: Node | None) -> list[Node]:
    if condition and condition["type"] == "CONJUNCTION_AND":
        return [part for child in condition["children"] for part in conjuncts(child)]
    return [condition] if condition else []


def leaves(source: Node) -> list[Node]:
    """The tables and subqueries that a FROM clause joins."""
    return (
        leaves(source["left"]) + leaves(source["right"]) if source["type"] == "JOIN" else [source]
    )


def alias(leaf: Node) -> str:
    return str(leaf.get("alias") or leaf.get("table_name", ""))


@dataclass(frozen=True)
class Printer:
    connection: Connection
    ctes: Sequence[Node] = ()
    """The WITH entries that are in reach."""

    def query(self, node: Node) -> str:
        tree = json.dumps({"error": False, "statements": [{"node": node}]})
        return str(
            self.connection.execute("SELECT json_deserialize_sql(?)", [tree]).fetchall()[0][0]
        )

    def expression(self, node: Node) -> str:
        return self._select(select_list=[node | {"alias": ""}]).removeprefix("SELECT ")

    def bare(self, node: Node) -> str:
        """For people: without the brackets around a whole test or sum."""
        if node["type"] == "CONJUNCTION_AND":
            return " AND ".join(
                self.expression(part) if part["class"] == "CONJUNCTION" else self.bare(part)
                for part in node["children"]
            )
        text = self.expression(node)
        wrapped = node["class"] in ("COMPARISON", "CONJUNCTION", "BETWEEN") or "is_operator" in node
        return text[1:-1] if wrapped and text[0] + text[-1] == "()" else text

    def source(self, node: Node) -> str:
        return self._select(from_table=node).removeprefix("SELECT * FROM ")

    @cached_property
    def with_(self) -> str:
        return (
            self._select(cte_map={"map": self.ctes}).removesuffix("SELECT *") if self.ctes else ""
        )

    def within(self, node: Node) -> "Printer":
        ctes = [*self.ctes, *node.get("cte_map", {}).get("map", ())]
        return Printer(self.connection, list({cte["key"].lower(): cte for cte in ctes}.values()))

    def _select(self, **parts: object) -> str:
        blank = {
            "type": "SELECT_NODE",
            "cte_map": {},
            "select_list": [{"class": "STAR", "type": "STAR"}],
            "from_table": {"type": "EMPTY"},
            "aggregate_handling": "STANDARD_HANDLING",
        }
        return self.query(blank | parts)


@dataclass(frozen=True)
class Select:
    """One SELECT of a statement, about whose rows more can be asked."""

    node: Node
    printer: Printer
    name: str = ""
    """What WITH calls it."""

    @property
    def items(self) -> list[Node]:
        return list(self.node["select_list"])

    @property
    def source(self) -> Node:
        return dict(self.node["from_table"])

    @property
    def where(self) -> Node:
        return dict(self.node.get("where_clause", {}))

    @cached_property
    def aggregates(self) -> list[Node]:
        return list(filter(is_aggregate, terms(*self.items, self.node.get("having", {}))))

    @property
    def is_grouped(self) -> bool:
        by_all = self.node["aggregate_handling"] == "FORCE_AGGREGATES"
        return bool(by_all or self.aggregates or self.node.get("group_expressions"))

    @property
    def keys(self) -> list[Node]:
        """What it groups by or, if it does not, what it selects."""
        shown = [item for item in self.items if not any(map(is_aggregate, terms(item)))]
        names = {item.get("alias", "").lower() or column(item) for item in shown} - {""}
        listed = self.node.get("group_expressions", ())
        return shown + [k for k in listed if not constant(k) and column(k) not in names]

    def modifier(self, kind: str) -> Node:
        found = (m for m in self.node.get("modifiers", ()) if m["type"] == f"{kind}_MODIFIER")
        return next(found, {})

    def over_rows(self, values: str, source: Node | None = None, *where: Node) -> str:
        """SQL for `values` over its rows before any grouping, or over `source` so narrowed."""
        conditions = map(self.printer.expression, filter(None, where if source else [self.where]))
        return (
            f"{self.printer.with_}SELECT {values} FROM {self.printer.source(source or self.source)}"
            f" WHERE {' AND '.join(conditions) or 'true'}"
        )

    def counting(self, *without: str) -> str:
        """SQL for how many rows it gives with these clauses, or modifiers, left out."""
        kept = [m for m in self.node.get("modifiers", ()) if m["type"].split("_")[0] not in without]
        node = {key: value for key, value in self.node.items() if key not in without}
        inner = self.printer.query(node | {"cte_map": {}, "modifiers": kept})
        return f"{self.printer.with_}SELECT count(*) FROM ({inner})"


def selects(node: Node, printer: Printer, name: str = "") -> Iterator[Select]:
    """Each after those that it reads from."""
    for cte in node.get("cte_map", {}).get("map", ()):
        yield from selects(cte["value"], printer, cte["key"])
        printer = printer.within({"cte_map": {"map": [cte]}})
    is_select = node.get("type") == "SELECT_NODE"
    for child in children(node):
        if child is not node.get("cte_map"):
            yield from selects(child, printer, "" if is_select else name)
    if is_select and node["from_table"]["type"] not in ("EMPTY", "EXPRESSION_LIST", "SHOW_REF"):
        yield Select(node, printer, name)
