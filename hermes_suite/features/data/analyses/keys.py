"""Whether columns tell a table's rows apart."""

from collections.abc import Sequence

from ....core.sql import identifier
from ..reading.report import Column
from .workbench import LARGE, Workbench

_WIDEST_BITMAP = 500_000_000


def repeats(bench: Workbench, columns: Sequence[Column], table: str = "t") -> int:
    """How many rows have the same values as an earlier one."""
    names, large = (
        ", ".join(identifier(c.name) for c in columns),
        (bench.tables[table].rows or 0) > LARGE,
    )
    # Among 100M rows, two 64-bit hashes are the same by chance once in 3,000 tables.
    distinct = f"count(DISTINCT {'hash' if large else 'row'}({names}))"
    if large and len(columns) == 1 and columns[0].type in ("BIGINT", "INTEGER"):
        low, high = bench.one(f"SELECT min({names}), max({names}) FROM {table}")
        if low is not None and high - low < _WIDEST_BITMAP:
            bitmap = f"bitstring_agg({names}, {low}, {high})"
            distinct = f"bit_count({bitmap}) + (count({names}) < count(*))::INTEGER"
    return int(bench.one(f"SELECT count(*) - ({distinct}) FROM {table}")[0])
