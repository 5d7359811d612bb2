"""Admits a statement only if every part of its parse tree is on an allow-list.

Its type is no guard: `WITH x AS (COPY … TO 'f') SELECT …` counts as a SELECT, and writes the file.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from ....core.errors import SuiteError
from ..reading.report import Table
from ..reading.sql import Connection

Node = dict[str, Any]

LONGEST, _DEEPEST = 50_000, 300
_TOO_DEEP = "The SQL is nested too deeply. Write a simpler query."
_QUERIES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE"}
_SOURCES = {
    "BASE_TABLE",
    "SUBQUERY",
    "JOIN",
    "EXPRESSION_LIST",
    "EMPTY",
    "PIVOT",
    "TABLE_FUNCTION",
    "SHOW_REF",
}
_CLAUSES = {"ORDER_MODIFIER", "LIMIT_MODIFIER", "LIMIT_PERCENT_MODIFIER", "DISTINCT_MODIFIER"}
_CLAUSES |= {"ORDER_DEFAULT", "ASCENDING", "DESCENDING"}
_EXPRESSIONS = {
    "BETWEEN", "CASE", "CAST", "COLLATE", "COLUMN_REF", "COMPARISON", "CONJUNCTION", "CONSTANT",
    "FUNCTION", "LAMBDA", "OPERATOR", "POSITIONAL_REFERENCE", "STAR", "SUBQUERY", "TYPE", "WINDOW",
}  # fmt: skip
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "json_each", "json_tree"}
# Scalar functions that look at the engine, change it, or take SQL as text.
_ENGINE_FUNCTION = re.compile(
    r"current_(?:setting|query|schema|database|catalog|connection|transaction).*|getvariable|getenv"
    r"|(?:next|curr|set)val|setseed|sleep_ms|write_log|get_block_size|format_type|in_search_path"
    r"|(?:pg|duckdb|pragma)_.*|json_(?:de)?serialize.*|json_execute.*"
).fullmatch
_ORDERING_FUNCTION = re.compile(
    r"(?:arg_?)?(?:min|max)(?:_by)?|greatest|least|median|quantile.*"
).fullmatch
_READ_ONLY = "Only one read-only SELECT is allowed, and your files are never changed."


@dataclass
class Statement:
    sql: str
    query: Node
    tables: set[str] = field(default_factory=set)
    """In lower case, like the columns."""
    columns: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    """The names that it gives with AS."""
    ordered_columns: set[str] = field(default_factory=set)
    """Those sorted or compared by size, where text would silently give another answer."""
    has_star: bool = False


def parse(connection: Connection, sql: str) -> Statement:
    if len(sql) > LONGEST:
        raise SuiteError(f"The SQL is over {LONGEST:,} characters. Write a shorter query.")
    if (
        max(accumulate(1 if c in "([{" else -1 for c in re.findall(r"[][(){}]", sql)), default=0)
        > _DEEPEST
    ):
        raise SuiteError(_TOO_DEEP)  # DuckDB would take minutes to say so
    serialized = connection.execute(
        "SELECT json_serialize_sql(?, skip_empty := true, skip_null := true, skip_default := true)",
        [sql],
    ).fetchall()[0][0]
    try:
        tree = json.loads(serialized)
        if tree["error"] and tree["error_type"] == "parser":
            raise SuiteError(
                f"The SQL does not parse: {tree['error_message']}. Use DuckDB's dialect."
            )
        if len(tree.get("statements", ())) != 1:
            pivot = re.search(r"\bpivot\b", sql, re.IGNORECASE)
            raise SuiteError(
                _READ_ONLY + " PIVOT needs its values listed with IN (…)." * bool(pivot)
            )
        statement = Statement(sql, tree["statements"][0]["node"])
        _admit(statement.query, frozenset(), statement)
    except RecursionError:
        raise SuiteError(_TOO_DEEP) from None
    return statement


def refuse_doubts(statement: Statement, tables: Iterable[Table]) -> None:
    """A column that is still text must not silently give another answer than its values would."""
    for column in (column for table in tables for column in table.columns):
        risky = statement.columns if column.doubt == "ambiguous" else statement.ordered_columns
        if column.doubt and column.spellings & risky:
            raise SuiteError(f'"{column.name}" is {column.note}.')


def children(node: Node) -> Iterator[Node]:
    def within(value: object) -> Iterator[Node]:
        if isinstance(value, dict):
            yield value
        elif isinstance(value, list):
            for item in value:
                yield from within(item)

    return within(list(node.values()))


def operands(node: Node) -> Iterator[Node]:
    """The nearest expressions below a node."""
    for child in children(node):
        yield from [child] if "class" in child else operands(child)


def _admit(node: Node, ctes: frozenset[str], statement: Statement) -> None:
    """`ctes` are the names that WITH has defined at this point, which are not tables."""
    if "class" in node:
        _admit_expression(node, statement)
    elif isinstance(kind := node.get("type"), str):
        _admit_clause(node, kind, ctes, statement)
    for entry in node.get("cte_map", {}).get("map", ()):
        _admit(entry["value"], ctes, statement)
        ctes |= {entry["key"].lower()}
    for child in children(node):
        recurs = node.get("type") == "RECURSIVE_CTE_NODE" and child is node["right"]
        if child is not node.get("cte_map"):
            _admit(child, ctes | {node["cte_name"].lower()} if recurs else ctes, statement)


def _admit_clause(node: Node, kind: str, ctes: frozenset[str], statement: Statement) -> None:
    if kind not in _QUERIES | _SOURCES | _CLAUSES:
        raise SuiteError(_READ_ONLY)
    if kind == "BASE_TABLE":
        name = ".".join(node["qualified_name"]["path"]).lower()
        statement.tables |= {name} - ctes
    elif kind == "TABLE_FUNCTION" and node["function"].get("function_name") not in _TABLE_FUNCTIONS:
        raise SuiteError(
            f"{node['function'].get('function_name')}() is not available: a query reads only "
            "opened tables. Open the file first, then name its table."
        )
    elif kind == "SHOW_REF" and "query" not in node:
        raise SuiteError("SHOW is not available. Use DESCRIBE with a table's name.")
    elif "expression" in node:  # an item of ORDER BY
        statement.ordered_columns |= _named(node)
    elif kind == "SELECT_NODE":
        statement.ordered_columns |= _ordered_by_place(node)


def _ordered_by_place(node: Node) -> set[str]:
    """ORDER BY 2, ORDER BY ALL, or by a name given with AS."""
    keys = [o["expression"] for m in node.get("modifiers", ()) for o in m.get("orders", ())]
    names = {
        key.get("literal", {}).get("text") or key.get("column_names", ["*"])[-1]
        for key in keys
        if key["class"] in ("CONSTANT", "STAR", "COLUMN_REF")
    }
    return {
        item["column_names"][-1].lower()
        for place, item in enumerate(node["select_list"], 1)
        if item["class"] == "COLUMN_REF" and names & {"*", str(place), item.get("alias")}
    }


def _admit_expression(node: Node, statement: Statement) -> None:
    function = node.get("function_name", "").lower()
    if node["class"] not in _EXPRESSIONS or _ENGINE_FUNCTION(function):
        raise SuiteError(f"{function or node['class'].title()} is not available. {_READ_ONLY}")
    statement.has_star |= node["class"] == "STAR"
    statement.defined.add(node.get("alias", "").lower())
    if node["class"] == "COLUMN_REF":
        statement.columns.add(node["column_names"][-1].lower())
    if _ORDERING_FUNCTION(function) or re.search("THAN|BETWEEN", node["type"]):
        statement.ordered_columns |= _named(node)


def _named(node: Node) -> set[str]:
    return {n["column_names"][-1].lower() for n in operands(node) if n["class"] == "COLUMN_REF"}
