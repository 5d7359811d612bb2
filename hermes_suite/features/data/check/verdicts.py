"""Decides, for each number in a text, which receipt it traces to or why it does not."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import log
from typing import Any

from ..store import Receipt
from .claims import Claim, claims_in
from .context import Context, contexts
from .derived import Candidate, Deriver, agrees, as_stated
from .exemptions import Exemptions
from .facts import Evidence, Fact, Series
from .labels import TIME, Label, when
from .language import GAP, LESS, NEGATIVE, REST, WHOLE, says, stem

_LONGEST_QUESTION = 5000


@dataclass(frozen=True)
class Verdict:
    text: str
    start: int
    end: int
    receipt: str
    """Empty if the number does not trace."""
    reason: str
    about_a_group: bool

    def to_json(self) -> dict[str, Any]:
        place = {"text": self.text, "start": self.start, "end": self.end, "reason": self.reason}
        return place | ({"receipt": self.receipt} if self.receipt else {})


def check(text: str, receipts: Sequence[Receipt], questions: Sequence[str]) -> list[Verdict]:
    """One verdict for each number that the text asserts. `questions` end with the latest."""
    questions = [question[-_LONGEST_QUESTION:] for question in questions]
    users = [claim for question in questions for claim in claims_in(question)]
    evidence = Evidence(
        receipts, {r.value / by for c in users for r in c.readings for by in (1, 100)}
    )
    mentions = evidence.vocabulary.find(text)
    names = [
        (m.start, m.end)
        for m in mentions
        if m.label.dimension not in TIME and re.search(r"[^\W\d]", m.label.name)
    ]
    for name in evidence.column_names:  # such as "Berri 1"
        if re.search(r"[^\W\d] \d|\d [^\W\d]", name):
            names += [found.span() for found in re.finditer(re.escape(name), text)]
    found = contexts(text, claims_in(text, names), mentions)
    question = "".join(questions[-1:])
    topic = frozenset(mention.label for mention in evidence.vocabulary.find(question))
    if len(found) == 1 and not found[0].near:  # "It sold 250" answers "What did South sell?"
        found = [replace(found[0], subject=frozenset(x for x in topic if x.dimension not in TIME))]
    judge = _Judge(evidence, found, topic, users)
    exemptions = Exemptions(evidence, question, users)
    verdicts = []
    for context in found:
        if exemptions.never_a_claim(context):
            continue
        claim, (receipt, reason) = context.claim, judge.decide(context, exemptions.excuses(context))
        if receipt or reason:
            grouped = any(label.dimension not in TIME for label in context.subject)
            verdicts.append(
                Verdict(
                    text[claim.start : claim.end], claim.start, claim.end, receipt, reason, grouped
                )
            )
    return verdicts


class _Judge:
    def __init__(
        self,
        evidence: Evidence,
        found: Sequence[Context],
        topic: frozenset[Label],
        users: Sequence[Claim],
    ) -> None:
        self._evidence, self._topic = evidence, topic
        self._by_size = sorted(evidence.facts, key=lambda fact: abs(fact.value))
        self._sizes = [abs(fact.value) for fact in self._by_size]
        self._rank = {series: rank for rank, series in enumerate(evidence.series)}
        self._factors = {
            1.0,
            100.0,
            *(1 / s.factor for s in evidence.series if s.factor),
            *(s.scale for s in evidence.series),
        }
        self._stated = {context: self._cells_matching(context) for context in found}
        self._quoted = [
            (context.line, candidate.facts[0])
            for context, matches in self._stated.items()
            for candidate in [c for c in matches if not self._objection(c, context)][:2]
        ]
        given = [
            Fact(c.value, Series("", "", "percent" if c.unit == "percent" else ""))
            for c in users[-6:]
            if not (1900 < c.value < 2100 and c.end - c.start == 4)
        ]
        self._deriver = Deriver(evidence, self._quoted, topic, given)

    def decide(self, context: Context, excused: bool) -> tuple[str, str]:
        """The receipt and how the number follows from it, or no receipt and what is wrong."""
        objections, others = [], []
        for candidate in self._candidates(context, excused):
            if not context.claim.admits(candidate.value):
                others.append(candidate)
            elif objection := self._objection(candidate, context):
                objections.append(objection)
            else:
                receipt = next(f.series.receipt for f in candidate.facts if f.series.receipt)
                return receipt, candidate.how or "as in the result"
        if excused:
            return "", ""
        for fact in self._evidence.typed:
            if any(map(context.claim.admits, (fact.value, fact.value * 100))):
                return "", f"typed into the SQL of {fact.series.receipt}, not taken from the data"
        expected = self._expected(context, others)
        return "", "; ".join(filter(None, [*objections[:1], expected])) or "not in any result"

    def _cells_matching(self, context: Context) -> list[Candidate]:
        nearby = {
            fact
            for reading in context.claim.readings
            for factor in self._factors
            for fact in self._by_size[
                bisect_left(self._sizes, reading.low / factor * (1 - 1e-9)) : bisect_right(
                    self._sizes, reading.high / factor * (1 + 1e-9)
                )
            ]
        }
        return [
            Candidate(value, "", (fact,))
            for fact in sorted(nearby, key=lambda fact: (self._rank[fact.series], fact.row))
            for value in as_stated(fact, context)
            if context.claim.admits(value)
        ]

    def _candidates(self, context: Context, excused: bool) -> Iterator[Candidate]:
        yield from self._stated[context]
        if context.claim.unit == "plain" and not context.claim.money:
            yield from (
                Candidate(fact.value, "row count", (fact,)) for fact in self._evidence.sizes
            )
        if not excused:
            yield from self._deriver.candidates(context)

    def _objection(self, candidate: Candidate, context: Context) -> str:
        """Why a value of the right size is still not what the text says."""
        fact = candidate.facts[0]
        source = f"in {fact.series.receipt} that is"
        if not agrees(candidate.labels, context.subject) and not self._is_remainder(context):
            named = {label.dimension for label in context.subject - candidate.labels}
            return f"{source} {_names(x for x in candidate.labels if x.dimension in named)}"
        if (
            len(candidate.facts) == 1
            and candidate.how in ("", "sum")
            and self._is_everyones(fact, context)
        ):
            return f"{source} the figure for all groups"
        if not candidate.how and self._is_another_column(fact, context):
            return f"{source} {fact.series.name}"
        if (way := self._true_way(candidate, context)) and way != (context.way or 1):
            if not context.way:
                return f"{source} negative"
            return f"{fact.series.receipt} shows the opposite direction"
        return ""

    def _is_remainder(self, context: Context) -> bool:
        """In "the 78 outside North", North is what the number is not."""
        return not context.in_table and says(
            r"other than|outside|excluding|except|besides|apart from|non|not|after", context.clause
        )

    def _is_everyones(self, fact: Fact, context: Context) -> bool:
        """Whether a total is given to one group, which has a figure of its own."""
        open_dimensions = {
            label
            for label in context.subject
            if all(x.dimension != label.dimension for x in fact.labels)
        }
        if (
            len(open_dimensions) != 1
            or not context.alone
            or says(f"{WHOLE}|{REST}", context.sentence)
        ):
            return False
        return any(open_dimensions <= other.labels for other in fact.series.facts)

    def _is_another_column(self, fact: Fact, context: Context) -> bool:
        following = re.match(r"[*_]* ([^\W\d]+)", context.after)
        own = fact.series.words
        if not following or not own or "(" in fact.series.name:
            return False
        if own & {
            stem(word)
            for word in re.findall(r"\w+", context.after if context.in_table else context.clause)
        }:
            return False
        noun = {stem(following[1])}
        whole_heading = not context.in_table or len(context.after.split()) == 1
        return whole_heading and any(
            s.receipt == fact.series.receipt and s.words == noun for s in self._evidence.series
        )

    def _true_way(self, candidate: Candidate, context: Context) -> int:
        """The direction that the data gives the number, where the text takes a stand on it."""
        fact, sign = candidate.facts[0], (candidate.value > 0) - (candidate.value < 0)
        if context.claim.sign and not candidate.how == "ratio":
            return sign
        if candidate.signed:
            return sign if context.way else 0
        if candidate.how not in ("", "sum"):
            return 0
        if context.compares:
            is_change = fact.series.named("chang|growth|delta|yoy|increase")
            return sign if context.way and context.over_time and (sign < 0 or is_change) else 0
        if sign < 0:
            softened = says(
                f"{NEGATIVE}|{LESS}|{GAP}", context.sentence
            ) or context.before.endswith("(")
            return 0 if softened or context.way or fact.series.named(NEGATIVE) else -1
        return self._way_to_level(fact, context) if context.way and context.over_time else 0

    def _way_to_level(self, fact: Fact, context: Context) -> int:
        """For "rose to 250" and "down from 300": how the value compares with its neighbour in time."""
        origin = re.search(r"\b(from|to)[\s*]+(?:\w+ )?$", context.before)
        if not origin or not any(when(fact.labels)):
            return 0
        line = [
            other for series in self._evidence.series if series.receipt == fact.series.receipt
            for other in series.facts
            if (series is fact.series or (other.row == fact.row and series.words == fact.series.words))
            and other.labels != fact.labels
            and all(label.dimension in TIME for label in other.labels ^ fact.labels)
        ]  # fmt: skip
        quoted = [other for at, other in self._quoted if at == context.line and other in line]
        if len(others := quoted or line) != 1:
            return 0
        early, late = sorted((fact, others[0]), key=lambda one: when(one.labels))
        if (origin[1] == "from") != (early is fact):
            return -context.way
        return (late.value > early.value) - (late.value < early.value)

    def _expected(self, context: Context, others: Sequence[Candidate]) -> str:
        """The value that the text most likely should have had."""
        claim, subject = context.claim, context.subject
        cells = (
            Candidate(value, "", (fact,))
            for series in self._evidence.series
            if not series.receipt.startswith("p")
            for fact in series.facts
            if agrees(fact.labels, subject) and not any(fact is q for _, q in self._quoted)
            for value in as_stated(fact, context)
            if claim.unit == "plain" or series.kind == "quotient" or series.named("rate|pct|share")
        )
        derived = [
            c for c in others if c.how not in ("row count", "product") and agrees(c.labels, subject)
        ]
        if claim.unit == "plain" and not context.compares:
            cued = ("sum",) if says(WHOLE, context.sentence) else ()
            derived = [
                c for c in derived if c.how in cued + ("ratio",) * says("per", context.after[:30])
            ]
        options = [*derived, *(() if context.compares and derived else cells)]

        def distance(candidate: Candidate) -> tuple[int, float]:
            ratio = (abs(candidate.value) + 1e-9) / (claim.value + 1e-9)
            return -len(candidate.labels & subject), abs(log(ratio))

        options = [option for option in options if not claim.admits(option.value)]
        if not options:
            return ""
        best = min(options, key=distance)
        if len(options) > 1 and not best.labels & subject and distance(best)[1] > 0.7:
            return ""
        receipt = next(fact.series.receipt for fact in best.facts if fact.series.receipt)
        value = f"{best.value:,.{2 if abs(best.value) >= 1 else 4}f}".rstrip("0").rstrip(".")
        value = f"{best.value:,.2f}" if claim.money and best.value % 1 else value
        unit = {"percent": "%", "times": "x", "plain": ""}[claim.unit]
        groups = f" for {_names(best.labels)}" if best.labels else ""
        if best.how:
            return f"{receipt} gives {value}{unit} as the {best.how}{groups}"
        return f"{receipt} has {value}{unit}{groups}"


def _names(labels: Any) -> str:
    every = sorted(labels)
    months = any(label.dimension == "month" for label in every)
    names = [label.name[:40] for label in every if not (months and label.dimension == "quarter")]
    return ", ".join(names[:4]) + ", …" * (len(names) > 4)
