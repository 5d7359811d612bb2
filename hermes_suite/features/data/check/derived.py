"""What can be worked out from results: sums, shares, gaps, growth and ratios.

Among all such values, any number would match one by accident. So only those are offered that
the words around the number call for, between the groups that the text is speaking of.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

from .context import Context
from .facts import Evidence, Fact, Series
from .labels import TIME, Label, agrees, when
from .language import REST, says, stem

_MOST_OPERANDS = 40
_RANKS = r"next|second|runner|top|bottom|highest|lowest|best|worst|largest|smallest|biggest|range|spread|peak|first|last"
_PER = r"per|each|average\w*|mean|apiece|ratio|pro|par|je|schnitt|durchschnitt\w*|moyen\w*|promedio|aov|avg"


@dataclass(frozen=True)
class Candidate:
    value: float
    how: str
    """Empty for a value that stands in a result as it is."""
    facts: tuple[Fact, ...]
    signed: bool = False
    """Whether its sign is the direction of a change."""

    @property
    def labels(self) -> frozenset[Label]:
        return frozenset().union(*(fact.labels for fact in self.facts))

    @property
    def receipt(self) -> str:
        return next(fact.series.receipt for fact in self.facts if fact.series.receipt)


def as_stated(fact: Fact, context: Context) -> Iterator[float]:
    """The values that a cell can be written as, in the claim's unit."""
    series, claim, value = fact.series, context.claim, fact.value
    if claim.unit == "percent":
        in_percent = series.factor == 100
        fraction = series.named("frac|proportion") or (
            series.kind == "quotient" and abs(value) <= 1
        )
        counted = series.kind == "count" or (
            series.named(r"^(sum|count)|^n$|orders|units") and not in_percent
        )
        if series.factor == 1000:
            yield value / 10
        elif in_percent or not (fraction or counted):
            yield value
        if (
            not in_percent
            and not counted
            and (fraction or abs(value) <= 1 or series.kind == "quotient")
        ):
            yield value * 100
        return
    # "$616" is wrong for a column of thousands, and "616" may stand under a heading that says so.
    if not (series.scale != 1 and series.rescaled and claim.money and claim.scale == 1):
        yield value
    if series.scale != 1:
        yield value * series.scale


