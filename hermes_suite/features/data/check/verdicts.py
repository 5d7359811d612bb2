"""Decides, for each number in a text, which receipt it traces to or why it does not."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from ..store import Receipt
from . import strangers
from .candidates import Candidate, as_stated_or_shown
from .claims import Claim, claims_in
from .context import Context, contexts
from .corrections import correction
from .derived import Derivation
from .exemptions import Exemptions
from .facts import Evidence, Fact, Series
from .labels import TIME, Mention, filled_in, names
from .language import REST, says, scale_of, stem
from .objections import objection
from .operands import Operands

_LONGEST_QUESTION = 5000


@dataclass(frozen=True)
class Verdict:
    text: str
    start: int
    end: int
    receipt: str
    """Empty if the number does not trace."""
    reason: str
    relevance: int
    """How surely it is about the data: 2 if its sentence names a group as the data spells it, 1
    if it traces or has any word of the results near it, else 0."""
    owner: str = ""
    """The group whose figure it is, if the text gives it to a name that no result has."""

    def to_json(self) -> dict[str, Any]:
        place = {"text": self.text, "start": self.start, "end": self.end, "reason": self.reason}
        return place | ({"receipt": self.receipt} if self.receipt else {})


def check(text: str, receipts: Sequence[Receipt], questions: Sequence[str]) -> list[Verdict]:
    """One verdict for each number that the text asserts. `questions` end with the latest."""
    questions = [question[-_LONGEST_QUESTION:] for question in questions]
    users = [
        claim for question in questions for claim in claims_in(question) if not claim.like_a_year
    ]
    evidence = Evidence(
        receipts, {r.value / by for c in users for r in c.readings for by in (1, 100)}
    )
    text = text.replace("\r\n", " \n")  # which keeps every offset
    mentions = evidence.vocabulary.find(text)
    question = "".join(questions[-1:])
    exemptions = Exemptions(evidence, question, users)
    claims = claims_in(text, _names(text, mentions, evidence))
    if unit := re.search(
        r"(?i)(?:\bin |\(\W{0,3}|\b(?:USD|EUR|GBP) )(thousands|millions|billions|k(?=\))|m(?=\)))",
        text,
    ):
        claims = [claim.or_in(scale_of(unit[1])) for claim in claims]
    found = contexts(text, claims, mentions)
    spoken = frozenset(m.label for m in (*mentions, *evidence.vocabulary.find(question)))
    found = [replace(c, spoken=spoken) for c in found if not exemptions.never_a_claim(c)]
    if found and not says(rf"{REST}|next|top|lead\w*|best", found[0].sentence):
        # "It sold 250" answers "What did South sell?"
        named = {mention.label.dimension for mention in mentions}.union(TIME)
        asked = frozenset(
            m.label for m in evidence.vocabulary.find(question) if m.label.dimension not in named
        )
        found[0] = replace(found[0], subject=filled_in(found[0].subject, asked))
    found = strangers.marked(found, text, evidence)
    tracer = _Tracer(evidence, found, question, users)
    verdicts = []
    for context in found:
        receipt, reason, owner = tracer.trace(context, exemptions.excuses(context, tracer.cited))
        if reason:
            start, end = context.claim.start, context.claim.end
            relevance = _relevance(context, evidence, bool(receipt))
            verdicts.append(Verdict(text[start:end], start, end, receipt, reason, relevance, owner))
    return verdicts


def _relevance(context: Context, evidence: Evidence, traced: bool) -> int:
    groups = [label.name for label in context.subject if label.dimension not in TIME]
    if any(traced or (name in context.sentence and not name.islower()) for name in groups):
        return 2
    words = set(map(stem, re.findall(r"\w+", context.sentence)))
    measures = {"total", "averag"}.union(*(series.words for series in evidence.series))
    return int(bool(groups or words & measures or (traced and context.claim.value > 10)))


def _names(text: str, mentions: Sequence[Mention], evidence: Evidence) -> list[tuple[int, int]]:
    """Where the text names a group or column, such as "Route 66", whose digits assert nothing."""
    spans = [
        (m.start, m.end) for m in mentions if m.label.dimension not in TIME and m.label.is_a_name
    ]
    for name in evidence.column_names:
        if re.search(r"[^\W\d] \d|\d [^\W\d]", name):
            spans += [found.span() for found in re.finditer(re.escape(name), text)]
    return spans


class _Tracer:
    def __init__(
        self,
        evidence: Evidence,
        found: Sequence[Context],
        question: str,
        users: Sequence[Claim],
    ) -> None:
        self._evidence = evidence
        self._by_size = sorted(evidence.facts, key=lambda fact: abs(fact.value))
        self._sizes = [abs(fact.value) for fact in self._by_size]
        self._rank = {series: rank for rank, series in enumerate(evidence.series)}
        self._factors = {1.0, 100.0, 0.1, 0.01, *(series.scale for series in evidence.series)}
        self._stated = {context: self._cells_matching(context) for context in found}
        self._quoted: dict[int, list[Fact]] = {}
        for context, matches in self._stated.items():
            sound = (c.facts[0] for c in matches[:50] if not objection(c, context, evidence))
            self._quoted.setdefault(context.line, []).extend(list(sound)[:2])
        self.cited = {fact for facts in self._quoted.values() for fact in facts}
        self._given = [Fact(claim.value, Series("", "", claim.unit)) for claim in users[-6:]]
        self._operands = Operands(evidence, self._quoted, question)

    def trace(self, context: Context, excused: bool) -> tuple[str, str, str]:
        """A verdict's receipt, reason and owner. An excused number has no reason."""
        claim, beside = context.claim, self._quoted[context.line]
        objections = []
        derivation = cache(partial(Derivation, operands=self._operands, given=self._given))
        for candidate in self._candidates(context, None if excused else derivation):
            if not claim.admits(candidate.value):
                continue
            if found := objection(candidate, context, self._evidence, beside):
                objections.append(found)
            else:
                if candidate.how and claim.unit == "plain":  # later numbers may build on it
                    series = Series(candidate.receipt, candidate.how)
                    series.facts.append(Fact(abs(candidate.value), series, candidate.labels))
                    beside += series.facts
                owner = names(strangers.owners(candidate, context)) if context.stranger else ""
                return candidate.receipt, candidate.how or "as in the result", owner
        if excused:
            return "", "", ""
        for fact in self._evidence.typed:
            if claim.admits(fact.value) or (
                claim.unit == "percent" and claim.admits(fact.value * 100)
            ):
                typed = f"typed into the SQL of {fact.series.receipt}, not taken from the data"
                return "", typed, ""
        likeliest = list(derivation(context).likeliest())
        better = correction(context, self._evidence, likeliest, self.cited)
        return "", "; ".join(filter(None, [*objections[:1], better])) or "not in any result", ""

    def _cells_matching(self, context: Context) -> list[Candidate]:
        nearby: set[Fact] = set()
        for reading in context.claim.readings:
            for factor in self._factors:
                first = bisect_left(self._sizes, reading.low / factor * 0.999)
                last = bisect_right(self._sizes, reading.high / factor * 1.001)
                nearby.update(self._by_size[first:last])

        def order(fact: Fact) -> tuple[bool, int, int | None]:
            unlike = context.claim.unit == "percent" and fact.series.factor != 100
            return unlike, self._rank[fact.series], fact.row

        return [
            Candidate(value, "", (fact,))
            for fact in sorted(nearby, key=order)
            for value in as_stated_or_shown(fact, context.claim)
            if context.claim.admits(value)
        ]

    def _candidates(
        self, context: Context, derivation: Callable[[Context], Derivation] | None
    ) -> Iterator[Candidate]:
        claim = context.claim
        yield from self._stated[context]
        if claim.unit == "plain" and not claim.money:
            yield from (
                Candidate(fact.value, "row count", (fact,)) for fact in self._evidence.sizes
            )
        if derivation:
            yield from derivation(context).matching()
            if re.match(r"[*_]*[ -]points?\b", context.after):  # of a score, or of a percentage
                in_points = replace(context, claim=replace(claim, unit="percent"))
                yield from derivation(in_points).matching()
