"""For a number that does not trace, the value that most likely belonged in its place."""

import re
from collections.abc import Iterator, Sequence, Set
from math import log

from .candidates import Candidate, as_stated
from .context import Context
from .facts import Evidence, Fact
from .labels import agrees, names
from .language import WHOLE, says, stem

_NEAR = log(2)
_MOST_ROWS = 50


def correction(
    context: Context, evidence: Evidence, derived: Sequence[Candidate], quoted: Set[Fact]
) -> str:
    """Empty where no value stands out. Cells that are `quoted` elsewhere are spoken for."""
    claim, subject = context.claim, context.subject
    fitting = [c for c in derived if c.how != "product" and agrees(c.labels, subject)]
    if claim.unit == "plain" and not context.compares:
        called_for = {
            "sum": says(WHOLE, context.sentence),
            "ratio": says("per", context.after[:30]),
        }
        fitting = [candidate for candidate in fitting if called_for.get(candidate.how)]
    if not (context.compares and fitting):
        fitting += _cells(context, evidence, quoted)
    options = [option for option in fitting if not claim.admits(option.value)]
    noun = set(map(stem, re.findall(r"\w+", context.after)[:1]))

    def cues(option: Candidate) -> int:
        return len(option.labels & subject) + (option.facts[0].series.words == noun)

    def distance(option: Candidate) -> float:
        return abs(log((abs(option.value) + 1e-9) / (claim.value + 1e-9)))

    best = min(options, key=lambda option: (-cues(option), distance(option)), default=None)
    if not best or (len(options) > 1 and not cues(best) and distance(best) > _NEAR):
        return ""
    value = f"{best.value:,.{2 if abs(best.value) >= 1 else 4}f}"
    value = value.removesuffix(".00") if claim.money else value.rstrip("0").rstrip(".")
    value += {"percent": "%", "times": "x", "plain": ""}[claim.unit]
    groups = f" for {names(best.labels)}" if best.labels else ""
    if best.how:
        return f"{best.receipt} gives {value} as the {best.how}{groups}"
    return f"{best.receipt} has {value}{groups}"


def _cells(context: Context, evidence: Evidence, quoted: Set[Fact]) -> Iterator[Candidate]:
    for series in evidence.series:
        is_rate = series.kind == "quotient" or series.named("rate|pct|percent|share")
        if (
            series.kind != "key"
            and not series.receipt.startswith("p")
            and (context.claim.unit == "plain" or is_rate)
        ):
            for fact in series.within(context.subject)[:_MOST_ROWS]:
                if fact not in quoted:
                    yield from (
                        Candidate(value, "", (fact,)) for value in as_stated(fact, context.claim)
                    )