class Deriver:
    def __init__(
        self,
        evidence: Evidence,
        quoted: Mapping[int, Sequence[Fact]],
        topic: frozenset[Label],
        given: Sequence[Fact],
    ) -> None:
        """`quoted` are the cells that the text cites, by sentence; `given`, the user's numbers."""
        self._evidence, self._quoted, self._topic, self._given = evidence, quoted, topic, given
        self._totals: dict[tuple[Series, frozenset[Label]], Fact | None] = {}

    def candidates(self, context: Context) -> Iterator[Candidate]:
        claim = context.claim
        sums = list(self._sums(context))
        operands = list(dict.fromkeys([*self._cells(context), *sums]))[:_MOST_OPERANDS]
        if claim.unit == "plain" or not context.compares:
            for fact in sums:
                summable = claim.unit == "plain" or fact.series.named("share|pct|percent")
                if says("gap|difference", context.sentence) and context.compares:
                    summable = fact.series.kind == "difference"
                yield from (
                    Candidate(v, "sum", (fact,)) for v in as_stated(fact, context) if summable
                )
        if claim.unit == "plain" and says(_PER, context.sentence):
            yield from self._means(context)
        if claim.unit == "percent" and (not context.compares or context.way == 0):
            yield from self._shares(context, operands)
        for a, b in permutations([*operands, *self._given], 2):
            if b.value and (relation := self._relation(a, b, context)):
                yield from self._between(a, b, relation, context)
        if claim.unit == "percent" and context.compares:
            yield from self._points(context, operands)

    def _cells(self, context: Context) -> Iterator[Fact]:
        """Those quoted nearby, then those of the groups named, then the rest of small results."""
        yield from self._quoted_near(context, 0, -1, 1, -2, 2, *range(-3, -12, -1))[:10]
        for series in self._evidence.series:
            fitting = [fact for fact in series.facts if agrees(fact.labels, _groups(context.near))]
            if len(fitting) > 12:
                fitting = [
                    fact for fact in fitting if agrees(fact.labels, context.near | self._topic)
                ]
            ends = fitting if len(fitting) <= 12 else [*fitting[:2], *fitting[-2:]]
            yield from ends
        for series in self._evidence.series:
            if len(series.facts) <= 12:
                yield from series.facts

    def _quoted_near(self, context: Context, *offsets: int) -> list[Fact]:
        return [fact for offset in offsets for fact in self._quoted.get(context.line + offset, ())]

    def _total(self, series: Series, labels: frozenset[Label]) -> Fact | None:
        """The sum of the series over the given groups."""
        key = series, labels
        if key not in self._totals:
            parts = [f for f in _details(series) if agrees(f.labels, labels)]
            self._totals[key] = _sum(series, parts) if series.whole else None
        return self._totals[key]

    def _sums(self, context: Context) -> Iterator[Fact]:
        top = re.search(
            r"\b(top|first|largest|biggest|bottom|last|smallest) (\w+)|\b(\w+) (?:largest|biggest|smallest)",
            context.sentence.lower(),
        )
        for series in self._evidence.series:
            details = _details(series)
            if len(details) < 2:
                continue
            present = frozenset().union(*(fact.labels for fact in details))
            selections = [
                context.subject,
                context.near,
                self._topic,
                context.subject | self._topic,
                frozenset(),
            ]
            selections += [
                frozenset([label]) | _others(context.subject, label) for label in context.near
            ]
            selections += [
                frozenset([p]) | _groups(context.subject)
                for p in present
                if p.dimension in TIME[:2]
            ][:8]
            for labels in dict.fromkeys(selection & present for selection in selections):
                if total := self._total(series, labels):
                    yield total
            around = ((0,), (-1,), range(-8, 9))
            groups = [
                [f for f in self._quoted_near(context, *near) if f.series is series]
                for near in around
            ]
            if top or says("both|two|three|together|combined", context.sentence):
                by_size = sorted(details, key=lambda fact: fact.value, reverse=True)
                count = _small_number(top[2] or top[3]) if top else 2
                groups += [by_size[:count], by_size[-count:], details[:count], details[-count:]]
            if says(REST, context.sentence) and series.whole:
                named = [context.near, self._topic, *(frozenset([label]) for label in context.near)]
                groups += [[f for f in details if f not in group] for group in groups if group]
                rests = [
                    [f for f in details if not f.labels & labels]
                    for labels in named
                    if labels & present
                ]
                yield from (
                    Fact(s.value, series)
                    for rest in [*rests, details[1:]]
                    if (s := _sum(series, rest, 1))
                )
            yield from (
                total for group in groups if (total := _sum(series, list(dict.fromkeys(group))))
            )
        yield from self._sums_across_columns(context)

    def _sums_across_columns(self, context: Context) -> Iterator[Fact]:
        """2024 plus 2025 where each has a column, or two results of one number each."""
        alike: dict[object, list[Fact]] = {}
        for fact in dict.fromkeys(self._cells(context)):
            if fact.labels:
                single = len(fact.series.facts) == 1
                place = (
                    fact.series.kind
                    if single
                    else (fact.series.receipt, fact.row, fact.series.kind)
                )
                alike.setdefault((place, frozenset(x.dimension for x in fact.labels)), []).append(
                    fact
                )
        for facts in alike.values():
            if len({fact.labels for fact in facts}) == len(facts) and (
                total := _sum(facts[0].series, facts)
            ):
                yield total

    def _means(self, context: Context) -> Iterator[Candidate]:
        for series in self._evidence.series:
            for labels in (context.subject, frozenset()):
                parts = [fact for fact in _details(series) if agrees(fact.labels, labels)]
                if series.whole and (total := _sum(series, parts)):
                    yield Candidate(total.value / len(parts), "average", (total,))
        periods = {"month": (12, 24), "quarter": (4, 8), "week": (52,), "day": (365, 366, 30, 31)}
        for period, counts in periods.items():
            if says(f"(?:per|a|each) {period}|{period.replace('y', 'i')}ly", context.sentence):
                singles = [s.facts[0] for s in self._evidence.series if len(s.facts) <= 2]
                singles += self._quoted_near(context, 0, -1)
                yield from (
                    Candidate(f.value / n, "average", (f,)) for f in singles for n in counts
                )

    def _shares(self, context: Context, operands: Sequence[Fact]) -> Iterator[Candidate]:
        rest = says(REST, context.sentence)
        for part in operands:
            # Of the whole column, or of the rows that share all but one of the part's groups.
            scopes = [_others(part.labels, label) for label in part.labels]
            wholes = [self._total(part.series, scope) for scope in (frozenset(), *scopes)]
            for whole in dict.fromkeys(wholes):
                if whole and whole.value:
                    share = 100 * part.value / whole.value
                    yield Candidate(share, "share", (part,))
                    if rest:
                        yield Candidate(100 - share, "share", (Fact(part.value, part.series),))
            if rest and part.row is not None:
                remainders = (100 - value for value in as_stated(part, context) if 0 < value < 100)
                yield from (
                    Candidate(value, "share", (Fact(value, part.series),))
                    for value in remainders
                    if part.series.kind == "quotient"
                )

    def _points(self, context: Context, operands: Sequence[Fact]) -> Iterator[Candidate]:
        """The gap between two rates, each of which is one column over another."""
        rates = [
            Fact(100 * a.value / b.value, a.series, a.labels, a.row)
            for a, b in permutations(operands, 2)
            if a.series.receipt == b.series.receipt and a.row == b.row and 0 <= a.value < b.value
        ]
        for a, b in permutations(rates[:_MOST_OPERANDS], 2):
            if (
                a.series is b.series
                and self._relation(a, b, context)
                and self._oriented(a, b, context)
            ):
                yield Candidate(a.value - b.value, "difference", (a, b), signed=True)

    def _relation(self, a: Fact, b: Fact, context: Context) -> str:
        """How two values belong together: as `peers`, as `part` and whole, or in one `row`."""
        if a in self._given or b in self._given:
            return "" if a in self._given and b in self._given else "given"
        differing = a.labels ^ b.labels
        if b.labels < a.labels or (a.series is b.series and b.row is None and a.labels < b.labels):
            return "part"
        if a.series is not b.series and not differing:
            singles = len(a.series.facts) == 1 or len(b.series.facts) == 1
            return "row" if a.row == b.row or singles or a.labels else ""
        if a.labels < b.labels:
            return "whole"
        kinds = {"time" if label.dimension in TIME else label.dimension for label in differing}
        quoted = self._quoted_near(context, *range(-2, 3))
        in_play = (
            kinds == {"time"}
            or differing <= context.near | self._topic
            or all(fact in quoted or fact.labels & differing <= context.near for fact in (a, b))
            or len(a.series.facts) <= 2
            or says(_RANKS, context.sentence)
            or context.claim.precise
        )
        same_measure = a.series is b.series or a.series.kind == b.series.kind
        columns_differ = (
            a.series is not b.series and a.series.receipt == b.series.receipt and a.row != b.row
        )
        return (
            "peers" if len(kinds) <= 1 and in_play and same_measure and not columns_differ else ""
        )

    def _between(self, a: Fact, b: Fact, relation: str, context: Context) -> Iterator[Candidate]:
        claim, pair = context.claim, (a, b)
        # Nothing grows from, or is a multiple of, a sum that it is part of.
        nested = relation in ("part", "whole") and (a.row is None or b.row is None)
        oriented = not nested and self._oriented(a, b, context)
        if claim.unit == "times":
            words = set(map(stem, re.findall(r"\w+", context.sentence)))
            named = all(f.series.words & words or len(f.series.facts) == 1 for f in pair)
            if (oriented or not (nested or context.over_time)) and (relation != "row" or named):
                yield Candidate(a.value / b.value, "ratio", pair)
        elif claim.unit == "percent":
            if oriented and (
                context.compares
                or claim.precise
                or (relation == "peers" and when(a.labels) > when(b.labels))
            ):
                yield Candidate(
                    100 * (a.value - b.value) / abs(b.value), "change", pair, signed=True
                )
                for x, y in zip(as_stated(a, context), as_stated(b, context), strict=False):
                    if (
                        a.series.kind == "quotient"
                        or a.series.named("rate|pct|percent|share|%")
                        or says("points?|pp|pts", context.sentence)
                    ):
                        yield Candidate(x - y, "difference", pair, signed=True)
            both_named = relation != "peers" or a.labels ^ b.labels <= context.near | self._topic
            if not context.compares and both_named and relation != "whole":
                yield Candidate(100 * a.value / b.value, "share", (a,))
                if says(REST, context.sentence) and a.value < b.value:
                    yield Candidate(
                        100 - 100 * a.value / b.value, "share", (Fact(a.value, a.series),)
                    )
        else:
            remainder = says(REST + "|leav\\w+|left|net|to go|need\\w*", context.sentence)
            # Without a word that calls for a gap, both sides must be named, or neither.
            sides = [bool(f.labels & (a.labels ^ b.labels) & context.subject) for f in pair]
            unannounced = claim.precise and sides[0] == sides[1]
            if (remainder and a.value > b.value and not context.way) or (
                oriented and (context.compares or unannounced)
            ):
                facts = (
                    pair
                    if not remainder or context.compares
                    else (Fact(a.value, a.series), Fact(b.value, b.series))
                )
                yield Candidate(a.value - b.value, "difference", facts, signed=context.compares)
            per = says(_PER, context.sentence) or "/" in context.after[:3] or claim.precise
            if (relation in ("row", "given") and per) or says(
                "for (?:each|every)", context.after[:40]
            ):
                yield Candidate(a.value / b.value, "ratio", pair)
            if relation in ("row", "given") and claim.precise:
                yield Candidate(a.value + b.value, "sum", pair)
                rate = b.value / 100 if b.series.kind == "percent" else None
                factors = (b.value,) if rate is None else (rate, 1 + rate, 1 - rate, 1 / (1 + rate))
                yield from (Candidate(a.value * factor, "product", pair) for factor in factors)

    def _oriented(self, a: Fact, b: Fact, context: Context) -> bool:
        """Whether the text can mean `a` measured against `b`, and not the reverse."""
        if a in self._given:
            return not context.way
        only_a, only_b = a.labels - b.labels, b.labels - a.labels
        in_time = when(a.labels) != when(b.labels) and any(when(a.labels)) and any(when(b.labels))
        if in_time and (context.over_time or not context.way):
            return when(a.labels) > when(b.labels)
        if only_a & context.base or only_b & context.base:
            return bool(only_b & context.base)
        if only_a & context.leading or only_b & context.leading:
            return bool(only_a & context.leading)
        return not in_time or context.claim.unit == "plain" or when(a.labels) > when(b.labels)


