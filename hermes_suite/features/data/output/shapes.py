"""Sorts a receipt's columns into those that label a chart and those that it may plot."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ....core.errors import SuiteError
from ....core.text import join_items
from ..check.facts import Evidence
from ..reading.report import Column
from ..store import Receipt

_PERIOD = re.compile(r"\d{4}(?:-(?:\d\d|Q\d)(?:-\d\d(?:[ T].*)?)?)?").fullmatch
_UNIT = re.compile(r"(?i)(?:^|[\W_])(?:year|yr|quarter|month|week|day|hour|dow)(?:$|\W)").search
_COMPARABLE, _HIGHEST_CODE = 20, 100


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    cells: Sequence[Any]
    invented: bool
    """Whether the SQL supplied a number in it."""
    is_count: bool

    @property
    def is_number(self) -> bool:
        return Column(self.name, self.type).is_number

    @property
    def is_whole(self) -> bool:
        return self.type.endswith(("INT", "INTEGER"))

    @cached_property
    def is_time(self) -> bool:
        present = [cell for cell in self.cells if cell is not None]
        if not self.is_number:
            return bool(present) and all(_PERIOD(str(cell)) for cell in present)
        whole = all(isinstance(cell, int) for cell in present)
        years = whole and len(present) > 1 and all(1800 < cell < 2200 for cell in present)
        counts = re.search(r"(?i)count|sum|total|avg|per\b|^n$|rows", self.name)
        return whole and not counts and bool(_UNIT(self.name) or (years and len(self.name) < 3))

    @property
    def is_measure(self) -> bool:
        return self.is_number and not self.is_time and not Column(self.name).is_id

    @property
    def numbers(self) -> list[float | None]:
        values = (None if cell is None else float(cell) for cell in self.cells)
        return [value if value is not None and math.isfinite(value) else None for value in values]

    @property
    def labels(self) -> list[str]:
        return ["(empty)" if cell is None else str(cell) for cell in self.cells]

    @property
    def size(self) -> float:
        return max((abs(value) for value in self.numbers if value), default=0)


@dataclass(frozen=True)
class Shape:
    labels: list[Field]
    values: list[Field]
    left_out: list[Field]


def of(receipt: Receipt, wanted: Sequence[str] = ()) -> Shape:
    """`wanted` are the columns to plot. By default, the first measure and those of its size."""
    fields = _fields(receipt)
    by_name = {field.name.lower(): field for field in fields}
    if unknown := [
        name
        for name in wanted
        if name.lower() not in by_name or not by_name[name.lower()].is_number
    ]:
        numbers = join_items(field.name for field in fields if field.is_number)
        raise SuiteError(
            f"{receipt.id} has no numbers in {join_items(unknown)}. It has them in: {numbers}."
        )
    if plot := receipt.result.get("plot"):
        chosen = [by_name[name.lower()] for name in wanted or plot[1:]]
        return Shape([by_name[plot[0].lower()]] if plot[0] else [], chosen, [])
    measures = [field for field in fields if field.is_measure] or [
        f for f in fields if f.is_number
    ][-1:]
    labels = [
        field
        for field in fields
        if field not in measures and field.name.lower() not in map(str.lower, wanted)
    ]
    if not labels and len(measures) > 1 and len(fields[0].cells) > 1:
        labels, measures = measures[:1], measures[1:]
    if len(measures) > 1 and _completes(labels, measures[0]):
        labels, measures = [*labels, measures[0]], measures[1:]
    chosen = [by_name[name.lower()] for name in wanted] or measures
    if not (sound := [field for field in chosen if not field.invented]):
        raise SuiteError(
            f"The numbers in {receipt.id} were typed into its SQL, and a chart shows only what "
            "comes from the data. Query the table for them."
            if chosen
            else f"{receipt.id} has no numbers to chart. Query a count or a sum."
        )
    if not wanted and len(fields[0].cells) > 1:
        sound = [
            f for f in sound if sound[0].size / _COMPARABLE <= f.size <= sound[0].size * _COMPARABLE
        ]
    return Shape(labels, sound, [field for field in chosen if field not in sound])


def _completes(labels: Sequence[Field], field: Field) -> bool:
    """Whether it takes this whole number to tell the rows apart, as with a month after a year."""

    def tell_apart(*fields: Field) -> bool:
        return len(set(zip(*(f.labels for f in fields), strict=True))) == len(field.cells)

    is_code = field.is_whole and not field.is_count and field.size <= _HIGHEST_CODE
    return bool(labels) and is_code and not tell_apart(*labels) and tell_apart(*labels, field)


def _fields(receipt: Receipt) -> list[Field]:
    if not (rows := receipt.result["rows"]):
        raise SuiteError(f"{receipt.id} has no rows to chart. Widen the query.")
    invented = {fact.series.name for fact in Evidence([receipt], set()).typed}
    about = (receipt.result[key] for key in ("columns", "types", "origins"))
    return [
        Field(name, kind, cells, name in invented, origin["kind"] == "count")
        for name, kind, origin, cells in zip(*about, zip(*rows, strict=True), strict=True)
    ]
