"""Three-way merges of one file's content. Written here, since the library merge3 is GPL."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from ...host.home import brain

_MOST_LINES = 20_000

Value = TypeVar("Value")
_Edit = tuple[int, int, tuple[bytes, ...]]
"""The base's lines from and up to, and what replaces them, without line endings."""


def merge_values(base: Value, ours: Value, theirs: Value) -> Value:
    return theirs if ours == base else ours


def join_entries(ours: bytes, theirs: bytes) -> bytes:
    return merge_entries(b"", ours, theirs)[0]


def merge_entries(base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, list[tuple[str, str]]]:
    """A memory: what either side added is in, and what either removed is out.

    Where both rewrote one entry, ours is in. Each such pair, ours and theirs, is returned too.
    """
    old, one, other = map(brain.memory_entries, (base, ours, theirs))
    mine, yours = _rewrites(old, one), _rewrites(old, other)
    conflicts = [
        (mine[entry], yours[entry])
        for entry in mine
        if entry in yours and mine[entry] not in other and yours[entry] not in one
    ]
    out = {e for e in old if e not in one or e not in other} | {lost for _, lost in conflicts}
    return brain.memory_file(e for e in dict.fromkeys(one + other) if e not in out), conflicts


def _rewrites(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """What each removed entry became: the new one that says much the same, or took its place."""
    gone, added = [e for e in old if e not in new], [e for e in new if e not in old]
    pairs = {(before, after): _overlap(before, after) for before in gone for after in added}
    in_place = {
        (before, after)
        for tag, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if tag == "replace"
        for before in old[i:j]
        for after in new[k:m]
    }
    found: dict[str, str] = {}
    for (before, after), overlap in sorted(pairs.items(), key=lambda pair: -pair[1]):
        is_free = before not in found and after not in found.values()
        if is_free and (overlap >= 0.5 or (before, after) in in_place):
            found[before] = after
    return found


def _overlap(one: str, other: str) -> float:
    a, b = (set(re.findall(r"\w+", text.casefold())) for text in (one, other))
    return len(a & b) / max(len(a | b), 1)


def merge_lines(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Each line keeps its own ending. None if both changed the same lines, or it is not text."""
    if any(b"\0" in text or text.count(b"\n") > _MOST_LINES for text in (base, ours, theirs)):
        return None
    (my_edits, mine), (your_edits, yours) = _compare(base, ours), _compare(base, theirs)
    old = base.splitlines(keepends=True)
    kept = list(map(merge_values, old, mine, yours))
    result: list[bytes] = []
    at, last_start = 0, -1
    for (start, end, _), new in sorted((your_edits | my_edits).items()):
        if start < at or start == last_start:
            return None
        result += [*kept[at:start], *new]
        at, last_start = end, start
    result += kept[at:]
    for number, line in enumerate(result[:-1]):
        if not line.endswith((b"\n", b"\r")):  # it was the last line on its side
            result[number] += b"\r\n" if result[number - 1].endswith(b"\r\n") else b"\n"
    return b"".join(result)


def _compare(base: bytes, side: bytes) -> tuple[dict[_Edit, list[bytes]], list[bytes]]:
    """A side's edits with their whole lines, and the base's lines with that side's endings."""
    old, new = base.splitlines(), side.splitlines()
    kept, whole = base.splitlines(keepends=True), side.splitlines(keepends=True)
    edits = {}
    for tag, i, j, k, m in SequenceMatcher(None, old, new, autojunk=len(old) > 2000).get_opcodes():
        if tag == "equal":
            kept[i:j] = whole[k:m]
        else:
            edits[i, j, tuple(new[k:m])] = whole[k:m]
    return edits, kept
