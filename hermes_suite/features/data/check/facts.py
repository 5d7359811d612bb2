"""The numbers in receipts, each with the groups it belongs to and whether it came from the data."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from ..store import Receipt
from .labels import DAY, QUARTER, TIME, YEAR, Label, Vocabulary, filled_in
from .language import scale_of, stem

_ROUND = {0, 1, 2, 3, 4, 7, 10, 12, 24, 52, 60, 100, 365, 1000, 10**6, 10**9}
_KEY_NAME = re.compile(r"(?:^|_)(?:year|yr|y|month|mon|mo|m|quarter|qtr|q|id|week|hour|day)$")
_AS_TEXT = re.compile(r"[$€£]?(-?[\d,]{1,30}\.?\d{0,20}) ?%?")
_FILLER = {"total", "sum", "count", "n", "num", "number", "of", "star", "cnt"}


@dataclass(eq=False)
class Series:
    """One column of one receipt."""

    receipt: str
    name: str
    kind: str = ""
    factor: float = 1.0
    scale: float = 1.0
    """1000, where the column or the file's title says "in thousands"."""
    whole: bool = True
    """False if the result was cut, so that its sum means nothing."""
    rounded: bool = False
    """True for an analysis, whose sentences and tables show fewer digits than it keeps."""
    facts: list["Fact"] = field(default_factory=list)
    _within: dict[frozenset[Label], list["Fact"]] = field(default_factory=dict)

    @cached_property
    def labels(self) -> frozenset[Label]:
        return frozenset[Label]().union(*(fact.labels for fact in self.facts))

    @cached_property
    def details(self) -> list["Fact"]:
        """Without the total rows that ROLLUP adds, which have fewer groups than the rest."""
        depths = [len({label.dimension for label in f.labels} - {DAY}) for f in self.facts]
        deepest = max(depths, default=0)
        return [fact for fact, depth in zip(self.facts, depths, strict=True) if depth == deepest]

    @cached_property
    def periods(self) -> list[Label]:
        return sorted(label for label in self.labels if label.dimension in (YEAR, QUARTER))

    def within(self, labels: frozenset[Label]) -> list["Fact"]:
        """The facts that agree with `labels`."""
        wanted = frozenset(label for label in labels if label.dimension in self._rows_with_any)
        if wanted not in self._within:
            others = {kind: set(self._rows_with_any[kind]) for kind in {kind for kind, _ in wanted}}
            for label in wanted & self.labels:
                others[label.dimension] -= self._rows_with[label]
            rows = set(range(len(self.facts))).difference(*others.values())
            self._within[wanted] = [self.facts[row] for row in sorted(rows)]
        return self._within[wanted]

    @cached_property
    def _rows_with(self) -> dict[Label, set[int]]:
        rows: dict[Label, set[int]] = defaultdict(set)
        for row, fact in enumerate(self.facts):
            for label in fact.labels:
                rows[label].add(row)
        return dict(rows)

    @cached_property
    def _rows_with_any(self) -> dict[str, set[int]]:
        rows: dict[str, set[int]] = {}
        for label, having in self._rows_with.items():
            rows.setdefault(label.dimension, set()).update(having)
        return rows

    @cached_property
    def words(self) -> set[str]:
        return {stem(word) for word in re.findall(r"[^\W\d_]+", self.name)} - _FILLER

    def named(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.name, re.IGNORECASE))


@dataclass(eq=False, slots=True)
class Fact:
    value: float
    series: Series
    labels: frozenset[Label] = frozenset()
    row: int | None = None
    """None for a value that is worked out from several rows."""

    def unlabelled(self) -> "Fact":
        """For a value about everything except this one's groups."""
        return Fact(self.value, self.series)


