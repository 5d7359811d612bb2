"""The changes that take the live brain back: to a tree, by memory entry, or before a restore."""

from ..core.errors import SuiteError
from ..core.text import join_items, truncate
from ..host.home import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import FILE, FOLDER, Change, Entry
from . import describing
from .selecting import Selection
from .timeline import Checkpoint

EVERY_ENTRY = "all"


def towards(vault: Vault, goal: str, selection: Selection, live: str) -> list[Change]:
    """The selected changes, and those that make room: a missing folder, a link in its place."""
    found = list(trees.changes(vault, live, goal, selection.leads_to))
    needed = trees.folders_of(c.path for c in found if c.after and selection.covers(c.path))

    def makes_room(change: Change) -> bool:
        is_folder = change.before and change.before.kind == FOLDER
        return not is_folder and change.path in needed

    return [change for change in found if selection.covers(change.path) or makes_room(change)]


def _entries(vault: Vault, tree: str, path: str) -> list[str]:
    return describing.entries(vault, trees.lookup(vault, tree, path))


def lost_entries(
    vault: Vault, source: Checkpoint, selection: Selection, words: str, live: str
) -> list[Change]:
    wanted = "" if words == EVERY_ENTRY else " ".join(words.casefold().split())
    matches = [
        (path, entry)
        for path in filter(selection.covers, brain.MEMORY_LIMITS)
        for entry in dict.fromkeys(_entries(vault, source.tree, path))
        if wanted in " ".join(entry.casefold().split())
    ]
    if not matches:
        raise SuiteError(
            f"No memory entry in {source.id} holds {words!r}. "
            "To find one that did: hermes suite checkpoints log --text WORDS"
        )
    missing = [(path, entry) for path, entry in matches if entry not in _entries(vault, live, path)]
    if len(missing) > 1 and wanted:
        several = join_items((truncate(entry, 50) for _, entry in missing), 4)
        raise SuiteError(f"Several entries hold that: {several}. Give more words.")
    back = {path: {entry for file, entry in missing if file == path} for path, _ in missing}
    merged = (_merged(vault, path, source.tree, live, back[path], set()) for path in back)
    return list(dict.fromkeys(change for changes in merged for change in changes))


def _merged(
    vault: Vault, path: str, source: str, live: str, back: set[str], gone: set[str]
) -> list[Change]:
    """The live memory without `gone`, and with each of `back` after the entry it used to follow."""
    entries = [entry for entry in _entries(vault, live, path) if entry not in gone]
    at = 0
    for entry in _entries(vault, source, path):
        if entry in back and entry not in entries:
            entries.insert(at, entry)
        at = entries.index(entry) + 1 if entry in entries else at
    current, content = trees.lookup(vault, live, path), brain.memory_file(entries)
    if entries == _entries(vault, source, path):  # then byte for byte
        content = describing.content(vault, trees.lookup(vault, source, path))
    mode = current.mode if current and current.kind == FILE else 0o600
    change = Change(path, current, Entry(FILE, mode, len(content), vault.put(content)))
    room = [c for c in towards(vault, source, Selection([path]), live) if c.path != path]
    return [*room, change] if change.before != change.after else []


def reversal(vault: Vault, before: str, after: str, live: str) -> list[Change]:
    """Only what the restore touched. A memory that has grown since keeps its new entries."""
    touched = [change.path for change in trees.changes(vault, after, before)]
    since = {change.path for change in trees.changes(vault, after, live)}
    merged = [path for path in brain.MEMORY_LIMITS if path in touched and path in since]
    exact = set(touched) - set(merged)
    tops = [path for path in exact if path.rpartition("/")[0] not in exact]
    found = towards(vault, before, Selection(tops), live) if tops else []
    # What has since been added to a folder that the restore made is not the restore's.
    others = {c.path for c in found if c.path not in exact and not c.after}.union(merged)
    holding = trees.folders_of(others)
    changes = [c for c in found if c.path not in others and (c.after or c.path not in holding)]
    for path in merged:
        old, restored = set(_entries(vault, before, path)), set(_entries(vault, after, path))
        changes += _merged(vault, path, before, live, old - restored, restored - old)
    return list(dict.fromkeys(changes))
