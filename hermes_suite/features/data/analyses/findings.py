"""What an analysis gives: a few sentences, and tables that hold every figure in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from ..engine.lineage import Origin
from ..engine.results import plain
from ..wording import Remark


class Heading(NamedTuple):
    """A column, with what the number check needs to know of it: see `Origin`."""

    name: str
    kind: str = ""
    factor: float = 1.0
    filters: tuple[tuple[str, str], ...] = ()


Headings = list[str | Heading]


def counts(*names: str) -> list[Heading]:
    return [Heading(name, "count") for name in names]


def percentage(name: str, kind: str = "quotient") -> Heading:
    return Heading(name, kind, 100)


@dataclass
class Finding:
    title: str
    columns: Sequence[str | Heading]
    rows: Sequence[Sequence[Any]]
    plot: Sequence[str] = ()
    """The column of labels, then those of values, where a chart would say something."""
    parameters: Sequence[float] = ()

    def to_json(self) -> dict[str, Any]:
        headings = [Heading(c) if isinstance(c, str) else c for c in self.columns]
        origins = (
            Origin(True, factor=h.factor, kind=h.kind, filters=frozenset(h.filters))
            for h in headings
        )
        return {
            "title": self.title,
            "columns": [heading.name for heading in headings],
            "types": [_type([row[n] for row in self.rows]) for n in range(len(headings))],
            "rows": [[plain(cell) for cell in row] for row in self.rows],
            "origins": [origin.to_json() for origin in origins],
            "parameters": self.parameters,
            "plot": self.plot,
        }


@dataclass
class Outcome:
    summary: str
    findings: list[Finding]
    remarks: list[Remark] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    """Further fields of the command's result."""

    def to_json(self) -> dict[str, Any]:
        shown = [f for number, f in enumerate(self.findings) if f.rows or not number]
        return {
            "summary": self.summary,
            "findings": [finding.to_json() for finding in shown],
            "remarks": [remark._asdict() for remark in self.remarks],
            "details": plain(self.details),
        }


def _type(cells: Sequence[object]) -> str:
    kinds = {type(cell) for cell in cells if cell is not None}
    if not kinds or kinds - {int, float, Decimal}:
        return "VARCHAR"
    if float in kinds:
        return "DOUBLE"
    scales = [-int(cell.as_tuple().exponent) for cell in cells if isinstance(cell, Decimal)]
    return f"DECIMAL(38,{max(0, *scales)})" if scales else "BIGINT"