def _details(series: Series) -> list[Fact]:
    """Without the total rows that ROLLUP adds, which have fewer groups than the rest."""
    most = max(len({label.dimension for label in fact.labels} - {"day"}) for fact in series.facts)
    return [
        f for f in series.facts if len({label.dimension for label in f.labels} - {"day"}) == most
    ]


def _sum(series: Series, parts: Sequence[Fact], fewest: int = 2) -> Fact | None:
    """It keeps a dimension's labels, unless it covers all of that dimension."""
    if len(parts) < fewest:
        return None
    labels = frozenset().union(*(fact.labels for fact in parts))
    left_out = frozenset().union(*(fact.labels for fact in series.facts)) - labels
    shared = frozenset.intersection(*(fact.labels for fact in parts))
    narrowed = {label.dimension for label in left_out | shared}
    kept = frozenset(label for label in labels if label.dimension in narrowed)
    return Fact(sum(fact.value for fact in parts), series, kept)


def _groups(labels: Iterable[Label]) -> frozenset[Label]:
    return frozenset(label for label in labels if label.dimension not in TIME)


def _others(labels: frozenset[Label], than: Label) -> frozenset[Label]:
    return frozenset(label for label in labels if label.dimension != than.dimension)


def _small_number(word: str) -> int:
    words = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    return (
        max(int(word), 1)
        if word.isdecimal() and len(word) < 5
        else words.index(word) + 2
        if word in words
        else 2
    )
