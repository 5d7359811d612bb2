"""The reviewer, the designer and the two programmers, and what each is allowed to see."""

import math
import re
from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter

from ....core.words import printable, shortened
from ..experiments.calling import Role
from ..experiments.design import Design
from ..sandbox.choosing import libraries
from ..trail.replay import Claim, Round
from .asker import Asker
from .claims import pieces_of

_PIECE = 8000
_CONTEXT = 30_000


def review(asker: Asker, claim: Claim, last: Round) -> str:
    """Sees neither the claim's values nor its verdict, so it cannot steer towards one."""
    verdict, measured = last.verdict, last.measured or {"runs": []}
    scripts = last.attempts[-1].scripts if last.attempts else {}
    failed = verdict.gate if verdict else ""
    material = {
        "claim": _stated(claim),
        "design": last.design.as_json() if last.design else None,
        "scripts": {role: scripts.get(role) for role in ("generate", "measure")},
        "failed_check": "The seeds were too noisy." if failed in ("seeds", "margin") else failed,
        "controls": [run for run in measured["runs"] if run["condition"] != "claim"],
    }
    if verdict and failed not in ("", "seeds", "margin"):
        material["failed_check"] = verdict.reason
    return shortened(printable(asker.text("review", material)), 3000)


def design(asker: Asker, claim: Claim, pages: Sequence[str]) -> Design | str:
    """Or the reason why there can be none. Only the owner's own notes can move a criterion."""
    current = claim.rounds[-1]
    previous = next((each.design for each in reversed(claim.rounds) if each.design), None)
    material = {"claim": _stated(claim), "pages": _relevant(claim, pages)}
    material |= {"previous": previous.as_json()} if previous else {}
    material |= {key: text for key in ("notes", "reference") if (text := getattr(current, key))}
    made = asker.parsed("design", material, _design)
    if previous and isinstance(made, Design) and current.by != "owner":
        return made._replace(criterion=previous.criterion)
    return made


def script(asker: Asker, role: Role, fixed: Design, seconds: int, failed: Any = None) -> str:
    """Neither sees the paper, the criterion or the other's code."""
    own = ("setup", "positive", "negative") if role == "generate" else ("measurement",)
    material = {name: getattr(fixed, name) for name in ("arrays", *own)}
    material |= {"libraries": libraries(), "seconds": seconds}
    return printable(asker.script(role, material | ({"failed": failed} if failed else {})))


def _stated(claim: Claim) -> dict[str, Any]:
    return {"quote": claim.quote, "page": claim.page, "statement": claim.statement}


def _relevant(claim: Claim, pages: Sequence[str]) -> list[dict[str, Any]]:
    """The claim's own page, then those that share the most words with it, in the paper's order."""
    words = set(re.findall(r"[\w.]{4,}", f"{claim.quote} {claim.statement}".lower()))
    pieces = list(pieces_of(pages, _PIECE))

    def rank(index: int) -> tuple[bool, float]:
        distance, text = abs(pieces[index]["page"] - claim.page), pieces[index]["text"].lower()
        return distance > 0, -sum(word in text for word in words) - 3 / (distance + 1)

    chosen, room = [], _CONTEXT
    for index in sorted(range(len(pieces)), key=rank):
        if (room := room - len(pieces[index]["text"])) >= 0:
            chosen.append(index)
    return [pieces[index] for index in sorted(chosen)]


def _design(answer: dict[str, Any]) -> Design | str:
    if isinstance(reason := answer.get("untestable"), str) and reason and "setup" not in answer:
        return shortened(printable(reason), 400)
    made = TypeAdapter(Design).validate_python({name: answer.get(name) for name in Design._fields})
    criterion = made.criterion
    if not (made.arrays and all(map(math.isfinite, criterion.edges))):
        raise ValueError("it needs arrays, and a finite number")
    if (criterion.comparator == "within") != bool(criterion.tolerance) or (
        (criterion.tolerance or 0) < 0
    ):
        raise ValueError("`within` needs a tolerance above 0, and no other comparator takes one")
    return made._replace(criterion=criterion._replace(tolerance=criterion.tolerance or None))
