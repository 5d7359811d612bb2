"""The reviewer, the designer and the two programmers, and what each is allowed to see."""

import json
import math
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ....core.text import printable, truncate
from ..experiments.design import COMPARATORS, Criterion, Design
from ..experiments.scripts import Role
from ..sandbox.runner import libraries
from ..trail.replay import Claim, Round
from .asker import Asker
from .claims import pieces_of
from .replies import objects_in

_PIECE = 8000
_CONTEXT = 30_000
_SPELLINGS = {"≤": "<=", "≥": ">="}
_SCRIPT_TASKS = {
    ("generate", False): ("generate", ("setup", "positive", "negative")),
    ("measure", False): ("measure", ("measurement",)),
    ("generate", True): ("propose", ("whole", "premises", "setup")),
    ("measure", True): ("measure_case", ("whole", "premises", "measurement")),
}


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
    return truncate(printable(asker.text("review", material)), 3000)


def design(asker: Asker, claim: Claim, pages: Sequence[str]) -> Design | str:
    """Or the reason why there can be none. Only the owner's own notes can move a criterion."""
    current = claim.rounds[-1]
    previous = next((each.design for each in reversed(claim.rounds) if each.design), None)
    material: dict[str, Any] = {"claim": _stated(claim), "pages": _relevant(claim, pages)}
    material |= {"previous": previous.as_json()} if previous else {}
    material |= {key: text for key in ("notes", "reference") if (text := getattr(current, key))}
    kept = previous.criterion if previous and current.by != "owner" else None
    material |= {"keep_criterion": True} if kept else {}
    return asker.parsed(
        "design", material, partial(_design, kept=kept, every_case=claim.is_about_every_case)
    )


def script(asker: Asker, role: Role, fixed: Design, seconds: int, failed: Any = None) -> str:
    """Neither sees the paper, the criterion or the other's code."""
    task, own = _SCRIPT_TASKS[role, fixed.is_search]
    material = {name: getattr(fixed, name) for name in ("arrays", *own)}
    material |= {"libraries": libraries(), "seconds": seconds}
    material |= {"failed": failed} if failed else {}
    return printable(asker.script(task, material, role))


def _stated(claim: Claim) -> dict[str, Any]:
    stated = {"quote": claim.quote, "page": claim.page, "statement": claim.statement}
    return stated | {"every_case": claim.is_about_every_case}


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


def _design(answer: str, kept: Criterion | None, every_case: bool = False) -> Design | str:
    found = [each for each in objects_in(answer) if each.keys() & {"setup", "untestable"}]
    if not found:
        raise ValueError("it holds no whole JSON object with a `setup`")
    given = found[-1]
    if not given.get("setup") and (reason := given.get("untestable")):
        return truncate(_text(given.get("reason", reason) if reason is True else reason), 400)
    own = ("premises", "example") if "premises" in given else ("positive", "negative")
    needed = ("setup", "arrays", "measurement", "criterion", *own)
    if missing := [name for name in needed if not given.get(name)]:
        raise ValueError(f"it lacks {' and '.join(missing)}")
    if not isinstance(given["arrays"], dict):
        raise ValueError("`arrays` must map each name to its description")
    criterion = _criterion(given["criterion"])
    # The controls and the measurement are made for their criterion, so it cannot be swapped back.
    if kept and criterion != kept:
        raise ValueError(f"the criterion must stay {kept}")
    texts = ("setup", "measurement", "positive", "negative", "assertion", "premises")
    made = Design(
        arrays={printable(name): _text(holds) for name, holds in given["arrays"].items()},
        criterion=criterion,
        quantity=truncate(_text(given.get("quantity") or ""), 60),
        every_case=every_case or "premises" in given,
        control_margin=True,
        **{name: _text(given.get(name) or "") for name in texts},  # type: ignore[arg-type]
    )
    if not made.is_search:
        return made
    listed = given.get("whole")
    whole = [name for name in made.arrays if isinstance(listed, list) and name in listed]
    return made._replace(example=_example(given["example"], made), whole=whole)


def _example(given: Any, design: Design) -> dict[str, Any]:
    try:
        case = {name: np.array(given["case"][name], float).tolist() for name in design.arrays}
        example = {"case": case, "value": float(given["value"])}
        json.dumps(example, allow_nan=False)
    except (LookupError, TypeError, ValueError, OverflowError):
        raise ValueError("`example` needs a `case` with every array, and a plain `value`") from None
    return example


def _criterion(given: Any) -> Criterion:
    try:
        comparator = given["comparator"].strip().lower()
        number, tolerance = float(given["number"]), float(given.get("tolerance") or 0)
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        raise ValueError("the criterion needs a `comparator` and a plain `number`") from None
    criterion = Criterion(_SPELLINGS.get(comparator, comparator), number, tolerance or None)
    if criterion.comparator not in COMPARATORS or not all(map(math.isfinite, criterion.edges)):
        raise ValueError(f"the criterion needs one of {', '.join(COMPARATORS)} and a finite number")
    if (comparator == "within") != bool(tolerance) or tolerance < 0:
        raise ValueError("`within` needs a tolerance above 0, and no other comparator takes one")
    return criterion


def _text(value: Any) -> str:
    """Models often give a description as an object with parts."""
    return printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
