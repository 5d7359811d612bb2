"""Writes saved metrics out in a statement, so that the allow-list and the lineage see them."""

from collections.abc import Iterable, Mapping, Sequence

from ....core.errors import SuiteError
from ....core.sql import identifier
from ..datasets import likeness
from ..reading.sql import Connection
from . import statement, tree
from .protocol import Metric

_DEEPEST = 8


def for_tables(saved: Sequence[Metric], tables: Iterable[Sequence[str]]) -> dict[str, str]:
    """Of two with one name, that of the data set that is most alike."""
    ranked = ((likeness(m["columns"], columns), m) for columns in tables for m in saved)
    return {m["name"]: m["expression"] for like, m in sorted(ranked, key=lambda r: r[0]) if like}


def expand(
    connection: Connection, parsed: statement.Statement, metrics: Mapping[str, str]
) -> tuple[statement.Statement, dict[str, str]]:
    """Also gives the metrics that it used."""
    used: dict[str, str] = {}
    for _ in range(_DEEPEST):
        nodes = list(tree.everything(parsed.query)) if metrics else []
        calls = [n for n in nodes if tree.function(n) in metrics and not tree.arguments(n)]
        if not calls:
            return parsed, used
        items = {id(item) for node in nodes for item in node.get("select_list", ())}
        sql = parsed.sql.encode()  # the tree counts bytes
        for call in sorted(calls, key=lambda call: -call["query_location"]):
            name, start = tree.function(call), call["query_location"]
            if "filter" in call:
                raise SuiteError(f"{name}() takes no FILTER. Use WHERE or GROUP BY instead.")
            used[name] = metrics[name]
            unnamed = id(call) in items and not call.get("alias")
            text = f"({metrics[name]}\n){f' AS {identifier(name)}' * unnamed}"
            sql = sql[:start] + text.encode() + sql[start + call["query_location_length"] :]
        parsed = statement.parse(connection, sql.decode())
    raise SuiteError(f"The metrics {', '.join(used)} go round in a circle. Define one anew.")
