"""Each kind of task goes from shadow to live: by its record, and then by the owner's approval."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ....core import inbox
from ....core.command import Call, Result
from ....core.errors import SuiteError
from ....core.inbox import Preview
from ....core.profile import Profile
from .. import store
from ..habit import fingerprint

_MASTERY, _Z, _MOST_LOGGED = 0.9, 1.96, 1000
_ONE = "WHERE version = ? AND kind = ?"


def is_mastered(agreed: int, tried: int) -> bool:
    """The lower end of the 95% Wilson interval. It takes 35 of 35, or 52 of 53."""
    spread = _Z * math.sqrt(agreed * (tried - agreed) / max(tried, 1) + _Z**2 / 4)
    return (agreed + _Z**2 / 2 - spread) / (tried + _Z**2) >= _MASTERY


def of(profile: Profile, version: int) -> list[dict[str, Any]]:
    rows = store.DATABASE.select(
        profile, "SELECT * FROM routes WHERE version = ? ORDER BY kind", version
    )
    return [{**row, "mastered": is_mastered(row["agreed"], row["tried"])} for row in rows]


def log(profile: Profile, version: int, kind: str, outcome: str) -> None:
    """`agreed` or `disagreed` in shadow; `live`; or why a request went to the main model."""
    tried, agreed = outcome in ("agreed", "disagreed"), outcome == "agreed"
    with store.DATABASE.transaction(profile, writing=True) as db:
        if not db.execute("SELECT 1 FROM versions WHERE number = ?", (version,)).fetchone():
            return  # forgotten meanwhile
        row = version, kind, outcome, time.time()
        db.execute("INSERT INTO routed (version, kind, outcome, at) VALUES (?, ?, ?, ?)", row)
        db.execute(
            "UPDATE routes SET tried = tried + ?, agreed = agreed + ?, answered = answered + ? "
            + _ONE,
            (tried, agreed, outcome == "live", version, kind),
        )
        store.keep_newest(db, "routed", _MOST_LOGGED)
    request = {"version": version, "kind": kind}
    if agreed and _may_go_live(profile, request):
        summary = f"Let the local model v{version} run: {kind}"
        with suppress(SuiteError):  # a full inbox is tried again with the next agreement
            inbox.add(profile, "habits", summary, request, fingerprint(version, kind))


def log_failure(profile: Profile, version: int, error: BaseException) -> None:
    """The cause is kept for `status`, since the turn went on as if nothing had happened."""
    if isinstance(error, TimeoutError):
        log(profile, version, "", "timeout")
        return
    log(profile, version, "", "error")
    store.put_note(profile, "failure", str(error))


def demote(profile: Profile, version: int, kind: str) -> None:
    """Back to shadow, where it starts from nothing."""
    store.change(
        profile, f"UPDATE routes SET live = 0, tried = 0, agreed = 0 {_ONE}", version, kind
    )


def mark(profile: Profile, good: bool) -> Result:
    last = store.DATABASE.select(
        profile, "SELECT * FROM routed WHERE outcome = 'live' ORDER BY id DESC"
    )
    if not last:
        raise SuiteError("The local model has not answered yet, so there is nothing to mark.")
    version, kind = last[0]["version"], last[0]["kind"]
    if not good:
        demote(profile, version, kind)
    log(profile, version, kind, "marked good" if good else "marked bad")
    return {
        "kind": kind,
        "summary": f"{kind} " + ("is noted as good." if good else "is back in shadow."),
    }


def preview(call: Call, request: Mapping[str, Any]) -> Preview:
    route = _route(call.profile, request)
    text = (
        f"In shadow it gave the main model's command in {route.get('agreed', 0)} of "
        f"{route.get('tried', 0)} turns. Live, it proposes that command in the main model's place. "
        "Hermes's approvals still apply, and a correction puts it back in shadow."
    )
    return Preview(text, fingerprint(request["version"], request["kind"]))


def approve(call: Call, request: Mapping[str, Any], digest: str) -> Result:
    if not _may_go_live(call.profile, request):
        raise SuiteError("Its record in shadow is no longer good enough. Reject this item.")
    store.change(
        call.profile, f"UPDATE routes SET live = 1 {_ONE}", request["version"], request["kind"]
    )
    return {"summary": f"The local model now takes: {request['kind']}"}


def reject(call: Call, request: Mapping[str, Any]) -> None:
    demote(call.profile, request["version"], request["kind"])


def _route(profile: Profile, request: Mapping[str, Any]) -> dict[str, Any]:
    return next((r for r in of(profile, request["version"]) if r["kind"] == request["kind"]), {})


def _may_go_live(profile: Profile, request: Mapping[str, Any]) -> bool:
    route = _route(profile, request)
    in_use = store.note(profile, "current") == request["version"]
    return bool(in_use and route.get("mastered") and not route["live"])
