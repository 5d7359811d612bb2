"""Chooses one way to read a column of numbers, and writes the SQL that does it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ....core.sql import literal
from . import cells
from .census import Census, Shape

Numbers = list[tuple[Shape, cells.Number]]

_PLAIN = re.compile(r"-?\d+(\.\d+)?").fullmatch
_EXPONENT = "(?:[eE][-+]?[0-9]+)?"
_FINEST_SCALE = 12
_CONVINCING = 20


def numbers_in(census: Census) -> Numbers:
    return [(shape, found) for shape in census.shapes if (found := cells.number(shape.text))]


def proven_mark(numbers: Numbers) -> str | None:
    """The decimal mark that values such as 12,5 or 1,234.50 leave no doubt about."""
    votes: Counter[str] = Counter()
    for shape, found in numbers:
        if len(found.marks) == 1:
            votes[found.marks] += shape.count
    return votes.most_common(1)[0][0] if votes else None


def decimal_mark(
    numbers: Numbers, neighbours: Sequence[Numbers], separator: str | None, given: str | None
) -> str | None:
    """None if values such as 1.234 could as well be a thousand times larger."""
    signs = {sign for _, found in numbers for sign in ".," if sign in found.digits}
    if proven := proven_mark(numbers):
        return proven
    if not signs:
        return "."
    elsewhere = {mark for column in neighbours if (mark := proven_mark(column))}
    if given or len(elsewhere) == 1:
        return given or elsewhere.pop()
    if len(signs) > 1:
        return None
    if any(found.unit in ("$", "£") for _, found in numbers):
        return "."
    # Among many values with three digits after the sign, a bare 498 shows that it groups them.
    (sign,) = signs
    alike = [column for column in neighbours if any(sign in f.digits for _, f in column)]
    pooled = [(shape.count, f.digits) for column in alike for shape, f in column]
    signed = sum(count for count, digits in pooled if sign in digits)
    bare = any(digits.isdecimal() and digits != "0" and len(digits) < 4 for _, digits in pooled)
    groups_thousands = bare and signed >= _CONVINCING
    if sign == ",":
        return "." if separator in (",", None) or groups_thousands else None
    if separator == ";":
        return "," if groups_thousands else None
    return None if groups_thousands else "."


@dataclass(frozen=True)
class NumberFormat:
    mark: str
    scale: int
    whole_digits: int
    unit: str | None
    """None admits any."""
    plain: bool
    exponent: bool
    noisy: bool
    """Whether some value has a float's sixteen digits, as in 0.30000000000000004."""

    @classmethod
    def of(cls, numbers: Numbers, mark: str) -> "NumberFormat":
        parts = [found.digits.partition(mark) for _, found in numbers]
        units = {found.unit for _, found in numbers} - {""}
        return cls(
            mark,
            scale=max((len(fraction) for _, _, fraction in parts), default=0),
            whole_digits=max((sum(map(str.isdecimal, whole)) for whole, _, _ in parts), default=1),
            unit=None if len(units) > 1 else "".join(units),
            plain=mark == "." and all(_PLAIN(shape.text) for shape, _ in numbers),
            noisy=any(
                len(fraction) > 6 and len(whole + fraction) > 15 for whole, _, fraction in parts
            ),
            exponent=any(found.exponent for _, found in numbers),
        )

    @property
    def type(self) -> str:
        """Money and other short fractions are exact. Long ones were floats to begin with."""
        if self.exponent or self.noisy or self.scale > _FINEST_SCALE or self.whole_digits > 24:
            return "DOUBLE"
        if self.scale == 0 and self.whole_digits <= 18:
            return "BIGINT"
        roomy = self.scale <= 4 and self.whole_digits + self.scale <= 15
        return f"DECIMAL({18 if roomy else 38},{self.scale})"

    def sql(self, text: str, sql_type: str) -> str:
        """NULL for a value that would not survive the cast unchanged."""
        fraction = "*" if self.type == "DOUBLE" else f"{{0,{self.scale}}}"
        if self.plain:
            pattern, value = rf"-?[0-9]+(?:\.[0-9]{fraction})?", text
        else:
            digits = cells.digits_pattern(self.mark, fraction) + _EXPONENT * self.exponent
            pattern = cells.number_pattern(digits, self.unit)
            only_digits = f"regexp_extract({text}, {literal(f'^{pattern}$')}, 2)"
            value = f"regexp_replace({only_digits}, '[^-+eE0-9{self.mark}]', '', 'g')"
            negative = literal(f"^[^0-9]*[{cells.MINUS}(]|[0-9][^0-9]*-$")
            value = f"if(regexp_matches({text}, {negative}), '-', '') || replace({value}, ',', '.')"
        fits = f"regexp_full_match({text}, {literal(pattern)})"
        return f"CASE WHEN {fits} THEN try_cast({value} AS {sql_type}) END"

    def any_amount(self, text: str) -> str:
        return replace(self, unit=None, plain=False, exponent=True).sql(text, "DOUBLE")

    def shortcut(self, text: str) -> str:
        """DuckDB's cast rounds, so it is used only where there is nothing to round."""
        if not self.plain or self.type == "DOUBLE":
            return ""
        whole = f"{text} >= '1' AND NOT contains({text}, '.') AND NOT contains({text}, '-')"
        exact = f"{text} LIKE '%.{'_' * self.scale}'" if self.scale else whole
        return f"CASE WHEN {exact} THEN try_cast({text} AS {self.type}) END"
