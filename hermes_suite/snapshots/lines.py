"""Summarised changes as lines of text."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..core.words import counted, shortened

_LINES_SHOWN = 40


def change_lines(items: Iterable[Mapping[str, Any]], most: int = _LINES_SHOWN) -> list[str]:
    lines = []
    for item in items:
        size = f" ({counted(item['files'], 'file')})" if "files" in item else ""
        lines.append(f"  {item['change']} {item['path']}{size}")
        for sign, key in (("-", "removed"), ("+", "added")):
            lines += [f"    {sign} {shortened(entry, 74)}" for entry in item.get(key, ())]
        lines += [f"    {shortened(line, 76)}" for line in item.get("lines", ())]
    return lines if len(lines) <= most + 1 else [*lines[:most], f"  and {len(lines) - most:,} more"]