class Evidence:
    def __init__(self, receipts: Sequence[Receipt], users_numbers: set[float]) -> None:
        self.vocabulary = Vocabulary()
        self.series: list[Series] = []
        self.sizes: list[Fact] = []
        """How many rows and groups each result has, and the counts in its warnings."""
        self.typed: list[Fact] = []
        """Values that the SQL supplied itself."""
        self.parameters: set[float] = set()
        self.column_names: set[str] = set()
        self.group_counts: dict[str, int] = {}
        for receipt in receipts:
            for column, values in receipt.result["groups"].items():
                for value in values:
                    self.vocabulary.of(column, value)
        self._users_numbers = users_numbers
        in_order = sorted(receipts, key=lambda receipt: receipt.at)
        latest = {
            (r.sql, r.result.get("title"), str(r.result["fingerprints"])): r for r in in_order
        }
        for receipt in latest.values():
            self._add(receipt.id, receipt.result)
        self.series.reverse()  # the latest query is the likeliest source

    @property
    def facts(self) -> Iterator[Fact]:
        return (fact for series in self.series for fact in series.facts)

    def _add(self, receipt: str, result: Mapping[str, Any]) -> None:
        self.parameters.update(result["parameters"])
        self.column_names.update(result["columns"])
        columns = list(zip(*result["rows"], strict=True)) or [()] * len(result["columns"])
        labels: list[frozenset[Label]] = [frozenset()] * len(result["rows"])
        counts, keys = {len(labels)}, set()
        for name, values in zip(result["columns"], columns, strict=True):
            if not receipt.startswith("p") and _is_key(name, values):
                keys.add(name)
                dimension = self.vocabulary.dimension_of(values[:20], name)
                labels = [
                    own if value is None else own | self.vocabulary.of(dimension, value)
                    for own, value in zip(labels, values, strict=True)
                ]
                counts.add(groups := len(set(map(str, values))))
                self.group_counts[stem(name)] = groups
        added = []
        for name, values, origin in zip(result["columns"], columns, result["origins"], strict=True):
            kind = "key" if name in keys else origin["kind"]
            scale = _scale(name, result["titles"], origin["factor"])
            whole, rounded = not result["cut"], "analysis" in result
            added.append(Series(receipt, name, kind, origin["factor"], scale, whole, rounded))
            self._fill(added[-1], values, labels, origin)
        self.series += (series for series in reversed(added) if series.facts)
        if not result["cut"] and any(origin["measured"] for origin in result["origins"]):
            rows = Series(receipt, "rows", "count")
            self.sizes += [Fact(count, rows) for count in counts]
        for remark in result.get("remarks", ()):
            self.sizes += [Fact(n, Series(receipt, "rows", "count")) for n in remark["figures"]]

    def _fill(
        self,
        series: Series,
        cells: Sequence[object],
        labels: Sequence[frozenset[Label]],
        origin: Mapping[str, Any],
    ) -> None:
        """With the cells that come from the data. The others are `typed`."""
        own, is_quoted = self._column_labels(series.name, origin), cache(self._is_quoted)
        invented = [n for n in origin["added"] if n not in _ROUND and not self._is_known(n)]
        derives = origin["measured"] or set(origin["added"]) - _ROUND
        for row, cell in enumerate(cells):
            for value in _numbers(cell):
                fact = Fact(value, series, filled_in(labels[row], own), row)
                is_flag = origin["measured"] and value in (0, 1)
                copied = abs(value) in origin["typed"] and not is_flag
                sound = not invented and (is_quoted(value) if copied else derives)
                (series.facts if sound else self.typed).append(fact)

    def _column_labels(self, name: str, origin: Mapping[str, Any]) -> frozenset[Label]:
        """From the column's filters, and from a name such as `y2024`."""
        labels = {
            label
            for column, value in origin["filters"]
            for label in self.vocabulary.of(column, value)
        }
        named = () if "(" in name else self.vocabulary.find(name)
        return filled_in(
            frozenset(labels), frozenset(m.label for m in named if m.label.dimension in TIME)
        )

    def _is_known(self, number: float) -> bool:
        return number in self._users_numbers or self._is_quoted(number)

    def _is_quoted(self, number: float) -> bool:
        """Whether a literal repeats an earlier result, perhaps rounded."""
        decimals = len(f"{number:.10f}".rstrip("0").partition(".")[2])
        return any(round(abs(fact.value), decimals) == abs(number) for fact in self.facts)


def _is_key(name: str, values: Sequence[object]) -> bool:
    present = [value for value in values[:20] if value is not None]
    if all(isinstance(value, str) for value in present):
        return not all(re.fullmatch(r"-?\d+\.\d+", str(value)) for value in present)
    years = len(present) > 1 and all(isinstance(v, int) and 1900 < v < 2100 for v in present)
    named = _KEY_NAME.search(name.lower()) or re.match(r'"?(year|month|quarter)"?\(', name)
    return all(isinstance(value, int) for value in present) and bool(named or years)


def _numbers(cell: object) -> Iterator[float]:
    if isinstance(cell, (int, float)) and not isinstance(cell, bool):
        yield float(cell)
    elif isinstance(cell, str) and (found := _AS_TEXT.fullmatch(cell)):
        digits = found[1].replace(",", "")
        yield from [float(digits)] if digits.strip("-.") else []
    elif isinstance(cell, list | dict):
        for item in cell.values() if isinstance(cell, dict) else cell:
            yield from _numbers(item)


def _scale(name: str, titles: str, factor: float) -> float:
    """What one unit of a column is worth, by its name, its expression or the file's title."""
    if re.search("(?i)cents|pence", name):
        return 0.01
    if unit := re.search(
        r"(?i)thousand|million|billion|000s|(?<=_)(?:k|m|mn|bn)$", f"{titles} {name}"
    ):
        return 1e3 if unit[0] == "000s" else scale_of(unit[0])
    return round(1 / factor) if factor in (1e-3, 1e-6, 1e-9) else 1.0
