"""Reasons to trust a claim's verdict less, all read from its history."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ....core.text import pluralize
from .replay import Claim


class Doubt(NamedTuple):
    name: str
    text: str
    serious: bool = True


def doubts(claim: Claim) -> list[Doubt]:
    return [*_about_rounds(claim), *_about_the_experiment(claim)] if claim.rounds else []


def trust(claim: Claim) -> str | None:
    """None where there is no finding to trust."""
    verdict = claim.rounds[-1].verdict if claim.rounds else None
    if not verdict or verdict.verdict not in ("supported", "falsified"):
        return None
    found = doubts(claim)
    return "low" if any(doubt.serious for doubt in found) else "medium" if found else "high"


def _about_rounds(claim: Claim) -> Iterator[Doubt]:
    *earlier, now = (each.verdict.verdict if each.verdict else "" for each in claim.rounds)
    others = [verdict for verdict in earlier if verdict != now]
    if now == "supported" and others:
        was = "falsified" if "falsified" in others else others[-1]
        yield Doubt("flipped", f"Flipped to supported after feedback. It was {was} before.")
    elif now == "falsified" and "supported" in others:
        yield Doubt("reversed", "It was supported in an earlier round.")
    criteria = [each.design.criterion for each in claim.rounds if each.design]
    for old, new in pairwise(criteria):
        if old != new:
            yield Doubt("criterion_changed", f"The criterion was changed from {old} to {new}.")


def _about_the_experiment(claim: Claim) -> Iterator[Doubt]:
    current = claim.rounds[-1]
    if current.design and (assumed := current.design.criterion.assumptions(claim.quote)):
        yield Doubt("assumed", f"Assumed, as the quote lacks it: {' and '.join(assumed)}.", False)
    crashes = [a.measured for a in current.attempts[:-1] if a.measured]
    if any(crash["crash"]["on_claim"] for crash in crashes):
        yield Doubt(
            "crashed_on_claim", "A script was repaired after it failed on the claim's data."
        )
    elif crashes:
        yield Doubt("repaired", f"The scripts needed {pluralize(len(crashes), 'repair')}.", False)
    if current.attempts and len(current.attempts[-1].scripts["from_reference"]) == 2:
        yield Doubt("one_author", "Both scripts come from one reference file, so neither is blind.")
    if current.measured and current.measured["sandbox"] == "none":
        yield Doubt("no_sandbox", "The scripts ran with no sandbox, and could reach this trail.")
