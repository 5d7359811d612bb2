"""Runs SQL over named tables through the worker, and leaves the receipt."""

import math
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...core.command import Call, Result
from ...core.errors import SuiteError
from ...core.words import did_you_mean, listed
from . import sources
from .engine import client
from .engine.protocol import TableRef
from .formats import Source
from .settings import limits
from .store import Binding, Store


def read(call: Call, source: Source, *, whole: bool) -> tuple[list[dict[str, Any]], int]:
    """The report on each table in a source, and which of them is the main one."""
    opened = _ask(call, do="open", source=source, whole=whole)
    return opened["tables"], opened["main"]


def run(
    call: Call, sql: str, tables: Mapping[str, Binding], limit: int, series: str = "q"
) -> Result:
    started = time.perf_counter()
    used = {name: binding(name, tables) for name in _ask(call, do="tables_in", sql=sql)}
    refs = {
        name: TableRef(
            source=sources.locate(call, Path(table.path), table.options), part=table.part
        )
        for name, table in used.items()
    }
    result = _ask(call, do="query", sql=sql, tables=refs, limit=limit)
    uncached = result.pop("uncached")
    result |= {"limit": limit, "seconds": round(time.perf_counter() - started, 3)}
    receipt = Store(call.profile).add(series, call.conversation, sql, used, result)
    for source in uncached:
        client.start_detached({"do": "build", "source": source}, limits(call.profile))
    return {"receipt": receipt, **visible(result)}


def visible(result: Mapping[str, Any]) -> Result:
    """The part of a stored result that its reader needs."""
    return {
        "status": "partial" if result["cut"] or result["partial"] else "ok",
        **{key: result[key] for key in ("columns", "types", "rows")},
        **{key: result[key] for key in ("cut", "notes") if result[key]},
    }


def binding(name: str, tables: Mapping[str, Binding]) -> Binding:
    if name in tables:
        return tables[name]
    if not tables:
        raise SuiteError(f'There is no table "{name}", and no file is open. Open one first.')
    only, *others = tables.values()
    if name == "t" and all(other == only for other in others):
        return only
    raise SuiteError(
        f'There is no table "{name}".{did_you_mean(name, tables)} A query reads only opened '
        f"tables, which are: {listed(tables, 30)}."
    )


def _ask(call: Call, **request: Any) -> Any:
    return client.ask(request, limits(call.profile), call.progress)


def same_rows(before: list[list[Any]], now: list[list[Any]]) -> bool:
    """In any order, since SQL promises none, and allowing for the order of float additions."""

    def key(row: list[Any]) -> str:
        return repr([f"{cell:.6g}" if isinstance(cell, int | float) else cell for cell in row])

    def same(a: object, b: object) -> bool:
        floats = isinstance(a, float) and isinstance(b, float)
        return a == b or (floats and math.isclose(a, b, rel_tol=1e-13))  # type: ignore[arg-type]

    pairs = zip(sorted(before, key=key), sorted(now, key=key), strict=False)
    return len(before) == len(now) and all(all(map(same, a, b)) for a, b in pairs)
