"""The values that a sentence may be working from: cells near at hand, and their sums."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from .context import Context
from .facts import Evidence, Fact, Series
from .labels import QUARTER, TIME, YEAR, Label, besides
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

    def cells(self, context: Context) -> Iterator[Fact]:
        """Those quoted nearby, then those of the groups named, then the rest of small results."""
        yield from self.quoted(context, 0, -1, 1, -2, 2, *range(-3, -12, -1))[:10]
        for series in self.series_for(context):
            fitting = series.within(_groups(context.near))
            if len(fitting) > _SMALL:
                fitting = series.within(context.near | self.topic)
            yield from fitting if len(fitting) <= _SMALL else [*fitting[:2], *fitting[-2:]]
        yield from chain.from_iterable(
            s.facts for s in self.series_for(context) if len(s.facts) <= _SMALL
        )

    def total(self, series: Series, labels: frozenset[Label]) -> Fact | None:
        """The sum of a series over the given groups."""
        key = series, labels & series.labels
        if key not in self._totals:
            parts = series.within(key[1]) if series.whole else []
            if len(series.details) < len(series.facts):
                parts = [fact for fact in parts if fact in series.details]
            self._totals[key] = added(series, parts)
        return self._totals[key]

    def sums(self, context: Context) -> Iterator[Fact]:
        for series in self.series_for(context):
            if len(series.details) > 1 and series.kind != "statistic":
                yield from filter(
                    None, (self.total(series, s) for s in self._scopes(series, context))
                )
                yield from self._sums_of_rows(series, context)
        yield from self._sums_across_columns(context)

    def _scopes(self, series: Series, context: Context) -> Iterable[frozenset[Label]]:
        subject, topic = context.subject, self.topic
        periods = sorted(label for label in series.labels if label.dimension in (YEAR, QUARTER))
        return dict.fromkeys(
            scope & series.labels
            for scope in (
                *(subject, context.near, topic, subject | topic, frozenset[Label]()),
                *(besides(subject, label) | {label} for label in sorted(context.near)),
                *(_groups(subject) | {period} for period in periods[:8]),
            )
        )

    def _sums_of_rows(self, series: Series, context: Context) -> Iterator[Fact]:
        """Of the rows just quoted, of the top or bottom few, and of all the others."""
        details = series.details
        picks = [
            list(dict.fromkeys(f for f in self.quoted(context, *around) if f.series is series))
            for around in ((0,), (-1,), range(-8, 9))
        ]
        ranked = _RANKED.search(context.sentence.lower())
        if ranked or says("both|two|three|together|combined", context.sentence):
            count = (ranked and count_of(ranked[1] or ranked[2])) or 2
            by_size = sorted(details, key=lambda fact: fact.value, reverse=True)
            picks += [by_size[:count], by_size[-count:], details[:count], details[-count:]]
        yield from filter(None, (added(series, pick) for pick in picks))
        if series.whole and says(REST, context.sentence):
            named = [context.near, self.topic, *(frozenset([x]) for x in sorted(context.near))]
            picks += [details[:1], *([f for f in details if f.labels & labels] for labels in named)]
            whole = sum(fact.value for fact in details)
            yield from (Fact(whole - sum(f.value for f in pick), series) for pick in picks if pick)

    def _sums_across_columns(self, context: Context) -> Iterator[Fact]:
        """2024 plus 2025 where each has a column, or two results of one number each."""
        alike: dict[object, list[Fact]] = {}
        for fact in dict.fromkeys(self.cells(context)):
            series = fact.series
            if fact.labels and series.kind != "statistic":
                row = None if len(series.facts) == 1 else (series.receipt, fact.row)
                dimensions = frozenset(label.dimension for label in fact.labels)
                alike.setdefault((row, series.kind, dimensions), []).append(fact)
        distinct = (
            facts for facts in alike.values() if len({f.labels for f in facts}) == len(facts)
        )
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
