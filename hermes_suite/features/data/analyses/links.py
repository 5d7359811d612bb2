"""The columns by which `t` can be joined to other tables."""

from collections.abc import Iterator, Mapping

from ....core.sql import identifier
from ..datasets import signature
from ..reading.report import Column
from ..wording import percent
from .findings import Finding, Headings, Outcome, counts, percentage
from .workbench import Workbench

_MOST_TRIED = 12


def links(bench: Workbench, names: Mapping[str, str]) -> Outcome:
    """`names` are what the user calls each table."""
    rows = []
    for other, ours, theirs in list(_candidates(bench, names))[:_MOST_TRIED]:
        a, b = (
            f"(SELECT v::VARCHAR AS v, n FROM (SELECT {identifier(c.name)} AS v, count(*) AS n "
            f"FROM {table} GROUP BY 1) WHERE v IS NOT NULL)"
            for c, table in ((ours, "t"), (theirs, other))
        )
        filled, matched, here, there = bench.one(
            f"SELECT sum(a.n), sum(a.n) FILTER (b.n > 0), max(a.n), max(b.n) "
            f"FROM {a} a LEFT JOIN {b} b USING (v)"
        )
        if matched and 2 * matched >= filled and 1 in (here, there):
            shape = " to ".join("one" if most == 1 else "many" for most in (here, there))
            rows.append(
                [
                    ours.name,
                    f"{names[other]}.{theirs.name}",
                    shape,
                    percent(matched, filled),
                    filled - matched,
                ]
            )
    columns: Headings = [
        "column",
        "joins",
        "as",
        percentage("matched %"),
        *counts("unmatched rows"),
    ]
    return Outcome("", [Finding("Joins to other tables", columns, rows)] if rows else [])


def _candidates(bench: Workbench, names: Mapping[str, str]) -> Iterator[tuple[str, Column, Column]]:
    """Those of one name, or such as customer_id and the id of customers."""

    def called(table: str, column: Column) -> str:
        (name,) = signature([column.name])
        return f"{names[table].removesuffix('s')}_id" if name == "id" else name

    labels = {
        table: [c for c in bench.tables[table].columns if not c.is_number or c.is_id]
        for table in names
    }
    for other in (table for table in names if table != "t"):
        yield from (
            (other, a, b)
            for a in labels["t"]
            for b in labels[other]
            if called("t", a) == called(other, b)
        )
