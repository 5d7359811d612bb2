"""Spelling merges: proposed by anyone, applied by the owner, as a layer over the file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...core import inbox
from ...core.command import Call, Result
from ...core.errors import SuiteError
from ...core.hashing import json_digest
from . import queries
from .store import Binding, Store


def propose(call: Call, table: Binding, column: str, spellings: Mapping[str, str]) -> Result:
    result = queries.analyze(call, "merge", {"t": table}, column=column, spellings=spellings)
    merge = {key: result.pop(key) for key in ("part", "column", "spellings")}
    if not merge["spellings"]:
        return result
    summary = f"{result['summary']} The file, {Path(table.path).name}, stays as it is."
    request = {"table": table._asdict(), "merge": merge}
    item = inbox.add(call.profile, "data", summary, request, _moves(result["rows"]).digest)
    waiting = f"Nothing is merged until the owner runs: /suite approve {item}"
    return result | {"status": "pending", "id": item, "summary": f"{result['summary']} {waiting}"}


def remove(call: Call, name: str) -> Result:
    store, name = Store(call.profile), name.strip().lower()
    if not any(merge["id"] == name for merges in store.merges().values() for merge in merges):
        raise SuiteError(f"There is no merge {name}. To list them: hermes suite data catalog")
    store.remove_merge(name)
    return {"summary": f"Merge {name} is undone. Queries see the file's own spellings again."}


def _moves(rows: list[list[Any]]) -> inbox.Preview:
    lines = (
        f'- "{odd}" ({moved:,}) becomes "{usual}", whose rows go from {before:,} to {after:,}'
        for odd, usual, moved, before, after in rows
    )
    return inbox.Preview("\n".join(lines), json_digest(rows))


def preview(call: Call, request: Mapping[str, Any]) -> inbox.Preview:
    table, merge = Binding(**request["table"]), request["merge"]
    asked = {key: merge[key] for key in ("column", "spellings")}
    return _moves(
        queries.analyze_without_receipt(call, "merge", {"t": table}, **asked)["findings"][0]["rows"]
    )


def apply(call: Call, request: Mapping[str, Any], digest: str) -> Result:
    if preview(call, request).digest != digest:
        raise SuiteError("The file changed meanwhile, so nothing was merged. Approve it again.")
    name = Store(call.profile).add_merge(request["table"]["path"], request["merge"])
    summary = (
        f"Merge {name} applies to queries from now on. To undo it: hermes suite data unmerge {name}"
    )
    return {"summary": summary, "merge": name}
