"""The tables that an analysis works on. It keeps each statement, for the receipt."""

from collections.abc import Mapping
from typing import Any

from ....core.command import Progress
from ....core.errors import SuiteError
from ....core.sql import identifier
from ..engine import metrics, statement, tree
from ..engine.protocol import QUERYING
from ..engine.statement import Node
from ..reading.report import Column, Table
from ..reading.sql import Connection
from ..wording import no_column

LARGE = 1_000_000
"""Rows, from which a figure that needs sorting or pairing comes from a sample."""
_SAMPLED = 200_000
_CLAUSES = {"type", "cte_map", "select_list", "from_table", "aggregate_handling"}


class Workbench:
    def __init__(
        self,
        connection: Connection,
        tables: Mapping[str, Table],
        saved: Mapping[str, str],
        progress: Progress,
    ) -> None:
        self.connection, self.tables = connection, tables
        self.printer = tree.Printer(connection)
        self.statements: list[str] = []
        self.named: set[str] = set()
        """The columns that the outcome rests on, in lower case."""
        self.used: dict[str, str] = {}
        self.saved, self._progress = saved, progress

    @property
    def table(self) -> Table:
        return self.tables["t"]

    @property
    def size(self) -> int:
        return self.table.rows or 0

    @property
    def sample(self) -> str:
        """For FROM: the same rows each time."""
        share = 100 * _SAMPLED / max(self.size, 1)
        return f"t TABLESAMPLE {share:.6f}% (bernoulli, 7)" if self.size > LARGE else "t"

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        self._progress("Analysing", None)  # so that the time limit is for each statement
        self._progress(QUERYING, None)
        self.statements.append(sql)
        return self.connection.execute(sql).fetchall()

    def one(self, sql: str) -> tuple[Any, ...]:
        return self.rows(sql)[0]

    def find(self, name: str, table: str = "t") -> Column | None:
        columns, wanted = self.tables[table].columns, name.strip().strip('"').lower()
        own = (column for column in columns if column.name.lower() == wanted)
        return next(own, None) or next((c for c in columns if wanted in c.spellings), None)

    def column(self, name: str, table: str = "t") -> Column:
        if not (found := self.find(name, table)):
            raise SuiteError(no_column(name, [c.name for c in self.tables[table].columns]))
        self.named.add(found.name.lower())
        return found

    def statement(self, sql: str) -> statement.Statement:
        """Someone else's SQL, once the allow-list has admitted it."""
        parsed = statement.parse(self.connection, sql)
        parsed, used = metrics.expand(self.connection, parsed, self.saved)
        statement.refuse_doubts(parsed, self.tables.values())
        self.used |= used
        self.named |= parsed.columns
        return parsed

    def expression(self, text: str) -> Node:
        """A column's name, a saved metric's, or one SQL expression over the table."""
        if text.strip().lower() in self.saved:
            text = f"{text}()"
        elif column := self.find(text):
            text = identifier(column.name)
        query = self.statement(f"SELECT {text}").query
        nested = any(node.get("class") in ("SUBQUERY", "STAR") for node in tree.everything(query))
        alone = not set(query) - _CLAUSES and query["from_table"]["type"] == "EMPTY"
        if nested or not alone or len(query["select_list"]) != 1:
            raise SuiteError(f"{text} is not one expression. Write one such as sum(amount).")
        for node in filter(tree.column, tree.everything(query)):
            if column := self.find(tree.column(node)):
                node["column_names"] = [column.name]
                self.named.add(column.name.lower())
        return dict(query["select_list"][0])

    def sql(self, text: str) -> str:
        return self.printer.expression(self.expression(text))
