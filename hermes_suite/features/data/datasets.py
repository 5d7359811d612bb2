"""A data set is known by its columns, so that next month's file is the same one."""

import re
from collections.abc import Iterable

_ALIKE = 0.75  # so that a column may come or go


def signature(columns: Iterable[str]) -> list[str]:
    return sorted({re.sub(r"[\W_]+", "_", name.casefold()).strip("_") for name in columns})


def likeness(columns: Iterable[str], others: Iterable[str]) -> float:
    """The share of columns that two tables have in common, or 0 for two data sets."""
    ours, theirs = set(signature(columns)), set(signature(others))
    share = len(ours & theirs) / max(len(ours | theirs), 1)
    return share if share >= _ALIKE else 0
