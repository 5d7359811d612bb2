"""Works out what a restore would do. The preview shows this plan, and the restore follows it."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..core.errors import SuiteError
from ..core.profile import Profile
from ..core.words import listed, moment, shortened
from ..host.files import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import FILE, FOLDER, LINK, SKIPPED, Change, Entry
from . import cautions, describing, links, systems, timeline
from .lines import change_lines
from .selecting import Selection, select
from .timeline import Checkpoint

EVERY_CONVERSATION, EVERY_ENTRY = "*", "all"


class Request(NamedTuple):
    checkpoint: str
    paths: Sequence[str] = ()
    entry: str = ""
    """Words from one memory entry, to bring back alone, or `EVERY_ENTRY` that is gone."""
    conversation: str = ""
    undo: bool = False
    """`checkpoint` is then the outcome of a restore, which is to be reversed."""


class Plan(NamedTuple):
    source: Checkpoint
    changes: list[Change]
    conversation: str
    """A session id, `EVERY_CONVERSATION`, or empty."""
    notes: list[str]
    skipped: list[str]
    links: dict[str, str]
    """Those that are written through."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(
            repr((self.source.id, self.changes, self.conversation)).encode()
        ).hexdigest()

    def preview(self, vault: Vault) -> str:
        items = describing.summarise(vault, self.changes)
        verbs = {"added": "bring back", "deleted": "DELETE", "changed": "change back"}
        lines = change_lines(
            item | {"change": verbs.get(item["change"], item["change"])} for item in items
        )
        heading = f"From checkpoint {self.source.id} of {moment(self.source.time)}:"
        nothing = ["  nothing differs"] * (not lines and not self.conversation)
        return "\n".join([heading, *lines, *nothing, *self.notes, *self.skipped])


def plan(vault: Vault, profile: Profile, request: Request, live: str) -> Plan:
    """`live` is the tree of the brain as it is now."""
    source, linked = timeline.find(vault, request.checkpoint), brain.linked_parts(profile.home)
    conversation = request.conversation or EVERY_CONVERSATION * ("history" in request.paths)
    if request.undo:
        assert source.restore
        outcome, conversation = source, source.restore["conversation"]
        source = timeline.find(vault, source.restore["before"])
        changes = _undone(vault, profile, source, outcome, live)
    else:
        changes = _requested(vault, profile, request, source, live)
    through = links.shared(source.links, linked)
    blocked = dict(_obstacles(changes, {p: to for p, to in linked.items() if p not in through}))
    if not request.undo and _has_unreadable_config(vault, changes):
        blocked[brain.CONFIG] = "it was not stored: it was not valid YAML then"
    untouched = Selection(list(blocked))
    changes = [change for change in changes if not (blocked and untouched.covers(change.path))]
    notes = [
        *cautions.overfull(vault, profile, changes),
        *cautions.not_covered(vault, profile, source, changes),
        *cautions.about_links(source, through, changes),
    ]
    if conversation:
        from .history_choosing import choose, what_goes

        conversation, fate = choose(vault, source, conversation, must_exist=not request.undo)
        notes[:0] = filter(None, [fate, what_goes(vault, profile, source, conversation)])
    skipped = [f"{path} is left as it is, since {why}." for path, why in blocked.items()]
    return Plan(source, changes, conversation, notes, skipped, through)


def _requested(
    vault: Vault, profile: Profile, request: Request, source: Checkpoint, live: str
) -> list[Change]:
    paths = [path for path in request.paths if path != "history"]
    if request.entry:
        selection = select(vault, profile, paths, [source.tree])
        return _lost_entries(vault, source, selection, request.entry, live)
    if not paths and (request.paths or request.conversation):
        return []
    selection = select(vault, profile, paths, [source.tree, live])
    linked = brain.linked_parts(profile.home)
    giving_way = (
        path
        for path in linked.keys() - links.shared(source.links, linked).keys()
        if selection.covers(path)
        and trees.lookup(vault, live, path) != trees.lookup(vault, source.tree, path)
    )
    live = links.unfollowed(vault, profile.home, live, linked, giving_way)
    return _towards(vault, source.tree, selection, live)


def _undone(
    vault: Vault, profile: Profile, before: Checkpoint, after: Checkpoint, live: str
) -> list[Change]:
    replaced = {path for path, _ in (before.links or {}).items() ^ (after.links or {}).items()}
    states = (
        (before.tree, before.links),
        (after.tree, after.links),
        (live, brain.linked_parts(profile.home)),
    )
    return _reversal(vault, *(links.unfollowed(vault, profile.home, *s, replaced) for s in states))


def _obstacles(changes: Sequence[Change], new_links: links.Links) -> Iterator[tuple[str, str]]:
    for path, before, after in changes:
        for entry in (before, after):
            if entry and entry.kind == SKIPPED:
                yield path, f"it was not stored: {entry.id}"
    for path in systems.impossible(change.path for change in changes):
        yield path, "this system allows no such name"
    for link, target in new_links.items():
        reached = [c for c in changes if f"{c.path}/".startswith(f"{link}/")]
        if reached and not any(
            c.path == link and c.before and c.before.kind == LINK for c in reached
        ):
            yield (
                link,
                f"it now leads to {target}, unlike then. Restoring all of it replaces the link",
            )


def _has_unreadable_config(vault: Vault, changes: Sequence[Change]) -> bool:
    for change in (change for change in changes if change.path == brain.CONFIG):
        from ..host.files.config_masking import UNREADABLE

        return describing.content(vault, change.after) == UNREADABLE.encode()
    return False


def _towards(vault: Vault, goal: str, selection: Selection, live: str) -> list[Change]:
    """The selected changes, and those that make room: a missing folder, a link in its place."""
    found = list(trees.changes(vault, live, goal, selection.leads_to))
    needed = trees.folders_of(c.path for c in found if c.after and selection.covers(c.path))

    def makes_room(change: Change) -> bool:
        is_folder = change.before and change.before.kind == FOLDER
        return not is_folder and change.path in needed

    return [change for change in found if selection.covers(change.path) or makes_room(change)]


def _entries(vault: Vault, tree: str, path: str) -> list[str]:
    return describing.entries(vault, trees.lookup(vault, tree, path))


def _lost_entries(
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
        several = listed((shortened(entry, 50) for _, entry in missing), 4)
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
    room = [c for c in _towards(vault, source, Selection([path]), live) if c.path != path]
    return [*room, change] if change.before != change.after else []


def _reversal(vault: Vault, before: str, after: str, live: str) -> list[Change]:
    """Only what the restore touched. A memory that has grown since keeps its new entries."""
    touched = [change.path for change in trees.changes(vault, after, before)]
    since = {change.path for change in trees.changes(vault, after, live)}
    merged = [path for path in brain.MEMORY_LIMITS if path in touched and path in since]
    exact = set(touched) - set(merged)
    tops = [path for path in exact if path.rpartition("/")[0] not in exact]
    found = _towards(vault, before, Selection(tops), live) if tops else []
    # What has since been added to a folder that the restore made is not the restore's.
    others = {c.path for c in found if c.path not in exact and not c.after}.union(merged)
    holding = trees.folders_of(others)
    changes = [c for c in found if c.path not in others and (c.after or c.path not in holding)]
    for path in merged:
        old, restored = set(_entries(vault, before, path)), set(_entries(vault, after, path))
        changes += _merged(vault, path, before, live, old - restored, restored - old)
    return list(dict.fromkeys(changes))
