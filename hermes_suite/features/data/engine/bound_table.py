"""What a table name means for one request, and what a receipt says about that."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ....core.sql import identifier, literal
from ....core.text import join_items
from ..readers.report import Column, TableReport
from .cache import Entry, Opened
from .protocol import Merge


@dataclass(frozen=True)
class Bound:
    entry: Entry
    opened: Opened
    number: int
    guessed: bool
    """Whether the file was named, and not one of its sheets."""
    approved: Sequence[Merge]
    """For any table of the file."""

    @cached_property
    def table(self) -> TableReport:
        return with_merges(self.opened.tables[self.number], self.approved)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.table.columns]

    @property
    def unchecked(self) -> bool:
        return self.table.rows is None

    def merges(self, column: Column) -> list[Merge]:
        return _merges(self.table, column, self.approved)

    def view(self, rows: str, named: Collection[str]) -> str:
        """The rows with their merges applied, and with the other names that a query uses."""
        columns = self.table.columns
        layers = [_respelled(c.name, merges) for c in columns if (merges := self.merges(c))]
        if layers:
            rows = f"(SELECT * REPLACE ({', '.join(layers)}) FROM {rows})"
        aliased = [(c.name, a) for c in columns for a in c.aliases if a.lower() in named]
        aliases = "".join(f", {identifier(own)} AS {identifier(a)}" for own, a in aliased)
        return f"SELECT *{aliases} FROM {rows}"


def with_merges(table: TableReport, approved: Sequence[Merge]) -> TableReport:
    """The report as it is with the merges applied."""

    def respelled(column: Column) -> Column:
        if not (merges := _merges(table, column, approved)):
            return column
        spellings = _in_turn(merges)
        groups = dict.fromkeys(spellings.get(group, group) for group in column.groups)
        return replace(column, groups=list(groups), note=column.note if column.doubt else "")

    return replace(table, columns=list(map(respelled, table.columns)))


def _merges(table: TableReport, column: Column, approved: Sequence[Merge]) -> list[Merge]:
    place = table.part, column.name, column.type
    return [merge for merge in approved if (merge["part"], merge["column"], "VARCHAR") == place]


def _in_turn(merges: Sequence[Merge]) -> dict[str, str]:
    """A later merge applies to what the earlier ones give."""
    spellings: dict[str, str] = {}
    for later in (merge["spellings"] for merge in merges):
        spellings = later | {old: later.get(new, new) for old, new in spellings.items()}
    return spellings


def _respelled(column: str, merges: Sequence[Merge]) -> str:
    name = identifier(column)
    cases = (f"WHEN {literal(old)} THEN {literal(new)}" for old, new in _in_turn(merges).items())
    return f"CASE {name} {' '.join(cases)} ELSE {name} END AS {name}"


def provenance(
    bound: Mapping[str, Bound], named: set[str], star: bool, metrics: Mapping[str, str]
) -> dict[str, Any]:
    """What a receipt keeps besides the result, and what the reader should be told with it."""
    every = [(b, column) for b in bound.values() for column in b.table.columns]
    used = [c for _, c in every if c.spellings & named or (star and c.doubt)]
    merges = {m["id"]: m for b, c in every if star or c.spellings & named for m in b.merges(c)}
    notes = [note for b in bound.values() for note in b.table.notes]
    for b in bound.values():
        if b.guessed and len(b.opened.tables) > 1:
            others = join_items(t.part for n, t in enumerate(b.opened.tables) if n != b.number)
            notes.append(f"This is {b.table.part}, the largest table. The file also has: {others}.")
    notes += [f'"{c.name}": {c.note}.' for c in used if c.doubt or c.caution]
    for merge in merges.values():
        pairs = join_items((f'"{old}" as "{new}"' for old, new in merge["spellings"].items()), 3)
        notes.append(f'"{merge["column"]}": merge {merge["id"]} reads {pairs}.')
    notes += [f"{name}() is {expression}." for name, expression in metrics.items()]
    return {
        "groups": {column.name.lower(): column.groups for column in used if column.groups},
        "titles": " ".join(b.table.titles for b in bound.values()).strip(),
        "fingerprints": {k: v for b in bound.values() for k, v in b.opened.fingerprints.items()},
        "merges": list(merges),
        "metrics": dict(metrics),
        "read": {
            name: {"rows": b.table.rows, "columns": b.names, "read_as": b.table.how}
            for name, b in bound.items()
        },
        "named": [column.name for column in used],
        "notes": list(dict.fromkeys(notes)),
        "partial": any(b.table.partial for b in bound.values()),
        "uncached": [b.entry.source for b in bound.values() if b.unchecked],
    }
