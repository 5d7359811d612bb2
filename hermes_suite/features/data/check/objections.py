"""Why a value of the right size can still be wrong: its group, its column or its direction."""

import re
from collections.abc import Sequence

from . import strangers
from .candidates import Candidate
from .context import Context
from .facts import Evidence, Fact
from .labels import TIME, Label, agrees, names, when
from .language import GAP, LESS, NEGATIVE, RANKS, REST, WHOLE, says, stem

_PLAIN_NOUN = r"^\w*(?:s|quantity|qty|revenue|amount)$"
_EXCLUDING = r"other than|outside|excluding|except|besides|apart from|non|not|after"


def objection(
    candidate: Candidate, context: Context, evidence: Evidence, quoted: Sequence[Fact] = ()
) -> str:
    """Empty if there is none. `quoted` are the cells that the same sentence cites."""
    fact = candidate.facts[0]
    source = f"in {candidate.receipt} that is"
    if not agrees(candidate.labels, context.subject) and not _excludes_its_subject(context):
        named = {label.dimension for label in context.subject - candidate.labels}
        return f"{source} {names(x for x in candidate.labels if x.dimension in named)}"
    if len(candidate.facts) == 1 and candidate.how in ("", "sum") and _is_everyones(fact, context):
        return f"{source} the figure for all groups"
    if not candidate.how and (part := _passes_for_the_total(fact, context)):
        return f"{source} {names(part)}"
    if context.stranger and strangers.is_wrong(
        context, own := strangers.owners(candidate, context)
    ):
        return f"{source} {names(own)}"
    if candidate.how in ("share", "change") and _is_too_broad(candidate, context, evidence):
        return f"{source} the {candidate.how} for {names(candidate.labels) or 'all groups'}"
    if candidate.how in ("share", "change") and _is_of_another_column(candidate, context, evidence):
        return f"{source} the {candidate.how} in {fact.series.name}"
    if not candidate.how and _is_another_column(fact, context, evidence):
        return f"{source} {fact.series.name}"
    way = _true_way(candidate, context, evidence, quoted)
    if way and way != (context.way or 1):
        opposite = f"{candidate.receipt} shows the opposite direction"
        return opposite if context.way else f"{source} negative"
    return ""


def _excludes_its_subject(context: Context) -> bool:
    """In "the 78 outside North", North is what the number is not."""
    return not context.in_table and says(_EXCLUDING, context.clause)


def _is_everyones(fact: Fact, context: Context) -> bool:
    """Whether a total is given to one group, which has a figure of its own."""
    covered = {label.dimension for label in fact.labels}
    narrower = {label for label in context.subject if label.dimension not in covered}
    if len(narrower) != 1 or not context.alone or says(f"{WHOLE}|{REST}", context.sentence):
        return False
    return any(narrower <= other.labels for other in fact.series.facts)


def _passes_for_the_total(fact: Fact, context: Context) -> set[Label]:
    """The groups whose figure this is, if the text names none of them and calls it the total."""
    says_total = says("totals?|overall|altogether|combined", context.clause)
    if not says_total or not context.alone or says(RANKS, context.sentence) or context.in_table:
        return set()
    varying = {
        label for label in fact.labels if not all(label in f.labels for f in fact.series.facts)
    }
    return set() if varying & context.spoken else varying


def _is_too_broad(candidate: Candidate, context: Context, evidence: Evidence) -> bool:
    """North's share, where the text speaks of laptops in the North and a result has that too."""
    groups = frozenset(label for label in context.subject if label.dimension not in TIME)
    covered = {label.dimension for label in candidate.labels}
    if all(label.dimension in covered for label in groups) or context.base or not context.alone:
        return False
    return any(
        groups <= other.labels for series in evidence.series for other in series.within(groups)[:1]
    )


def _is_another_column(fact: Fact, context: Context, evidence: Evidence) -> bool:
    """ "835 orders", where 835 is in `units` and the result also has `orders`."""
    noun, own = re.match(r"[*_]* ([^\W\d]+)", context.after), fact.series.words
    if not noun or not fact.series.named(_PLAIN_NOUN):
        return False
    words = re.findall(r"\w+", context.after if context.in_table else context.clause)
    if own & set(map(stem, words)) or (context.in_table and len(words) > 1):
        return False
    siblings = (series for series in evidence.series if series.receipt == fact.series.receipt)
    return any(series.words == {stem(noun[1])} for series in siblings)


def _is_of_another_column(candidate: Candidate, context: Context, evidence: Evidence) -> bool:
    """ "31% of revenue", where that is the share of `orders`."""
    own = candidate.facts[0].series
    words = set(map(stem, re.findall(r"\w+", context.clause)))
    if (
        context.in_table
        or not own.named(_PLAIN_NOUN)
        or own.words & words
        or any(fact.series is not own for fact in candidate.facts)
    ):
        return False
    siblings = (series for series in evidence.series if series.receipt == own.receipt)
    return any(
        series.named(_PLAIN_NOUN) and series.words and series.words <= words for series in siblings
    )


def _true_way(
    candidate: Candidate, context: Context, evidence: Evidence, quoted: Sequence[Fact]
) -> int:
    """The direction that the data gives the number, where the text takes a stand on it."""
    fact, sign = candidate.facts[0], (candidate.value > 0) - (candidate.value < 0)
    if context.claim.sign and candidate.how != "ratio":
        return sign
    if candidate.signed:
        return sign if context.way else 0
    if candidate.how not in ("", "sum"):
        return 0
    moves = context.way and context.over_time
    if context.compares:
        is_change = fact.series.kind == "change" or fact.series.named(
            "chang|growth|delta|yoy|increase"
        )
        return sign if moves and (sign < 0 or is_change) else 0
    if sign < 0:
        softened = says(f"{NEGATIVE}|{LESS}|{GAP}", context.sentence) or context.before.endswith(
            "("
        )
        return 0 if softened or context.way or fact.series.named(NEGATIVE) else -1
    return _way_to_level(fact, context, evidence, quoted) if moves else 0


def _way_to_level(fact: Fact, context: Context, evidence: Evidence, quoted: Sequence[Fact]) -> int:
    """For "rose to 250" and "down from 300": how the value compares with the other period's."""
    end = re.search(r"\b(from|to)[\s*]+(?:\w+ )?$", context.before)
    if not end or not any(when(fact.labels)):
        return 0
    periods = [
        other
        for series in evidence.series
        if series.receipt == fact.series.receipt and series.words == fact.series.words
        for other in series.facts
        if (series is fact.series or other.row == fact.row)
        and (differing := other.labels ^ fact.labels)
        and all(label.dimension in TIME for label in differing)
    ]
    others = [other for other in periods if other in quoted] or periods
    if len(others) != 1:
        return 0
    early, late = sorted((fact, others[0]), key=lambda one: when(one.labels))
    if (end[1] == "from") != (early is fact):
        return -context.way
    return (late.value > early.value) - (late.value < early.value)
