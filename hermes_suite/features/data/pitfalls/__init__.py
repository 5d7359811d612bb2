"""What makes a query's right number mislead. Each is measured on the data, with a probe."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import duckdb

from ..engine.statement import Node
from ..reading.report import Table
from ..reading.sql import Connection
from ..wording import Remark
from . import averages, joins, scope, time, values
from .probe import Answers, Probe

__all__ = ["Answers", "find"]

_CHECKS = (
    joins.repeated_rows,
    averages.empties_left_out,
    averages.of_ratios,
    time.unfinished_period,
    time.uneven_periods,
    time.clock,
    values.unmerged_spellings,
    scope.dropped_rows,
    scope.limited_rows,
)
_SECONDS = 10


def find(
    connection: Connection,
    query: Node,
    tables: Mapping[str, Table],
    result: Mapping[str, Any],
    answers: Answers,
) -> list[Remark]:
    """`answers` keeps what was probed, for as long as the tables stay the same."""
    probe = Probe(connection, query, tables, result, answers)
    found = [Remark("cut", result["cut"], (len(result["rows"]),))] * bool(result["cut"])
    timer = threading.Timer(_SECONDS, connection.interrupt)
    timer.start()
    try:
        for check, select in ((c, s) for c in _CHECKS for s in probe.selects if tables):
            with suppress(duckdb.Error):  # such as a subquery that cannot run by itself
                found += check(probe, select)
            if timer.finished.is_set():
                raise TimeoutError
    except Exception as error:  # the result stands, and its reader is told what is not known
        cause = type(error).__name__
        found.append(Remark("unchecked", f"The search for pitfalls did not finish ({cause})."))
    finally:
        timer.cancel()
        timer.join()
    return list(dict.fromkeys(found))
