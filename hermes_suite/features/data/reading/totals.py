"""Decides which rows are totals, by their sums. A label is not enough: Total also sells oil."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from .cells import STATISTIC, TOTAL_LABEL
from .columns import Cast
from .sql import Connection
from .staging import Staging, Suspect

_is_plain_label = re.compile(TOTAL_LABEL).fullmatch
_is_statistic = re.compile(STATISTIC).fullmatch
_NESTING = 12  # how many subtotals back a total may reach, besides the start of its file


@dataclass(frozen=True)
class _Sums:
    rows: int
    values: tuple[float, ...]

    def plus(self, other: "_Sums", times: int = 1) -> "_Sums":
        pairs = zip(self.values, other.values, strict=True)
        return _Sums(self.rows + times * other.rows, tuple(a + times * b for a, b in pairs))


@dataclass
class Verdict:
    totals: list[Suspect] = field(default_factory=list)
    doubtful: list[Suspect] = field(default_factory=list)
    """Kept as data, though labelled as a total."""


class Judge:
    def __init__(
        self, connection: Connection, staging: Staging, rows: str, casts: Sequence[Cast]
    ) -> None:
        self._staging, self._casts = staging, casts
        numeric = [cast for cast in casts if cast.amount]
        sums = ", ".join(f"coalesce(sum({cast.amount}), 0)" for cast in numeric)
        found = connection.execute(
            f"SELECT block::BIGINT, count(*), [{sums}] FROM {rows} GROUP BY 1"
        )
        self._blocks = {
            block: _Sums(count, tuple(values)) for block, count, values in found.fetchall()
        }
        self._nothing = _Sums(0, (0.0,) * len(numeric))
        self._scales = [int((re.findall(r",(\d+)", c.column.type) or ["0"])[0]) for c in numeric]
        self._plain_rows = sum(block.rows for n, block in self._blocks.items() if n % 2 == 0)

    def verdict(self) -> Verdict:
        verdict = Verdict()
        for suspects in self._staging.suspects:
            self._judge_file(suspects, verdict)
        return verdict

    def dwarfs_the_rest(self, suspect: Suspect) -> bool:
        """For a sample of a file, where sums cannot be compared."""
        own, rest = self._block(suspect.block), self._sum(range(0, max(self._blocks) + 1, 2))
        return any(abs(a) > abs(b) / 2 for a, b in zip(own.values, rest.values, strict=True))

    def _block(self, number: int) -> _Sums:
        return self._blocks.get(number, self._nothing)

    def _sum(self, numbers: Sequence[int]) -> _Sums:
        total = self._nothing
        for number in numbers:
            total = total.plus(self._block(number))
        return total

    def _judge_file(self, suspects: Sequence[Suspect], verdict: Verdict) -> None:
        """A file's first and last rows are always suspects, so they bound its blocks."""
        if not suspects:
            return
        likely_data = [suspect.block for suspect in suspects if suspect.ordinary]
        plain = self._sum([*range(suspects[0].block + 1, suspects[-1].block, 2), *likely_data])
        so_far, marks, after_total = self._nothing, [self._nothing], False
        for suspect in suspects:
            before, own = self._block(suspect.block - 1), self._block(suspect.block)
            so_far = so_far.plus(before)
            others = plain.plus(own, -suspect.ordinary)
            spans = [so_far.plus(mark, -1) for mark in (marks[0], *marks[-_NESTING:])]
            if not so_far.rows or len(marks) > 1:  # a total may stand above its rows
                spans += [self._below(suspect, suspects[-1]), others]
            if others.rows > 7 and not so_far.rows:  # groups listed with their parts count twice
                spans.append(_Sums(others.rows, tuple(value / 2 for value in others.values)))
            at_edge = not so_far.rows or so_far.rows >= others.rows
            after_total = (
                any(self._adds_up(suspect, own, span) for span in spans)
                or (after_total and not before.rows and bool(_is_statistic(suspect.label)))
                or self._holds_only_sums(suspect)
                or (at_edge and _roughly_all(suspect, own, others, last=bool(so_far.rows)))
            )
            if after_total:
                verdict.totals.append(suspect)
                marks.append(so_far)
            else:
                so_far = so_far.plus(own)
                verdict.doubtful += [suspect] * bool(_is_plain_label(suspect.label))

    def _below(self, suspect: Suspect, last: Suspect) -> _Sums:
        """The rows down to the next likely total."""
        reaches_end = last.ordinary and last.block == suspect.block + 2
        return self._sum([suspect.block + 1, *([last.block] if reaches_end else [])])

    def _adds_up(self, suspect: Suspect, own: _Sums, span: _Sums) -> bool:
        """Within the rounding of the rows. Not every column need agree: some hold rates."""
        label = suspect.label.lower()
        if span.rows < (4 if suspect.ordinary else 1 if "total" in label else 2) or _is_statistic(
            label
        ):
            return False
        divisor = span.rows if label.startswith(("average", "mean")) else 1
        figures = [
            len(str(round(abs(value) * 10**scale)).strip("0"))
            for value, total, scale in zip(own.values, span.values, self._scales, strict=True)
            if value
            and abs(value - total / divisor) <= min(span.rows / 2 / 10**scale, abs(value) / 1000)
        ]
        stated = sum(map(bool, own.values))
        # The less a row looks like a total, the more digits must agree to rule out chance.
        if suspect.ordinary:
            return sum(figures) >= 4
        return sum(figures) >= 4 or len(figures) * (3 if label else 1) >= stated > 0

    def _holds_only_sums(self, suspect: Suspect) -> bool:
        """Its label stands where a number or date belongs, or nothing else describes the row."""
        if not suspect.label or _is_statistic(suspect.label):
            return False
        at, describing = suspect.cells.index(suspect.label), []
        for cast in self._casts:
            if cast.place == at and cast.column.type != "VARCHAR":
                return True
            if cast.place != at and not cast.amount and cast.filled >= 0.9 * self._plain_rows > 0:
                describing.append("".join(suspect.cells[cast.place : cast.place + 1]))
        return bool(describing) and not any(describing)


def _roughly_all(suspect: Suspect, own: _Sums, others: _Sums, last: bool) -> bool:
    """Nearly the sum, as when small values are withheld; or half, where groups list their parts."""
    shares = [a / b for a, b in zip(own.values, others.values, strict=True) if a and b]
    if not suspect.label or _is_statistic(suspect.label) or not shares or others.rows < 2:
        return False
    if last and _is_plain_label(suspect.label) and median(shares) > 0.6:
        return True
    nearly = others.rows > 3 and any(0.97 < share < 1.1 for share in shares)
    return nearly or (others.rows > 7 and abs(median(shares) - 0.5) < 0.02)
