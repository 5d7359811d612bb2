"""How far an audit's evidence can be trusted. It is computed: no model gives an opinion."""

from collections.abc import Iterator

from ....core.command import Result
from ....core.text import join_items, pluralize
from .chain import Broken
from .describing import CAVEAT
from .doubts import doubts, trust
from .folder import Trail
from .replay import Audit
from .verifying import intact

_LEVELS = ("low", "medium", "high")
_TRAIL = "trail intact"


def judge(trail: Trail) -> Result:
    try:
        audit = intact(trail)
    except Broken as error:
        point = {"name": _TRAIL, "ok": False, "detail": str(error)}
        return {"id": trail.id, "trust": "none", "points": [point], "claims": [], "caveat": CAVEAT}
    points = [{"name": name, "ok": ok, "detail": detail} for name, ok, detail in _points(audit)]
    levels = {claim.id: level for claim in audit.claims.values() if (level := trust(claim))}
    at_best = "high" if all(point["ok"] for point in points) else "medium"
    claims = [
        {"id": name, "trust": level, "flags": [d._asdict() for d in doubts(audit.claims[name])]}
        for name, level in levels.items()
    ]
    overall = min(at_best, *levels.values(), key=_LEVELS.index) if levels else "none"
    return {"id": trail.id, "trust": overall, "points": points, "claims": claims, "caveat": CAVEAT}


def _points(audit: Audit) -> Iterator[tuple[str, bool, str]]:
    entries = len(audit.entries)
    yield _TRAIL, True, f"{entries:,} entries, every attempt among them, and the sealed paper."

    paper = audit.opened["paper"]
    if not audit.is_read:
        yield "whole paper read", False, "The search for claims did not finish."
    elif blank := paper["pages_without_text"]:
        yield "whole paper read", False, f"No text on page {join_items(map(str, blank))}."
    else:
        yield "whole paper read", True, f"{pluralize(paper['pages'], 'page')}."

    kept, dropped = len(audit.claims), sum(len(part["dropped"]) for part in audit.all("read"))
    yield "claims quoted", dropped <= kept / 4, f"{kept} found in the paper, {dropped} dropped."

    tested = [claim for claim in audit.claims.values() if claim.rounds]
    settled = [claim for claim in tested if trust(claim)]
    detail = f"{len(settled)} of {len(tested)} passed both controls and agreed on every seed."
    yield "claims settled", bool(settled) and len(settled) >= len(tested) / 2, detail

    earlier = audit.opened["earlier"]
    detail = (
        f"Also audited as {join_items(earlier)}: compare them." if earlier else "No earlier one."
    )
    yield "first audit of this paper", not earlier, detail
