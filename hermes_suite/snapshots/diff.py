"""Changes as people think of them: skills, files and memory entries."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ..host.home import brain
from ..vault.store import Vault
from ..vault.trees import FILE, LINK, SKIPPED, Change, Entry, folders_of

_LARGEST_DIFFED = 300_000
_SINGLE_FILES = ("SOUL.md", brain.CONFIG, brain.JOBS)  # whose name alone says little
_LINES = 8

Mask = Callable[[str], str]
"""Hides secrets in a text, before it is cut or compared. `str` hides nothing."""


def content(vault: Vault, entry: Entry | None) -> bytes:
    return vault.get(entry.id) if entry and entry.kind in (FILE, LINK) else b""


def as_text(path: str, stored: bytes, mask: Mask) -> str:
    """An earlier release may have stored a whole file of credentials."""
    if mask is not str and stored and brain.is_credential(path, stored):
        return "(credentials)"
    return mask(stored.decode(errors="replace"))


def entries(vault: Vault, memory: Entry | None) -> list[str]:
    return brain.memory_entries(content(vault, memory))


def summarise(vault: Vault, changes: Sequence[Change], mask: Mask = str) -> list[dict[str, Any]]:
    """A skill or plugin that came or went whole is one item."""
    whole = {c.path for c in changes if c.is_folder and not (c.before and c.after)}
    whole &= {
        c.path.rpartition("/")[0] for c in changes if c.path.endswith(("/SKILL.md", "/plugin.yaml"))
    }
    items: dict[str, dict[str, Any]] = {}
    parents = {change.path.rpartition("/")[0] for change in changes}
    for change in changes:
        path, before, after = change
        how = "changed" if before and after else "added" if after else "deleted"
        owner = min(whole & folders_of([path]), default=None) if whole else None
        if owner:
            items[owner]["files"] += not change.is_folder
        elif path in whole:
            items[path] = {"path": path, "change": how, "files": 0}
        elif not (change.is_folder and path in parents and how != "changed"):
            items[path] = {"path": path, "change": how} | _details(vault, change, mask)
    return list(items.values())


def _details(vault: Vault, change: Change, mask: Mask) -> dict[str, Any]:
    path, before, after = change
    if after and after.kind == SKIPPED:
        return {"change": f"not stored: {after.id}"}
    if (
        before
        and after
        and before.mode != after.mode
        and (before.id == after.id or change.is_folder)
    ):
        return {"change": f"mode {before.mode:o} to {after.mode:o}"}
    if path not in brain.MEMORY_LIMITS:
        return (
            _first_lines(vault, change, mask) if before and after and path in _SINGLE_FILES else {}
        )
    old, new = entries(vault, before), entries(vault, after)
    return {
        "removed": [mask(e) for e in old if e not in new],
        "added": [mask(e) for e in new if e not in old],
    }


def _first_lines(vault: Vault, change: Change, mask: Mask) -> dict[str, Any]:
    lines = [line for line in patch(vault, [change], mask) if line[0] in "+-"][2:]
    more = [f"and {len(lines) - _LINES:,} more lines"] if len(lines) > _LINES else []
    return {"lines": [f"{line[0]} {line[1:]}" for line in lines[:_LINES]] + more}


def patch(vault: Vault, changes: Iterable[Change], mask: Mask = str) -> Iterator[str]:
    """A unified diff of the files that are text."""
    from difflib import unified_diff

    for path, before, after in changes:
        if max(entry.size for entry in (before, after) if entry) <= _LARGEST_DIFFED:
            old, new = content(vault, before), content(vault, after)
            if b"\0" not in old + new:
                texts = [as_text(path, version, mask) for version in (old, new)]
                a, b = (text.splitlines() for text in texts)
                yield from unified_diff(a, b, f"a/{path}", f"b/{path}", lineterm="")
                if a == b and old != new:
                    what = "hidden values" if texts[0] == texts[1] else "line endings"
                    yield f"Only {what} differ in {path}."
