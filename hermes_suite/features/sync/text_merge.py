"""Three-way merges of one file's content."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from ...host.home import brain

_MOST_LINES = 20_000

_Edit = tuple[int, int, tuple[bytes, ...]]
"""The base's lines from and up to, and what replaces them."""


def entries(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """A memory: what either side added is in, and what either removed is out."""
    old, one, other = map(brain.memory_entries, (base, ours, theirs))
    kept = (e for e in dict.fromkeys(one + other) if e not in old or (e in one and e in other))
    return brain.memory_file(kept)


def lines(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """None if both changed the same lines, or it is not text."""
    texts = base, ours, theirs
    if any(b"\0" in text or text.count(b"\n") > _MOST_LINES for text in texts):
        return None
    old, one, other = (text.splitlines() for text in texts)
    result: list[bytes] = []
    at, last_start = 0, -1
    for start, end, new in sorted({*_edits(old, one), *_edits(old, other)}):
        if start < at or start == last_start:
            return None
        result += [*old[at:start], *new]
        at, last_start = end, start
    newline = b"\r\n" if changed(*(b"\r\n" in text for text in texts)) else b"\n"
    ending = newline * changed(*(text.endswith(b"\n") for text in texts))
    return newline.join(result + old[at:]) + ending


def changed(base: int, ours: int, theirs: int) -> int:
    return theirs if ours == base else ours


def _edits(old: Sequence[bytes], new: Sequence[bytes]) -> list[_Edit]:
    steps = SequenceMatcher(None, old, new, autojunk=len(old) > 2000).get_opcodes()
    return [(i, j, tuple(new[k:m])) for tag, i, j, k, m in steps if tag != "equal"]
