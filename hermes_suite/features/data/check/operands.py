"""The values that a sentence may be working from: cells near at hand, and their sums."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice

from .context import Context
from .facts import Evidence, Fact, Series
from .labels import TIME, Label, besides
from .language import REST, count_of, says

_SMALL = 12
_LATEST_RECEIPTS = 8
_MOST_SERIES = 10
_RANKED = re.compile(
    r"\b(?:top|first|largest|biggest|bottom|last|smallest) (\w+)"
    r"|\b(\w+) (?:largest|biggest|smallest)"
)


class Operands:
    def __init__(
        self, evidence: Evidence, quoted: Mapping[int, Sequence[Fact]], question: str
    ) -> None:
        """`quoted` is what the text cites, by sentence."""
        self._quoted, self.question = quoted, question
        self.topic = frozenset(mention.label for mention in evidence.vocabulary.find(question))
        cited = {fact.series.receipt for facts in quoted.values() for fact in facts}
        latest = islice(
            dict.fromkeys(series.receipt for series in evidence.series), _LATEST_RECEIPTS
        )
        in_use = cited.union(latest)
        self._series = [
            series
            for series in evidence.series
            if series.receipt in in_use and series.kind != "key"
        ]
        self._totals: dict[tuple[Series, frozenset[Label]], Fact | None] = {}
        self._added = cache(added)
        self._wholes: dict[tuple[Series, frozenset[Label]], list[float]] = {}

    def quoted(self, context: Context, *offsets: int) -> list[Fact]:
        """From the sentences at these distances."""
        return [fact for offset in offsets for fact in self._quoted.get(context.line + offset, ())]

    def series_for(self, context: Context) -> list[Series]:
        """The likeliest first: of the results quoted nearby, then those that know its groups."""
        nearby = {fact.series.receipt for fact in self.quoted(context, 0, -1, 1)}

        def rank(series: Series) -> tuple[bool, bool, int]:
            return (
                series.receipt not in nearby,
                not series.whole,
                -len(series.labels & context.near),
            )

        return sorted(self._series, key=rank)[:_MOST_SERIES]

    def cells(self, context: Context, likeliest: Sequence[Series]) -> Iterator[Fact]:
        """Those quoted nearby, then those of the groups named, then the rest of small results."""
        yield from self.quoted(context, 0, -1, 1, -2, 2, *range(-3, -12, -1))[:10]
        for series in likeliest:
            fitting = series.within(_groups(context.near))
            if len(fitting) > _SMALL:
                fitting = series.within(context.near | self.topic)
            yield from fitting if len(fitting) <= _SMALL else [*fitting[:2], *fitting[-2:]]
        yield from chain.from_iterable(s.facts for s in likeliest if len(s.facts) <= _SMALL)

    def total(self, series: Series, labels: frozenset[Label]) -> Fact | None:
        """The sum of a series over the given groups."""
        key = series, labels & series.labels
        if key not in self._totals:
            parts = series.within(key[1]) if series.whole else []
            if len(series.details) < len(series.facts):
                details = set(series.details)
                parts = [fact for fact in parts if fact in details]
            self._totals[key] = self._added(series, tuple(parts))
        return self._totals[key]

    def wholes(self, part: Fact) -> list[float]:
        """The sum of its column, and those of the rows that share all but one of its groups."""
        if (key := (part.series, part.labels)) not in self._wholes:
            kinds = {label.dimension: label for label in sorted(part.labels)}.values()
            scopes = [frozenset(), *(besides(part.labels, label) for label in kinds)]
            totals = dict.fromkeys(self.total(part.series, scope) for scope in scopes)
            self._wholes[key] = [total.value for total in totals if total and total.value]
        return self._wholes[key]

    def sums(
        self, context: Context, likeliest: Sequence[Series], cells: Sequence[Fact]
    ) -> Iterator[Fact]:
        subject, topic = context.subject, self.topic
        scopes = [subject, context.near, topic, subject | topic, frozenset[Label]()]
        scopes += [besides(subject, label) | {label} for label in sorted(context.near)]
        nearby = [self.quoted(context, *around) for around in ((0,), (-1,), range(-8, 9))]
        for series in likeliest:
            if len(series.details) > 1 and series.kind != "statistic":
                periods = (_groups(subject) | {period} for period in series.periods[:8])
                own = dict.fromkeys(scope & series.labels for scope in (*scopes, *periods))
                yield from filter(None, (self.total(series, scope) for scope in own))
                yield from self._sums_of_rows(series, context, nearby)
        yield from _sums_across_columns(cells)

    def _sums_of_rows(
        self, series: Series, context: Context, nearby: Sequence[Sequence[Fact]]
    ) -> Iterator[Fact]:
        """Of the rows just quoted, of the top or bottom few, and of all the others."""
        details = series.details
        picks = [list(dict.fromkeys(f for f in facts if f.series is series)) for facts in nearby]
        ranked = _RANKED.search(context.sentence.lower())
        if ranked or says("both|two|three|together|combined", context.sentence):
            count = (ranked and count_of(ranked[1] or ranked[2])) or 2
            by_size = sorted(details, key=lambda fact: fact.value, reverse=True)
            picks += [by_size[:count], by_size[-count:], details[:count], details[-count:]]
        yield from filter(None, (self._added(series, tuple(pick)) for pick in picks))
        if series.whole and says(REST, context.sentence):
            named = [context.near, self.topic, *(frozenset([x]) for x in sorted(context.near))]
            picks += [details[:1], *([f for f in details if f.labels & labels] for labels in named)]
            whole = sum(fact.value for fact in details)
            yield from (Fact(whole - sum(f.value for f in pick), series) for pick in picks if pick)


def _sums_across_columns(cells: Sequence[Fact]) -> Iterator[Fact]:
    """2024 plus 2025 where each has a column, or two results of one number each."""
    alike: dict[object, list[Fact]] = {}
    for fact in cells:
        series = fact.series
        if fact.labels and series.kind != "statistic":
            row = None if len(series.facts) == 1 else (series.receipt, fact.row)
            dimensions = frozenset(label.dimension for label in fact.labels)
            alike.setdefault((row, series.kind, dimensions), []).append(fact)
    distinct = (facts for facts in alike.values() if len({f.labels for f in facts}) == len(facts))
    yield from filter(None, (added(facts[0].series, facts) for facts in distinct))


def added(series: Series, parts: Sequence[Fact]) -> Fact | None:
    """The sum of two or more. It keeps a dimension's labels, unless it covers all of them."""
    if len(parts) < 2:
        return None
    labels = frozenset[Label]().union(*(fact.labels for fact in parts))
    shared = frozenset.intersection(*(fact.labels for fact in parts))
    narrowed = {label.dimension for label in (series.labels - labels) | shared}
    kept = frozenset(label for label in labels if label.dimension in narrowed)
    return Fact(sum(fact.value for fact in parts), series, kept)


def _groups(labels: Iterable[Label]) -> frozenset[Label]:
    return frozenset(label for label in labels if label.dimension not in TIME)
