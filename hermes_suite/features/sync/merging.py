"""The three-way merge of trees. A version that loses is kept, at conflicts/ID/PATH."""

from collections.abc import Mapping

from ...host.home import brain
from ...snapshots.diff import content
from ...vault import trees
from ...vault.store import Vault
from ...vault.trees import FILE, Entry, folders_of
from . import text_merge

CONFLICTS = "conflicts"
DELETED = "deleted-"
"""Starts the ID of a conflict whose other version is no file at all."""


def merged(vault: Vault, base: str, ours: str, theirs: str) -> str:
    """A conflict that one side lacks is one that it never had, since settling leaves a mark."""
    in_conflicts = (
        change
        for side in (ours, theirs)
        for change in trees.file_changes(vault, base, side, lambda path: path.startswith(CONFLICTS))
    )
    base = trees.edited(vault, base, {c.path: None for c in in_conflicts if not c.after})
    edits = {change.path: change.after for change in trees.file_changes(vault, base, theirs)}
    return with_edits(vault, base, ours, edits)


def settled(vault: Vault) -> Entry:
    """Takes the place of a conflict's other version once the owner has decided."""
    return Entry(FILE, 0, 0, vault.put(b""))


def with_edits(vault: Vault, base: str, ours: str, theirs: Mapping[str, Entry | None]) -> str:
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
            edits[path] = entry if mine == settled(vault) else mine
        elif mine and entry and mine != entry:
            if both := _merged_file(vault, path, old, mine, entry):
                edits[path] = both
            else:
                edits[f"{CONFLICTS}/{entry.id}/{path}"] = entry
        elif mine != entry and (kept := mine or entry):
            if path in brain.MEMORY_LIMITS:
                edits[path] = _merged_file(vault, path, old, kept, None)
            else:
                edits[path] = edits[f"{CONFLICTS}/{DELETED}{kept.id}/{path}"] = kept
    return trees.edited(vault, ours, edits)


def _merged_file(
    vault: Vault, path: str, old: Entry | None, one: Entry, other: Entry | None
) -> Entry | None:
    if other and (one.kind, one.id) == (other.kind, other.id):
        return one._replace(mode=text_merge.changed((old or other).mode, one.mode, other.mode))
    if any(entry and entry.kind != FILE for entry in (old, one, other)):
        return None
    texts = [content(vault, entry) for entry in (old, one, other)]
    if path in brain.MEMORY_LIMITS:
        text = text_merge.entries(*texts)
    elif not old or brain.record_of(path) or (by_line := text_merge.lines(*texts)) is None:
        return None
    else:
        text = by_line
    mode = text_merge.changed(old.mode, one.mode, other.mode) if old and other else one.mode
    return Entry(FILE, mode, len(text), vault.put(text))
