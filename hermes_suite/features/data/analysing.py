"""Runs an analysis through the worker, and leaves a receipt for each of its findings."""

import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ...core.command import Call, Result
from ...core.errors import SuiteError
from . import queries, saved, sources
from .formats import LARGE
from .store import Binding, Receipt, Store

_PROFILES = ("profile", "column", "links")
_MOST_LINKED, _MOST_LISTED = 5, 50
_PROFILED = "(profiled)"
"""In place of a conversation, so that the catalog lists a file that was never opened."""


def outcome(call: Call, name: str, tables: Mapping[str, Binding], /, **arguments: Any) -> Any:
    """With no receipt."""
    refs, metrics = queries.refs(call, tables), saved.metrics(call.profile)
    return queries.ask(
        call, do="analyze", name=name, arguments=arguments, tables=refs, saved=metrics
    )


def run(call: Call, name: str, tables: Mapping[str, Binding], /, **arguments: Any) -> Result:
    """The first finding is laid out like a query's result, and the others are `findings`."""
    started = time.perf_counter()
    found = outcome(call, name, tables, **arguments)
    if not found["findings"]:
        return {}
    about, details = found["about"], dict(found["details"])
    del about["uncached"]
    known = saved.bearing_on(call, tables, about)
    analysis = {"name": name, "arguments": arguments}
    about |= {"cut": "", "seconds": round(time.perf_counter() - started, 3), "analysis": analysis}
    first, *others = (about | finding for finding in found["findings"])
    first |= {"summary": found["summary"], "remarks": found["remarks"], "details": details}
    first["following"] = len(others)
    results = [first, *(other | {"remarks": found["remarks"]} for other in others)]
    series = "p" if name in _PROFILES else "a"
    ids = Store(call.profile).add(series, call.conversation, found["sql"], tables, results)
    findings = [
        {"receipt": receipt, **{key: other[key] for key in ("title", "columns", "types", "rows")}}
        for receipt, other in zip(ids[1:], others, strict=True)
    ]
    head = {"summary": found["summary"], "receipt": ids[0], "title": first["title"]}
    return head | queries.visible(first) | {"findings": findings} | details | known


def again(call: Call, receipt: Receipt) -> Result:
    """The same finding, from the files as they are now."""
    analysis = receipt.result["analysis"]
    whole = run(call, analysis["name"], receipt.tables, **analysis["arguments"])
    if not whole:
        raise SuiteError(f"{receipt.id} no longer holds: the analysis now finds nothing.")
    same = (f for f in whole["findings"] if f["title"] == receipt.result["title"])
    now = Store(call.profile).receipt(next(same, whole)["receipt"])
    return {"receipt": now.id, **queries.visible(now.result)}


def profile(call: Call, table: Binding) -> Result:
    result = run(call, "profile", {"t": table})
    score = {"health": result["health"], "rows": result["rows"][0][2], "receipt": result["receipt"]}
    store = Store(call.profile)
    store.keep_score(table, score)
    if table.path not in (listed["path"] for listed in store.recent_tables(_MOST_LISTED)):
        store.bind(_PROFILED, {sources.name_for(Path(table.path)): table})
    with suppress(SuiteError, OSError):  # another table's faults are not this one's
        if others := _neighbours(call, table):
            names = {"t": sources.name_for(Path(table.path))}
            names |= {f"other{n}": name for n, name in enumerate(others)}
            tables = dict(zip(names, (table, *others.values()), strict=True))
            if links := run(call, "links", tables, names=names):
                keys = ("receipt", "title", "columns", "types", "rows")
                result["findings"].append({key: links[key] for key in keys})
    return result


def _neighbours(call: Call, table: Binding) -> dict[str, Binding]:
    """The conversation's latest other tables, short of any that would be slow to read."""
    found: dict[tuple[str, str | None], tuple[str, Binding]] = {}
    for name, other in reversed(Store(call.profile).tables(call.conversation).items()):
        path = Path(other.path)
        is_same = other.path == table.path and (
            None in (other.part, table.part) or other.part == table.part
        )
        if not is_same and path.is_file() and path.stat().st_size < LARGE:
            found.setdefault((other.path, other.part), (name, other))
    return dict(islice(found.values(), _MOST_LINKED))
