"""Summarised changes as lines of text."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..core.text import pluralize, truncate

_LINES_SHOWN = 40


def change_lines(items: Iterable[Mapping[str, Any]], most: int = _LINES_SHOWN) -> list[str]:
    lines = []
    for item in items:
        size = f" ({pluralize(item['files'], 'file')})" if "files" in item else ""
        lines.append(f"  {item['change']} {item['path']}{size}")
        for sign, key in (("-", "removed"), ("+", "added")):
            lines += [f"    {sign} {truncate(entry, 74)}" for entry in item.get(key, ())]
        lines += [f"    {truncate(line, 76)}" for line in item.get("lines", ())]
    return lines if len(lines) <= most + 1 else [*lines[:most], f"  and {len(lines) - most:,} more"]
