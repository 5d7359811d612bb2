"""Decides which rows are totals. A label is not enough: Total is also an oil company."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from .cells import TOTAL_LABEL
from .columns import Cast
from .sql import Connection
from .staging import Staging, Suspect

_is_plain_label = re.compile(TOTAL_LABEL).fullmatch
_NESTING = 12  # how many subtotals back a total may reach, besides the start of the file


@dataclass(frozen=True)
class _Sums:
    rows: int
    values: tuple[float, ...]

    def __add__(self, other: "_Sums") -> "_Sums":
        pairs = zip(self.values, other.values, strict=True)
        return _Sums(self.rows + other.rows, tuple(a + b for a, b in pairs))

    def __neg__(self) -> "_Sums":
        return _Sums(-self.rows, tuple(-value for value in self.values))


@dataclass(frozen=True)
class Verdict:
    totals: list[Suspect]
    doubtful: list[Suspect]
    """Kept as data, though labelled as a total."""


def judge(connection: Connection, staging: Staging, rows: str, casts: Sequence[Cast]) -> Verdict:
    """`casts` come from the rows that are not suspects."""
    numeric = [c for c in casts if c.column.type.startswith(("BIGINT", "DECIMAL", "DOUBLE"))]
    sums = ", ".join(f"sum({cast.sql})::DOUBLE" for cast in numeric)
    found = connection.execute(f"SELECT block::BIGINT, count(*), [{sums}] FROM {rows} GROUP BY 1")
    raw = {block: (count, values) for block, count, values in found.fetchall()}
    zero = _Sums(0, (0.0,) * len(numeric))
    blocks = {b: _Sums(n, tuple(v or 0.0 for v in values)) for b, (n, values) in raw.items()}
    units = [10.0 ** -int((re.findall(r",(\d+)", c.column.type) or ["0"])[0]) for c in numeric]
    plain_rows = sum(block.rows for number, block in blocks.items() if number % 2 == 0)
    # Columns that describe a row, such as its date, are empty in a total.
    describing = [
        int(cast.source[1:])
        for cast in casts
        if cast not in numeric and cast.filled >= 0.9 * plain_rows > 0
    ]
    valued = {int(cast.source[1:]) for cast in casts if cast.column.type != "VARCHAR"}
    verdict = Verdict([], [])
    for start, end in zip(
        staging.file_starts, [*staging.file_starts[1:], max(blocks) + 2], strict=True
    ):
        whole = sum((blocks.get(number, zero) for number in range(start, end, 2)), zero)
        so_far, marks, after_total = zero, [zero], True
        for suspect in (s for s in staging.suspects if start <= s.block < end):
            before, own = blocks.get(suspect.block - 1, zero), blocks[suspect.block]
            so_far += before
            spans = [so_far + -mark for mark in (zero, *marks[-_NESTING:])]
            if after_total and not before.rows or len(marks) > 1:  # a total above its rows
                spans += [blocks.get(suspect.block + 1, zero), whole]
            first, last = not so_far.rows, so_far.rows >= whole.rows
            after_total = (
                any(_adds_up(suspect, own, span, units) for span in spans)
                or _only_sums(suspect, describing, valued)
                or ((first or last) and _heads_the_table(suspect, own, whole, last))
            )
            if after_total:
                verdict.totals.append(suspect)
                marks.append(so_far)
            else:
                so_far += own
                verdict.doubtful.extend([suspect] * bool(_is_plain_label(suspect.label)))
    return verdict


def _adds_up(suspect: Suspect, own: _Sums, span: _Sums, units: Sequence[float]) -> bool:
    """Within the rounding of the rows. Not every column need agree: some hold rates."""
    if span.rows < (1 if "total" in suspect.label.lower() else 2):
        return False
    divisor = span.rows if suspect.label.lower().startswith(("average", "mean")) else 1
    agreed = [
        abs(value - total / divisor) <= min(unit * span.rows / 2, abs(value) / 1000)
        for value, total, unit in zip(own.values, span.values, units, strict=True)
        if value
    ]
    return any(agreed) and sum(agreed) * (3 if suspect.label else 1.5) >= len(agreed)


def _only_sums(suspect: Suspect, describing: Sequence[int], valued: set[int]) -> bool:
    """Its label stands where a number or date belongs, or nothing else describes the row."""
    if not suspect.label:
        return False
    at = suspect.cells.index(suspect.label)
    others = [index for index in describing if index != at]
    if at in valued:
        return True
    return bool(others) and not any(i < len(suspect.cells) and suspect.cells[i] for i in others)


def _heads_the_table(suspect: Suspect, own: _Sums, whole: _Sums, last: bool) -> bool:
    """A first or last row that is nearly the sum, or half of it where groups list their parts."""
    shares = [a / b for a, b in zip(own.values, whole.values, strict=True) if a and b]
    if not suspect.label or not shares or whole.rows < 2:
        return False
    share = median(shares)
    closing = last and bool(_is_plain_label(suspect.label)) and share > 0.6
    return (
        closing
        or (whole.rows > 3 and 0.97 < share < 1.1)
        or (whole.rows > 7 and abs(share - 0.5) < 0.02)
    )
