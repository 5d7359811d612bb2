"""The short profile that opening gives. It is a query, so its figures have a receipt."""

from collections.abc import Mapping
from typing import Any

from ...core.command import Call, Result
from ...core.quoting import literals
from . import queries
from .store import Binding

_EXACT_CELLS = 3_000_000  # beyond this, distinct values are estimated


def profile(call: Call, name: str, table: Binding, report: Mapping[str, Any], most: int) -> Result:
    """One row for each of the first `most` columns."""
    columns = report["columns"][:most]
    exact = report["rows"] * len(columns) <= _EXACT_CELLS
    # By position: naming a column whose values are ambiguous is refused.
    places = [f"#{number}" for number in range(1, len(columns) + 1)]
    ordered = [not column["doubt"] for column in columns]

    def each(template: str, only_ordered: bool = False) -> str:
        values = (
            template.format(place) if wanted or not only_ordered else "NULL"
            for place, wanted in zip(places, ordered, strict=True)
        )
        return f"unnest([{', '.join(values)}])"

    def texts(key: str) -> str:
        return f"unnest({literals(column[key] for column in columns)})"

    distinct = "count(DISTINCT {0})" if exact else "least(approx_count_distinct({0}), count({0}))"
    sql = (
        f'SELECT {texts("name")} AS "column", {texts("type")} AS type, count(*) AS "rows", '
        f"{each('count(*) - count({})')} AS empty, "
        f'{each(distinct)} AS "{"distinct" if exact else "distinct (about)"}", '
        f"{each('(min({})::VARCHAR)[:40]', True)} AS min, "
        f"{each('(max({})::VARCHAR)[:40]', True)} AS max "
        f'FROM "{name}"'
    )
    return queries.run(call, sql, {name: table}, len(columns), series="p", title="Columns")
