"""What every file format is reduced to: numbered rows of trimmed text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

Row = tuple[int, list[str]]
"""The line in the file, counted from 1, and its cells."""


@dataclass
class Grid:
    rows: Iterator[Row]
    how: dict[str, str]
    """What was decided about the file, for the report."""
    part: str = ""
    """The sheet or table, in a file that can hold several."""
    names: list[str] | None = None
    """Given by formats that name their columns. It may grow as rows are read."""
    separator: str | None = None
    merged: Mapping[tuple[int, int], int] = field(default_factory=dict)
    """For a cell merged sideways, by line and column: its last column."""
    hidden: bool = False
    stored_fractions: set[int] = field(default_factory=set)
    """Columns where the file stores numbers with a fraction, whose decimal mark is no guess."""
