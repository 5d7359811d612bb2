"""A change in a metric, and its split by one column, in figures that add up as shown."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from ....core.errors import SuiteError
from ....core.sql import identifier, literal
from ..reading.report import Column
from ..wording import percent
from . import metric as metrics
from . import shares
from .findings import Finding, Heading, percentage
from .shares import ZERO, Cell, Pair, Share, rounded
from .sides import Sides
from .workbench import Workbench

_MOST_CELLS, _GROUPS_SHOWN = 20_000, 8
EMPTY, _OTHERS = "(empty)", "(others)"
_STANDS_OUT = Fraction(1, 5)
"""Of the others' part of the change: how far a group must be from moving like them to be named."""


@dataclass(frozen=True)
class Question:
    bench: Workbench
    metric: metrics.Metric
    sides: Sides

    def groups(self, key: str) -> dict[str, Pair]:
        sums = f"SELECT {key} AS g, {self.sides.is_b}, {self.metric.top}, {self.metric.weight}"
        rows = self.bench.rows(
            f"SELECT g::VARCHAR, #2, #3, #4 FROM ({sums} FROM {self.sides.rows} GROUP BY 1, 2) "
            f"LIMIT {_MOST_CELLS + 1}"
        )
        cells: dict[str, list[Cell]] = {}
        for group, is_b, *values in rows if len(rows) <= _MOST_CELLS else ():
            if not all(
                isinstance(v, int | float | Decimal | None) and math.isfinite(v or 0)
                for v in values
            ):
                raise SuiteError(
                    f"{self.metric.name} is not a finite number. Choose another metric."
                )
            pair = cells.setdefault(EMPTY if group is None else group, [Cell(), Cell()])
            pair[is_b] = Cell(*(Fraction(str(value or 0)) for value in values))
        return {group: (a, b) for group, (a, b) in sorted(cells.items())}

    @cached_property
    def whole(self) -> Pair:
        a, b = shares.added(list(self.groups("NULL").values()))
        self.sides.ensure_rows(a.weight, b.weight)
        return a, b

    @property
    def title(self) -> str:
        return f"Change in {self.metric.name} from {self.sides.a.label} to {self.sides.b.label}"

    @property
    def side_headings(self) -> list[Heading]:
        kind = "quotient" if self.metric.bottom else ""
        return [self.sides.heading(side, kind) for side in (self.sides.a, self.sides.b)]

    @property
    def effect_headings(self) -> list[Heading]:
        names = ("volume", "mix", "rate")[bool(self.metric.bottom) :]
        return [Heading(f"{name} effect", "change") for name in names]

    def value(self, cell: Cell) -> Fraction | None:
        if not self.metric.bottom:
            return cell.top
        return cell.top / cell.weight if cell.weight else None

    @cached_property
    def ends(self) -> list[Fraction]:
        return [self.value(cell) or ZERO for cell in self.whole]

    @property
    def change(self) -> Fraction:
        return self.ends[1] - self.ends[0]

    @cached_property
    def places(self) -> int:
        """Cents at least, and enough to show a small change to four digits."""
        size = abs(self.change) or abs(self.ends[0]) or 1
        exact = all((end * 100).denominator == 1 for end in self.ends) and not self.metric.bottom
        return 2 if exact else min(max(2, 3 - math.floor(math.log10(size))), 12)

    def shown(self, value: Fraction | None) -> Decimal | None:
        return None if value is None else rounded(value, self.places)

    @property
    def shown_change(self) -> Decimal:
        return rounded(self.ends[1], self.places) - rounded(self.ends[0], self.places)


@dataclass(frozen=True)
class Split:
    """The change by one column."""

    question: Question
    column: Column
    groups: dict[str, Pair]

    @property
    def adds_up(self) -> bool:
        pairs = zip(shares.added(list(self.groups.values())), self.question.whole, strict=True)
        sums = (both for parts, whole in pairs for both in zip(parts, whole, strict=True))
        return all(math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) for a, b in sums)

    @cached_property
    def parts(self) -> list[Share]:
        split = shares.of_ratio if self.question.metric.bottom else shares.of_total
        return sorted(split(self.groups), key=lambda share: -abs(share.change))

    @property
    def mix(self) -> Fraction:
        return sum((share.mix for share in self.parts), ZERO)

    def excess(self, share: Share) -> Fraction:
        """How much further it pushed the metric, the way that went, than its size would."""
        return (share.change - share.expected) * (-1 if self.question.change < 0 else 1)

    @cached_property
    def lead(self) -> Share:
        return max(
            self.parts, key=lambda share: (self.excess(share), -abs(share.expected), share.mix)
        )

    @property
    def is_lead(self) -> str:
        """A condition for the rows of that group."""
        test = "IS NULL" if self.lead.group == EMPTY else f"= {literal(self.lead.group)}"
        return f"({identifier(self.column.name)} {test})"

    @property
    def strength(self) -> Fraction:
        """The largest excess, and not their sum, which noise in many small groups would swell."""
        return max(self.excess(self.lead), abs(self.mix) * bool(self.question.metric.bottom))

    @property
    def stands_out(self) -> bool:
        """A group that is most of the whole has less room to differ from it."""
        room = max(abs(self.question.change - self.lead.expected), abs(self.question.change) / 4)
        return self.strength > _STANDS_OUT * room

    @cached_property
    def rows(self) -> list[list[object]]:
        """Group, the two sides, contribution, its percentage, then volume, mix and rate."""
        q, total = self.question, self.question.shown_change
        named = [s for n, s in enumerate(self.parts) if n < _GROUPS_SHOWN or s is self.lead]
        pairs = [self.groups[share.group] for share in named]
        if rest := [share for share in self.parts if share not in named]:
            named.append(Share(_OTHERS, *(sum(v, ZERO) for v in list(zip(*rest, strict=True))[1:])))
            pairs.append(shares.added([self.groups[share.group] for share in rest]))
        changes = shares.rounded_to_sum([share.change for share in named], total, q.places)
        rows: list[list[object]] = []
        for share, pair, change in zip(named, pairs, changes, strict=True):
            three = share.volume, share.mix, share.rate
            effects = shares.rounded_to_sum(three[bool(q.metric.bottom) :], change, q.places)
            ends = (q.shown(q.value(cell)) for cell in pair)
            rows.append([share.group, *ends, change, percent(change, total), *effects])
        return rows

    @property
    def effects(self) -> list[Decimal]:
        return [sum(values, Decimal()) for values in list(zip(*self.rows, strict=True))[5:]]

    @property
    def lead_row(self) -> list[object]:
        return next(row for row in self.rows if row[0] == self.lead.group)

    def finding(self, *within: tuple[str, str]) -> Finding:
        """`within` is a column and the group that the question was narrowed to."""
        q, name = self.question, self.column.name
        figures = [*q.side_headings, Heading("contribution", "change"), percentage("share %")]
        narrowed = (h._replace(filters=h.filters + within) for h in (*figures, *q.effect_headings))
        where = "".join(f" where {column} is {group}" for column, group in within)
        title = f"{q.title}{where}, by {name}"
        return Finding(title, [name, *narrowed], self.rows, plot=(name, "contribution"))
