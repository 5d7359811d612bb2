"""Runs a query or an analysis through the worker, and stores its receipts."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ...core import failures
from ...core.command import Call, Caller, Result
from ...core.errors import SuiteError
from ...core.text import did_you_mean, join_items
from ...host.tools.workspace import ensure_readable
from . import definitions, sources
from .engine import client
from .engine.protocol import TableRef, WorkerCrashError
from .formats import LARGE, ReadOptions, Source
from .settings import limits
from .store import RECEIPT_ID, Binding, Receipt, Store
from .wording import ASSUMPTIONS, warnings


def read(call: Call, source: Source) -> tuple[list[dict[str, Any]], int]:
    """The report on each table in a source, and which of them is the main one."""
    merges = Store(call.profile).merges().get(source["path"], [])
    opened = ask(call, do="open", source=source, merges=merges)
    return opened["tables"], opened["main"]


def report(call: Call, table: Binding) -> dict[str, Any]:
    source = sources.locate(call, Path(table.path), table.options)
    reports, main = read(call, source)
    return next((found for found in reports if found["part"] == table.part), reports[main])


def run(
    call: Call, sql: str, tables: Mapping[str, Binding], limit: int, series: str = "q", **more: Any
) -> Result:
    """`more` is kept with the result."""
    started, store = time.perf_counter(), Store(call.profile)
    used = {name: binding(name, tables) for name in ask(call, do="tables_in", sql=sql)}
    metrics = definitions.metrics(call.profile)
    result = ask(call, do="query", sql=sql, tables=refs(call, used), limit=limit, saved=metrics)
    for remark in result["remarks"]:
        if remark["kind"] == "crash":
            failures.record(call.profile, "data's warnings", WorkerCrashError(remark["text"]))
    uncached, known = result.pop("uncached"), definitions.bearing_on(call, used, result)
    result |= {"limit": limit, "seconds": round(time.perf_counter() - started, 3), **more}
    (receipt,) = store.add(series, call.conversation, sql, used, [result])
    for source in uncached:
        client.start_detached({"do": "build", "source": source}, limits(call.profile))
    return {"receipt": receipt, **visible(result), **known}


def refs(call: Call, tables: Mapping[str, Binding]) -> dict[str, TableRef]:
    merges = Store(call.profile).merges()
    return {
        name: TableRef(
            source=sources.locate(call, Path(table.path), table.options),
            part=table.part,
            merges=merges.get(table.path, []),
        )
        for name, table in tables.items()
    }


def visible(result: Mapping[str, Any]) -> Result:
    """The part of a stored result that its reader needs."""
    remarks = result.get("remarks", ())
    said = {
        "warnings": warnings(result),
        "assumes": [remark["text"] for remark in remarks if remark["kind"] in ASSUMPTIONS],
    }
    return {
        "status": "partial" if result["cut"] or result["partial"] else "ok",
        **{key: result[key] for key in ("columns", "types", "rows")},
        **{key: result[key] for key in ("cut", "notes", "merges") if result.get(key)},
        **{key: value for key, value in said.items() if value},
    }


def table_named(call: Call, typed: str, options: ReadOptions | None = None) -> Binding:
    """An opened table, a file, an id that `tables` lists, or a receipt that rests on one table."""
    store, name, path = Store(call.profile), typed.lower(), sources.absolute(call, typed)
    tables, found = store.tables(call.conversation), None
    if re.fullmatch(r"@\d{1,15}", name):
        found = store.table_numbered(int(name[1:]))
    elif name not in tables and re.fullmatch(RECEIPT_ID, name):
        found = next(iter(store.receipt(name).tables.values()), None)
    if not found and (name in tables or (typed.isidentifier() and not path.exists())):
        found = binding(name, tables)
    found = found or Binding(str(path), {})
    return found._replace(options=found.options | (options or {}))


def receipt_named(call: Call, name: str) -> Receipt:
    """The agent gets only those whose files it may read."""
    receipt = Store(call.profile).receipt(name)
    for table in receipt.tables.values() if call.caller is Caller.AGENT else ():
        ensure_readable(call, Path(table.path))
    return receipt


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
        f"tables, which are: {join_items(tables, 30)}."
    )


def ask(call: Call, **request: Any) -> Any:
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


_PROFILES = ("profile", "column", "links")
_MOST_LINKED, _MOST_LISTED = 5, 50
_PROFILED = "(profiled)"
"""In place of a conversation, so that the catalog lists a file that was never opened."""


def analyze_without_receipt(
    call: Call, name: str, tables: Mapping[str, Binding], /, **arguments: Any
) -> Any:
    """With no receipt."""
    metrics = definitions.metrics(call.profile)
    return ask(
        call, do="analyze", name=name, arguments=arguments, tables=refs(call, tables), saved=metrics
    )


def analyze(call: Call, name: str, tables: Mapping[str, Binding], /, **arguments: Any) -> Result:
    """The first finding is laid out like a query's result, and the others are `findings`."""
    started = time.perf_counter()
    found = analyze_without_receipt(call, name, tables, **arguments)
    if not found["findings"]:
        return {}
    about, details = found["about"], dict(found["details"])
    del about["uncached"]
    known = definitions.bearing_on(call, tables, about)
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
    return head | visible(first) | {"findings": findings} | details | known


def reanalyze(call: Call, receipt: Receipt) -> Result:
    """The same finding, from the files as they are now."""
    analysis = receipt.result["analysis"]
    whole = analyze(call, analysis["name"], receipt.tables, **analysis["arguments"])
    if not whole:
        raise SuiteError(f"{receipt.id} no longer holds: the analysis now finds nothing.")
    same = (f for f in whole["findings"] if f["title"] == receipt.result["title"])
    now = Store(call.profile).receipt(next(same, whole)["receipt"])
    return {"receipt": now.id, **visible(now.result)}


def profile_table(call: Call, table: Binding) -> Result:
    result = analyze(call, "profile", {"t": table})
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
            if links := analyze(call, "links", tables, names=names):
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
