"""Analyses, charts and what is kept."""

from collections.abc import Mapping
from typing import Any

from ....core.command import Result, Table, View
from ....core.text import join_items, pluralize, truncate
from ..wording import figure
from . import querying
from .parts import remarks, table_of

_BAR, _MOST_BARS = 24, 30
_WIDTH, _NARROWED = 80, 18


def analysis(found: Result) -> View:
    yield found["summary"]
    yield remarks(found)
    for finding in (f for f in (found, *found["findings"]) if f["rows"]):
        yield f"{finding['title']} (receipt {finding['receipt']})"
        yield from _in_parts(table_of(finding))
    yield "; ".join(
        f"{role}: {join_items(names)}" for role, names in found.get("roles", {}).items()
    )


def _in_parts(table: Table) -> View:
    """Too wide a table is set in parts, each with the first column."""
    from decimal import Decimal

    rows = [
        [Decimal(figure(c).replace(",", "")) if isinstance(c, float) else c for c in row]
        for row in table.rows
    ]
    widths = [
        max(len(name), *(min(len(str(row[n])), _NARROWED) for row in rows)) + 2
        for n, name in enumerate(table.columns)
    ]
    parts = [[0]]
    for place in range(1, len(widths)):
        if sum(widths[n] for n in (*parts[-1], place)) > _WIDTH and len(parts[-1]) > 1:
            parts.append([0])
        parts[-1].append(place)
    for part in parts:
        yield Table([table.columns[n] for n in part], [[row[n] for n in part] for row in rows])


def explained(found: Result) -> View:
    yield f"How {found['explains']} is worked out (receipt {found['receipt']})"
    yield table_of(found)
    yield remarks(found)
    yield "\n".join(f"- {idea}" for idea in found["ideas"])


def built(found: Result) -> View:
    yield found["sql"]
    yield from querying.result(found)


def written(found: Result) -> View:
    rows = f"{pluralize(found['row_count'], 'row')} " if "row_count" in found else ""
    yield f"Wrote {rows}to:\n  {found['path']}"
    yield remarks(found)
    yield "\n".join(f"- Not traced: {n['text']}, {n['reason']}" for n in found.get("flagged", ()))


def charted(found: Result) -> View:
    if "path" in found:
        yield from written(found)
        return
    chart = found["chart"]
    yield chart["title"]
    yield (
        _bars(chart)
        if "series" in chart
        else "\n".join(f"{t['label']}: {t['value']}" for t in chart["tiles"])
    )
    yield f"{chart['caption']} For a picture, add --out chart.png"


def _bars(chart: Mapping[str, Any]) -> Table:
    several = len(chart["series"]) > 1
    points = [
        (f"{label}, {series['name']}" if several else str(label), series["values"][n])
        for n, label in enumerate(chart["x"][: len(chart["series"][0]["values"])])
        for series in chart["series"]
    ]
    reach = max(abs(value or 0) for _, value in points) or 1
    rows = [
        (
            truncate(label, 36),
            figure(value),
            ("█" if value > 0 else "▒") * round(_BAR * abs(value) / reach),
        )
        for label, value in points[:_MOST_BARS]
        if value is not None
    ]
    rows += [(f"and {len(points) - _MOST_BARS:,} more", "", "")] * (len(points) > _MOST_BARS)
    return Table((chart["x_label"], chart["y_label"], ""), rows)


def catalog(found: Result) -> View:
    shown = {
        "tables": ("name", "path", "health"),
        "metrics": ("id", "name", "expression"),
        "notes": ("id", "column", "text", "by"),
        "merges": ("id", "path", "column", "spellings"),
    }
    for key, fields in shown.items():
        if found[key]:
            yield key.capitalize()
            yield Table(fields, [[entry.get(field) for field in fields] for entry in found[key]])
    yield "" if any(found[key] for key in shown) else "Nothing is kept yet. Open a file first."
