"""What is fixed about an experiment before any script exists."""

import math
import operator
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARATORS = (*_COMPARISONS, "within")


class Criterion(NamedTuple):
    """What a measurement must satisfy for the claim to hold."""

    comparator: str
    number: float
    tolerance: float | None = None

    @property
    def edges(self) -> list[float]:
        room = self.tolerance
        return [self.number - room, self.number + room] if room else [self.number]

    def holds(self, value: float) -> bool:
        if self.comparator == "within":
            return self.edges[0] <= value <= self.edges[-1]
        return bool(_COMPARISONS[self.comparator](value, self.number))

    def assumptions(self, quote: str) -> list[str]:
        """Its numbers that are not in the quote, as written or as a percentage."""
        digits = re.findall(r"\d*\.?\d+(?:e-?\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", quote))
        numbers = {"threshold": self.number, "tolerance": self.tolerance}
        return [
            f"{name} {number:.10g}"
            for name, number in numbers.items()
            if number is not None
            and not any(math.isclose(float(d), abs(number) * by) for d in digits for by in (1, 100))
        ]

    def __str__(self) -> str:
        if self.tolerance:
            return f"within {self.tolerance:.10g} of {self.number:.10g}"
        return f"{self.comparator} {self.number:.10g}"


class Design(NamedTuple):
    setup: str
    arrays: dict[str, str]
    """The name of each array, and what it holds."""
    measurement: str
    criterion: Criterion
    positive: str
    negative: str

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"criterion": self.criterion._asdict()}


def design_from(stored: Mapping[str, Any]) -> Design:
    return Design(**{**stored, "criterion": Criterion(**stored["criterion"])})
