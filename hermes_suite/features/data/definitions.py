"""Metrics and notes. They belong to a data set, not to a file, and travel as records."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.command import Call, Caller, Result
from ...core.errors import SuiteError, UsageError
from ...core.hashing import json_digest
from ...core.profile import Profile
from ...core.records import Records
from .engine.protocol import Metric, likeness, signature
from .store import Binding, Store

METRICS, NOTES = Records("data-metrics"), Records("data-notes")
_FIELDS = {METRICS: ("name", "expression", "file"), NOTES: ("column", "text", "by", "file")}
_LONGEST, _MOST = 1000, 500
_is_a_name = re.compile(r"(?!count_star$)[^\W\d]\w{0,59}").fullmatch  # count(*) parses as that


def every(profile: Profile, kind: Records) -> dict[str, dict[str, Any]]:
    """By id. A record can come from anywhere, so one of another shape is passed over."""

    def is_sound(record: Mapping[str, Any]) -> bool:
        columns, texts = record.get("columns"), [record.get(field) for field in _FIELDS[kind]]
        return (
            isinstance(columns, list)
            and all(isinstance(text, str) for text in (*columns, *texts))
            and all(len(str(text)) <= _LONGEST for text in texts)
            and (kind is NOTES or bool(_is_a_name(record["name"])))
        )

    return {name: record for name, record in kind.all(profile).items() if is_sound(record)}


def matching(profile: Profile, kind: Records, columns: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Those of the data set that is most alike come last."""
    ranked = (
        (likeness(r["columns"], columns), name, r) for name, r in every(profile, kind).items()
    )
    return {name: record for like, name, record in sorted(ranked) if like}


def metrics(profile: Profile) -> list[Metric]:
    return [
        Metric(name=record["name"], expression=record["expression"], columns=record["columns"])
        for record in every(profile, METRICS).values()
    ]


def metric_name(typed: str) -> str:
    name = typed.strip().lower().removesuffix("()")
    if not _is_a_name(name):
        raise UsageError(
            f"{typed!r} cannot name a metric. Use letters, digits and _, as in net_sales."
        )
    return name


def put(profile: Profile, kind: Records, key: str, columns: Sequence[str], **fields: str) -> str:
    """Replaces the data set's record that has the same `key`."""
    if any(len(text) > _LONGEST for text in fields.values()):
        raise SuiteError(f"That is over {_LONGEST:,} characters. Shorten it.")
    name = json_digest([key, signature(columns)])[:8]
    if len(kept := kind.all(profile)) >= _MOST and name not in kept:
        raise SuiteError(f"{_MOST} are saved already. Remove some: hermes suite data catalog")
    kind.put(profile, name, {**fields, "columns": list(columns)})
    return name


def about(profile: Profile, columns: Sequence[str], only: Sequence[str] | None = None) -> Result:
    """What is saved for a table: all of it, or the notes on `only` these columns."""
    notes = [
        ": ".join(filter(None, (note["column"], f"{note['text']} (by the {note['by']})")))
        for note in matching(profile, NOTES, columns).values()
        if only is None or signature([note["column"]])[0] in signature(only)
    ]
    known = matching(profile, METRICS, columns).values() if only is None else ()
    found = {"notes": notes, "metrics": {f"{m['name']}()": m["expression"] for m in known}}
    return {"saved": {k: v for k, v in found.items() if v}} if any(found.values()) else {}


def bearing_on(call: Call, tables: Mapping[str, Binding], result: Mapping[str, Any]) -> Result:
    """The agent hears everything at its first use of a file, since it may never call `open`."""
    found: dict[str, Any] = {}
    for name, table in tables.items():
        columns = result["read"][name]["columns"]
        if not (known := about(call.profile, columns)):
            continue
        if call.caller is not Caller.AGENT or Store(call.profile).has_used(
            call.conversation, table.path
        ):
            known = about(call.profile, columns, result["named"])
        for key, value in known.get("saved", {}).items():
            earlier = found.get(key, type(value)())
            found[key] = earlier | value if key == "metrics" else [*earlier, *value]
    return {"saved": found} if found else {}
