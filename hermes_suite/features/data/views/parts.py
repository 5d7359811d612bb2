"""What the views share."""

import re
from collections.abc import Mapping
from typing import Any

from ....core.command import Table


def table_of(found: Mapping[str, Any]) -> Table:
    """Money keeps the zeros that JSON drops."""
    from decimal import Decimal

    scales = [re.fullmatch(r"DECIMAL\(\d+, ?(\d+)\)", kind) for kind in found["types"]]
    rows = [
        [
            Decimal(f"{Decimal(str(cell)):.{scale[1]}f}") if scale and cell is not None else cell
            for cell, scale in zip(row, scales, strict=True)
        ]
        for row in found["rows"]
    ]
    return Table(found["columns"], rows)


def caveats(found: Mapping[str, Any]) -> list[str]:
    """Warnings first. A cut is one of them, except in a receipt from before there were any."""
    lines = [f"Watch out: {warning['text']}" for warning in found.get("warnings", ())]
    if "cut" in found and f"Watch out: {found['cut']}" not in lines:
        lines.append(found["cut"])
    return [
        *lines,
        *(f"Assumes: {text}" for text in found.get("assumes", ())),
        *found.get("notes", ()),
    ]


def remarks(found: Mapping[str, Any]) -> str:
    saved = found.get("saved", {})
    lines = [*caveats(found), *(f"Note: {note}" for note in saved.get("notes", ()))]
    lines += [f"Metric: {name} is {sql}" for name, sql in saved.get("metrics", {}).items()]
    return "\n".join(f"- {line}" for line in lines)
