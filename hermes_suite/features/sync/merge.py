"""The three-way merge of trees. A version that loses is kept, at conflicts/ID/PATH."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from ...host.home import brain
from ...snapshots.diff import content
from ...vault import trees
from ...vault.store import Vault
from ...vault.trees import FILE, Entry, folders_of

CONFLICTS = "conflicts"
DELETED = "deleted-"
"""Starts the ID of a conflict whose other version is no file at all."""


def merge_trees(vault: Vault, base: str, ours: str, theirs: str) -> str:
    """A conflict that one side lacks is one that it never had, since settling leaves a mark."""
    in_conflicts = (
        change
        for side in (ours, theirs)
        for change in trees.file_changes(vault, base, side, lambda path: path.startswith(CONFLICTS))
    )
    base = trees.edited(vault, base, {c.path: None for c in in_conflicts if not c.after})
    edits = {change.path: change.after for change in trees.file_changes(vault, base, theirs)}
    return merge_edits(vault, base, ours, edits)


def settled_mark(vault: Vault) -> Entry:
    """Takes the place of a conflict's other version once the owner has decided."""
    return Entry(FILE, 0, 0, vault.put(b""))


def merge_edits(vault: Vault, base: str, ours: str, theirs: Mapping[str, Entry | None]) -> str:
    """`theirs` are edits of `base`. In a conflict ours stays in place, unless it is a deletion."""
    own = {change.path: change for change in trees.file_changes(vault, base, ours)}
    files = {path for path, change in own.items() if change.after}
    folders = folders_of(files)
    edits: dict[str, Entry | None] = {}
    for path, entry in theirs.items():
        if path not in own:
            clashes = entry and files and (path in folders or files & folders_of([path]))
            edits[f"{CONFLICTS}/{entry.id}/{path}" if entry and clashes else path] = entry
            continue
        _, old, mine = own[path]
        if path.startswith(f"{CONFLICTS}/"):
            edits[path] = entry if mine == settled_mark(vault) else mine
        elif mine and entry and mine != entry:
            if both := _merge_file(vault, path, old, mine, entry):
                edits[path] = both
            else:
                edits[f"{CONFLICTS}/{entry.id}/{path}"] = entry
        elif mine != entry and (kept := mine or entry):
            if path in brain.MEMORY_LIMITS:
                edits[path] = _merge_file(vault, path, old, kept, None)
            else:
                edits[path] = edits[f"{CONFLICTS}/{DELETED}{kept.id}/{path}"] = kept
    return trees.edited(vault, ours, edits)


def _merge_file(
    vault: Vault, path: str, old: Entry | None, one: Entry, other: Entry | None
) -> Entry | None:
    if other and (one.kind, one.id) == (other.kind, other.id):
        return one._replace(mode=merge_values((old or other).mode, one.mode, other.mode))
    if any(entry and entry.kind != FILE for entry in (old, one, other)):
        return None
    texts = [content(vault, entry) for entry in (old, one, other)]
    if path in brain.MEMORY_LIMITS:
        text = merge_entries(*texts)
    elif not old or brain.record_of(path) or (by_line := merge_lines(*texts)) is None:
        return None
    else:
        text = by_line
    mode = merge_values(old.mode, one.mode, other.mode) if old and other else one.mode
    return Entry(FILE, mode, len(text), vault.put(text))


_MOST_LINES = 20_000

_Edit = tuple[int, int, tuple[bytes, ...]]
"""The base's lines from and up to, and what replaces them."""


def merge_entries(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """A memory: what either side added is in, and what either removed is out."""
    old, one, other = map(brain.memory_entries, (base, ours, theirs))
    kept = (e for e in dict.fromkeys(one + other) if e not in old or (e in one and e in other))
    return brain.memory_file(kept)


def merge_lines(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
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
    newline = b"\r\n" if merge_values(*(b"\r\n" in text for text in texts)) else b"\n"
    ending = newline * merge_values(*(text.endswith(b"\n") for text in texts))
    return newline.join(result + old[at:]) + ending


def merge_values(base: int, ours: int, theirs: int) -> int:
    return theirs if ours == base else ours


def _edits(old: Sequence[bytes], new: Sequence[bytes]) -> list[_Edit]:
    steps = SequenceMatcher(None, old, new, autojunk=len(old) > 2000).get_opcodes()
    return [(i, j, tuple(new[k:m])) for tag, i, j, k, m in steps if tag != "equal"]
