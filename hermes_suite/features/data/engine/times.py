"""Makes a query treat times as people mean them.

A time with an offset is stored as it is written, so that its day and month are the file's. Where a
query sorts, compares or subtracts such times, this puts their instants in their place. It also
lets `sum` add up durations, which DuckDB does not.
"""

import copy
import re
from collections.abc import Mapping, Sequence

from ....core.sql import identifier
from ..readers.connection import Connection
from ..readers.report import Column, TableReport
from . import statement
from .statement import Node

_has_offset = re.compile(r"(?i).*\d:\d\d(?:\.\d+)? ?(?:z|utc|[-+]\d\d(?::?\d\d)?)").fullmatch
_DIFFERENCES = ("-", "date_diff", "datediff", "date_sub", "age")


def rewrite(
    connection: Connection, parsed: statement.Statement, tables: Mapping[str, TableReport]
) -> str:
    """The SQL to run."""
    special = (
        c for table in tables.values() for c in table.columns if c.utc or c.type == "INTERVAL"
    )
    if not any(column.spellings & parsed.columns for column in special):
        return parsed.sql
    query, printer = copy.deepcopy(parsed.query), statement.Printer(connection)
    for select in list(statement.selects(query, printer)):
        own = {
            statement.alias(leaf).lower(): tables[name].columns
            for leaf in statement.leaves(select.source)
            if (name := leaf.get("table_name", "").lower()) in tables
        }
        before = copy.deepcopy(select.items)
        _Rewriter(printer, own).rewrite(select)
        for item, earlier in zip(select.items, before, strict=True):
            if item != earlier:
                item["alias"] = earlier.get("alias") or printer.expression(earlier)
    return printer.query(query)


def _join_conditions(source: Node) -> list[Node]:
    if source["type"] != "JOIN":
        return []
    inner = _join_conditions(source["left"]) + _join_conditions(source["right"])
    return [*inner, source.get("condition") or {}]


class _Rewriter:
    def __init__(
        self, printer: statement.Printer, by_alias: Mapping[str, Sequence[Column]]
    ) -> None:
        self._printer, self._by_alias = printer, by_alias

    def rewrite(self, select: statement.Select) -> None:
        orders = select.modifier("ORDER").get("orders", [])
        for order in () if select.is_grouped or select.modifier("DISTINCT") else orders:
            key = order["expression"]
            for place, item in enumerate(select.items, 1):
                if statement.constant(key) == str(place) or item.get(
                    "alias", "?"
                ).lower() == statement.column(key):
                    key = item
                    break
            order["expression"] = self._instant(key) or order["expression"]
        tests = (select.node.get(clause, {}) for clause in ("where_clause", "having", "qualify"))
        joins = _join_conditions(select.source)
        for node in list(
            statement.terms(*select.items, *tests, *joins, *(o["expression"] for o in orders))
        ):
            self._rewrite_term(node)

    def _rewrite_term(self, node: Node) -> None:
        name, values = statement.function(node), statement.arguments(node)
        for order in node.get("orders") or node.get("order_bys", {}).get("orders", ()):
            order["expression"] = self._instant(order["expression"]) or order["expression"]
        if name in ("min", "max") and len(values) == 1 and (utc := self._instant(values[0])):
            node["function_name"], node["qualified_name"] = f"arg_{name}", {"path": [f"arg_{name}"]}
            node["arguments"].append(node["arguments"][0] | {"expression": utc})
        elif re.fullmatch(r"arg_?m(?:in|ax)|m(?:in|ax)_by", name) and len(values) > 1:
            values[1].update(self._instant(values[1]) or {})
        elif name == "sum" and values and self._type(values[0]) == "INTERVAL":
            values[0].update(self._parse(f"epoch_us({self._printer.expression(values[0])})"))
            total = self._parse(f"to_microseconds({self._printer.expression(node)}::BIGINT)")
            node.pop("filter", None)
            node.update(total)
        elif name in _DIFFERENCES or node["class"] in ("COMPARISON", "BETWEEN"):
            sides = values[-2:] or list(statement.operands(node))
            instants = [
                found for side in sides if (found := self._instant(side) or self._zoned(side))
            ]
            if len(instants) == len(sides) > 1 and any(map(self._instant, sides)):
                for side, instant in zip(sides, instants, strict=True):
                    side.clear()
                    side.update(instant)

    def _columns(self, node: Node) -> list[Column]:
        """Those that a column reference can mean: its table's, if it names one."""
        names = node.get("column_names", ())
        if len(names) > 1:
            return list(self._by_alias.get(names[-2].lower(), ()))
        return [column for columns in self._by_alias.values() for column in columns]

    def _column(self, node: Node) -> Column | None:
        name = statement.column(node)
        return next((c for c in reversed(self._columns(node)) if name in c.spellings), None)

    def _type(self, node: Node) -> str:
        column = self._column(node)
        return column.type if column else ""

    def _instant(self, node: Node) -> Node | None:
        column = self._column(node)
        if not column or all(other.name != column.utc for other in self._columns(node)):
            return None
        return self._parse(".".join(map(identifier, [*node["column_names"][:-1], column.utc])))

    def _zoned(self, node: Node) -> Node | None:
        """A time in the query that has an offset of its own."""
        if self._type(node) == "TIMESTAMP WITH TIME ZONE" or statement.function(node) == "now":
            return copy.deepcopy(node)
        value = node.get("child", node)
        if not _has_offset(statement.constant(value)):
            return None
        return self._parse(f"{self._printer.expression(value)}::TIMESTAMPTZ::TIMESTAMP")

    def _parse(self, sql: str) -> Node:
        return dict(
            statement.parse(self._printer.connection, f"SELECT {sql}").query["select_list"][0]
        )
