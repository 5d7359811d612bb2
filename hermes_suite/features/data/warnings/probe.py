"""A query that has run, and the means to ask more about its rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile
from typing import Any

from ..engine import statement
from ..engine.statement import Node
from ..readers.connection import Connection
from ..readers.report import Column, TableReport

Answers = dict[str, list[tuple[Any, ...]]]
_ANSWERS_KEPT = 100
_SMALL = 1_000_000


@dataclass(frozen=True)
class Probe:
    connection: Connection
    query: Node
    tables: Mapping[str, TableReport]
    result: Mapping[str, Any]
    answers: Answers

    @cached_property
    def selects(self) -> list[statement.Select]:
        return list(statement.selects(self.query, statement.Printer(self.connection)))

    @cached_property
    def aggregates(self) -> list[Node]:
        return [node for select in self.selects for node in select.aggregates]

    def aggregates_over(self, select: statement.Select) -> list[Node]:
        """Its own or, with none, those of the SELECTs that may read from it."""
        later = dropwhile(lambda other: other is not select, self.selects)
        return select.aggregates or [node for other in later for node in other.aggregates]

    @property
    def is_cheap(self) -> bool:
        """Whether a probe that only informs costs no time that one would feel."""
        return all(t.rows is not None and t.rows <= _SMALL for t in self.tables.values())

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        if len(self.answers) > _ANSWERS_KEPT:
            self.answers.clear()
        if sql not in self.answers:
            self.answers[sql] = self.connection.execute(sql).fetchall()
        return self.answers[sql]

    def one(self, sql: str) -> tuple[Any, ...]:
        return self.rows(sql)[0]

    def columns(self, name: str) -> list[tuple[str, Column]]:
        """The tables that have a column of this name, each with that column."""
        return [(n, c) for n, t in self.tables.items() for c in t.columns if name in c.spellings]
