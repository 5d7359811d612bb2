"""What can be worked out from results: sums, shares, gaps, growth and ratios.

Among all such values, any number would match one by accident. So only those are offered that
the words around the number call for, between the groups that the text is speaking of.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Literal

from .candidates import Candidate, as_stated
from .context import Context
from .facts import Fact
from .labels import TIME, agrees, when
from .language import RANKS, REST, says, stem
from .operands import Operands, added

Relation = Literal["peers", "part", "whole", "row", "given"]
"""What one value is to another: the same measure for another group, a part of it, the whole that
holds it, another measure of the same group, or one of them is the user's number."""

_MOST_OPERANDS, _LIKELIEST_OPERANDS = 40, 8
_PER = (
    r"per|each|average\w*|avg|aov|mean|apiece|ratio|pro|par|je|(?:durch)?schnitt\w*|moyen\w*"
    "|promedio"
)
_RATES = r"points?|pp|pts|bps|rates?|margins?|shares?|\w*(?:punkt|quote)\w*|taux|tasa|puntos?"
_PERIODS = {"month": (12, 24), "quarter": (4, 8), "week": (52,), "day": (365, 366, 30, 31)}


class Derivation:
    """For one number in the text. `given` are the user's own numbers."""

    def __init__(self, context: Context, operands: Operands, given: Sequence[Fact]) -> None:
        self._context, self._claim = context, context.claim
        self._operands, self._given = operands, given
        self._series = operands.series_for(context)
        cells = list(dict.fromkeys(operands.cells(context, self._series)))
        self._sums = list(operands.sums(context, self._series, cells))
        nearest = cells[: _MOST_OPERANDS - min(len(self._sums), 15)]
        self._values = list(dict.fromkeys([*nearest, *self._sums]))[:_MOST_OPERANDS]
        self._spoken_of = context.near | operands.topic
        self._quoted = operands.quoted(context, *range(-2, 3))
        self._rest = says(REST, context.sentence)
        self._per = says(_PER, context.sentence) or says(_PER, operands.question)

    def matching(self) -> Iterator[Candidate]:
        """Every candidate that the number fits, among others."""
        yield from self._from_one_series()
        for a, b in self._fitting_pairs():
            yield from self._from_pair(a, b)
        of_rates = self._claim.precise or says(_RATES, self._context.sentence)
        if self._claim.unit == "percent" and self._context.compares and of_rates:
            yield from self._gaps_between_rates()

    def likeliest(self) -> Iterator[Candidate]:
        """What the words call for, whatever the number says."""
        yield from self._from_one_series()
        for a, b in permutations([*self._values[:_LIKELIEST_OPERANDS], *self._given], 2):
            if b.value:
                yield from self._from_pair(a, b)

    def _fitting_pairs(self) -> Iterator[tuple[Fact, Fact]]:
        """Arithmetic is cheap and reading is not, so most pairs are ruled out here."""
        (low, high), in_percent = self._claim.bounds, self._claim.unit == "percent"
        for first, second in permutations([*self._values, *self._given], 2):
            a, b = first.value, second.value
            if not b:
                continue
            if in_percent:
                values: tuple[float, ...] = (100 * a / b, 100 * a / b - 100, a - b, 100 * (a - b))
            elif second.series.kind == "percent":
                part = a * abs(b) / 100
                values = (a / b, a - b, a + b, part, a + part, a - part, a / (1 + abs(b) / 100))
            else:
                values = (a / b, a - b, a + b, a * b)
            for value in values:
                if low <= abs(value) <= high:
                    yield first, second
                    break

    def _from_one_series(self) -> Iterator[Candidate]:
        context, plain = self._context, self._claim.unit == "plain"
        of_a_gap = context.compares and says("gap|difference", context.sentence)
        for total in self._sums:
            adds_up = plain or (not context.compares and total.series.named("share|pct|percent"))
            if adds_up and (not of_a_gap or total.series.kind in ("difference", "change")):
                yield from (Candidate(v, "sum", (total,)) for v in as_stated(total, self._claim))
        if plain and says(_PER, context.sentence):
            yield from self._means()
        if plain:
            yield from self._per_period()
        if self._claim.unit == "percent" and not (context.compares and context.way):
            yield from self._shares()

    def _means(self) -> Iterator[Candidate]:
        for series in self._series:
            for labels in (self._context.subject, frozenset()):
                parts = [fact for fact in series.details if agrees(fact.labels, labels)]
                if series.whole and (total := added(series, parts)):
                    yield Candidate(total.value / len(parts), "average", (total,))

    def _per_period(self) -> Iterator[Candidate]:
        for period, counts in _PERIODS.items():
            if says(
                f"(?:per|a|each) {period}|{period.replace('y', 'i')}ly", self._context.sentence
            ):
                yield from self._means()
                totals = [series.facts[0] for series in self._series if len(series.facts) < 3]
                for total in (*totals, *self._operands.quoted(self._context, 0, -1)):
                    yield from (Candidate(total.value / n, "average", (total,)) for n in counts)

    def _shares(self) -> Iterator[Candidate]:
        for part in self._values:
            for whole in self._operands.wholes(part):
                yield from self._share(part, 100 * part.value / whole)
            if part.series.kind == "quotient" and (self._rest or part in self._quoted):
                rests = (100 - rate for rate in as_stated(part, self._claim) if 0 < rate < 100)
                yield from (
                    Candidate(rest, "remaining share", (part.unlabelled(),)) for rest in rests
                )

    def _share(self, part: Fact, percent: float) -> Iterator[Candidate]:
        """The share and, if the text speaks of the rest, the rest's."""
        unspoken = {x.dimension for x in part.labels - self._spoken_of} - {
            x.dimension for x in self._spoken_of
        }
        if len(unspoken) > 1 and len(part.series.facts) > 1 and part not in self._quoted:
            return  # one row among many, which nothing in the text points to
        yield Candidate(percent, "share", (part,))
        if self._rest and 0 < percent < 100:
            yield Candidate(100 - percent, "remaining share", (part.unlabelled(),))

    def _gaps_between_rates(self) -> Iterator[Candidate]:
        """In points, where each rate is one column over another."""
        rates = [
            Fact(100 * a.value / b.value, a.series, a.labels, a.row)
            for a, b in permutations(self._values, 2)
            if a.series.receipt == b.series.receipt and a.row == b.row and 0 <= a.value < b.value
        ]
        for a, b in permutations(rates[:_MOST_OPERANDS], 2):
            fits = a.series is b.series and self._claim.admits(a.value - b.value)
            if fits and self._relation(a, b) and self._oriented(a, b):
                yield Candidate(a.value - b.value, "difference", (a, b), signed=True)

    def _from_pair(self, a: Fact, b: Fact) -> Iterator[Candidate]:
        if not (relation := self._relation(a, b)):
            return
        # Nothing grows from, or is a multiple of, a sum that it is part of.
        nested = relation in ("part", "whole") and (a.row is None or b.row is None)
        oriented = not nested and self._oriented(a, b)
        if self._claim.unit == "percent":
            yield from self._percentages(a, b, relation, oriented)
        elif self._claim.unit == "plain":
            yield from self._amounts(a, b, relation, oriented)
        elif oriented or not (nested or self._context.over_time):
            words = set(map(stem, re.findall(r"\w+", self._context.sentence)))
            if relation != "row" or all(
                f.series.words & words or len(f.series.facts) == 1 for f in (a, b)
            ):
                yield Candidate(a.value / b.value, "ratio", (a, b))

    def _percentages(
        self, a: Fact, b: Fact, relation: Relation, oriented: bool
    ) -> Iterator[Candidate]:
        context = self._context
        later = relation == "peers" and when(a.labels) > when(b.labels)
        if oriented and (context.compares or self._claim.precise or later):
            yield Candidate(100 * (a.value - b.value) / abs(b.value), "change", (a, b), signed=True)
            rates = a.series.kind == "quotient" or a.series.named("rate|pct|percent|share|%")
            if rates or says("points?|pp|pts", context.sentence):
                pairs = zip(as_stated(a, self._claim), as_stated(b, self._claim), strict=False)
                yield from (Candidate(x - y, "difference", (a, b), signed=True) for x, y in pairs)
        both_named = a.labels ^ b.labels <= self._spoken_of
        # 27 returns are 9% of 300 orders, but a count is no share of an amount.
        alike = (
            relation == "given" or a.series.kind == b.series.kind or a.value % 1 == b.value % 1 == 0
        )
        if (
            alike
            and not context.compares
            and relation != "whole"
            and (both_named or b.labels <= a.labels)
        ):
            for share in self._share(a, 100 * a.value / b.value):
                yield share._replace(facts=(*share.facts, b.unlabelled()))

    def _amounts(self, a: Fact, b: Fact, relation: Relation, oriented: bool) -> Iterator[Candidate]:
        context, precise, gap = self._context, self._claim.precise, a.value - b.value
        # Without a word that calls for a gap, both sides must be named, or neither.
        named = [bool(fact.labels & (a.labels ^ b.labels) & context.subject) for fact in (a, b)]
        only_pair = relation == "peers" and len(a.series.facts) == 2
        if oriented and (context.compares or ((precise or only_pair) and named[0] == named[1])):
            yield Candidate(gap, "difference", (a, b), signed=context.compares)
        remains = self._rest or says(r"leav\w+|left|net|to go|need\w*", context.sentence)
        if remains and gap > 0 and not context.way:
            yield Candidate(gap, "difference", (a.unlabelled(), b.unlabelled()))
        of_one_group = relation in ("row", "given")
        per = self._per or precise or "/" in context.after[:3]
        if (of_one_group and per) or says("for (?:each|every)", context.after[:40]):
            yield Candidate(a.value / b.value, "ratio", (a, b))
        if of_one_group and precise and not context.compares:
            yield Candidate(a.value + b.value, "sum", (a, b))
        if of_one_group and (precise or (relation == "given" and self._claim.value > 100)):
            rate = abs(b.value) / 100
            of_a_rate = (rate, 1 + rate, 1 - rate, 1 / (1 + rate))
            factors = of_a_rate if b.series.kind == "percent" else (b.value,)
            yield from (
                Candidate(a.value * factor, "product", (a.unlabelled(), b)) for factor in factors
            )

    def _relation(self, a: Fact, b: Fact) -> Relation | None:
        if a in self._given or b in self._given:
            return None if a in self._given and b in self._given else "given"
        differing, same_series = a.labels ^ b.labels, a.series is b.series
        if b.labels < a.labels or (same_series and b.row is None and a.labels < b.labels):
            return "part"
        if not same_series and not differing:
            single = len(a.series.facts) == 1 or len(b.series.facts) == 1
            return "row" if a.row == b.row or single or a.labels else None
        if a.labels < b.labels:
            return "whole"
        diagonal = not same_series and a.series.receipt == b.series.receipt and a.row != b.row
        kinds = {"time" if label.dimension in TIME else label.dimension for label in differing}
        if diagonal or a.series.kind != b.series.kind or len(kinds) > 1:
            return None
        in_play = (
            kinds == {"time"}
            or differing <= self._spoken_of
            or all(f in self._quoted or f.labels & differing <= self._context.near for f in (a, b))
            or len(a.series.facts) <= 2
            or self._claim.precise
            or says(RANKS, self._context.sentence)
        )
        return "peers" if in_play else None

    def _oriented(self, a: Fact, b: Fact) -> bool:
        """Whether the text can mean `a` measured against `b`, and not the reverse."""
        context = self._context
        if a in self._given:
            return not context.way
        only_a, only_b = a.labels - b.labels, b.labels - a.labels
        time_a, time_b = when(a.labels), when(b.labels)
        in_time = time_a != time_b and any(time_a) and any(time_b)
        if in_time and (context.over_time or not context.way):
            return time_a > time_b
        if (only_a | only_b) & context.base:
            return bool(only_b & context.base)
        if (only_a | only_b) & context.leading:
            return bool(only_a & context.leading)
        return not in_time or self._claim.unit == "plain" or time_a > time_b
