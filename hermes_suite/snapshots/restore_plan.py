"""Works out what a restore would do. The preview shows this plan, and the restore follows it."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..core import settings
from ..core.errors import SuiteError
from ..core.profile import Profile
from ..core.text import format_time, join_items, truncate
from ..host.home import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import FILE, FOLDER, LINK, SKIPPED, Change, Entry
from . import diff, links, platform, timeline
from .conversations import EVERY_CONVERSATION, choose, describe_loss
from .links import Links
from .selection import Selection, select
from .timeline import Checkpoint
from .views import change_lines


class RestoreRequest(NamedTuple):
    checkpoint: str
    paths: Sequence[str] = ()
    entry: str = ""
    """Words from one memory entry, to bring back alone, or `EVERY_ENTRY` that is gone."""
    conversation: str = ""
    undo: bool = False
    """`checkpoint` is then the outcome of a restore, which is to be reversed."""


class RestorePlan(NamedTuple):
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
        items = diff.summarise(vault, self.changes)
        verbs = {"added": "bring back", "deleted": "DELETE", "changed": "change back"}
        lines = change_lines(
            item | {"change": verbs.get(item["change"], item["change"])} for item in items
        )
        heading = f"From checkpoint {self.source.id} of {format_time(self.source.time)}:"
        nothing = ["  nothing differs"] * (not lines and not self.conversation)
        return "\n".join([heading, *lines, *nothing, *self.notes, *self.skipped])


def plan_restore(vault: Vault, profile: Profile, request: RestoreRequest, live: str) -> RestorePlan:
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
        *overfull_notes(vault, profile, changes),
        *_gap_notes(vault, profile, source, changes),
        *_link_notes(source, through, changes),
    ]
    if conversation:
        conversation, fate = choose(vault, source, conversation, must_exist=not request.undo)
        notes[:0] = filter(None, [fate, describe_loss(vault, profile, source, conversation)])
    skipped = [f"{path} is left as it is, since {why}." for path, why in blocked.items()]
    return RestorePlan(source, changes, conversation, notes, skipped, through)


def _requested(
    vault: Vault, profile: Profile, request: RestoreRequest, source: Checkpoint, live: str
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
    live = links.unfollow(vault, profile.home, live, linked, giving_way)
    return _changes_towards(vault, source.tree, selection, live)


def _undone(
    vault: Vault, profile: Profile, before: Checkpoint, after: Checkpoint, live: str
) -> list[Change]:
    replaced = {path for path, _ in (before.links or {}).items() ^ (after.links or {}).items()}
    states = (
        (before.tree, before.links),
        (after.tree, after.links),
        (live, brain.linked_parts(profile.home)),
    )
    return _reversal(vault, *(links.unfollow(vault, profile.home, *s, replaced) for s in states))


def _obstacles(changes: Sequence[Change], new_links: links.Links) -> Iterator[tuple[str, str]]:
    for path, before, after in changes:
        for entry in (before, after):
            if entry and entry.kind == SKIPPED:
                yield path, f"it was not stored: {entry.id}"
    for path in platform.impossible_paths(change.path for change in changes):
        yield path, "this system allows no such name"
    replaced = {c.path for c in changes if c.before and c.before.kind == LINK}
    for link, target in new_links.items():
        is_reached = any(f"{c.path}/".startswith(f"{link}/") for c in changes)
        if is_reached and replaced.isdisjoint({link, *trees.folders_of([link])}):
            yield (
                link,
                f"it now leads to {target}, unlike then. Restoring all of it replaces the link",
            )


def _has_unreadable_config(vault: Vault, changes: Sequence[Change]) -> bool:
    for change in (change for change in changes if change.path == brain.CONFIG):
        from ..host.home.config_mask import UNREADABLE

        return diff.content(vault, change.after) == UNREADABLE.encode()
    return False


EVERY_ENTRY = "all"


def _changes_towards(vault: Vault, goal: str, selection: Selection, live: str) -> list[Change]:
    """The selected changes, and those that make room: a missing folder, a link in its place."""
    found = list(trees.changes(vault, live, goal, selection.leads_to))
    needed = trees.folders_of(c.path for c in found if c.after and selection.covers(c.path))

    def makes_room(change: Change) -> bool:
        is_folder = change.before and change.before.kind == FOLDER
        return not is_folder and change.path in needed

    return [change for change in found if selection.covers(change.path) or makes_room(change)]


def _memory_entries(vault: Vault, tree: str, path: str) -> list[str]:
    return diff.entries(vault, trees.lookup(vault, tree, path))


def _lost_entries(
    vault: Vault, source: Checkpoint, selection: Selection, words: str, live: str
) -> list[Change]:
    wanted = "" if words == EVERY_ENTRY else " ".join(words.casefold().split())
    matches = [
        (path, entry)
        for path in filter(selection.covers, brain.MEMORY_LIMITS)
        for entry in dict.fromkeys(_memory_entries(vault, source.tree, path))
        if wanted in " ".join(entry.casefold().split())
    ]
    if not matches:
        raise SuiteError(
            f"No memory entry in {source.id} holds {words!r}. "
            "To find one that did: hermes suite checkpoints log --text WORDS"
        )
    missing = [
        (path, entry) for path, entry in matches if entry not in _memory_entries(vault, live, path)
    ]
    if len(missing) > 1 and wanted:
        several = join_items((truncate(entry, 50) for _, entry in missing), 4)
        raise SuiteError(f"Several entries hold that: {several}. Give more words.")
    back = {path: {entry for file, entry in missing if file == path} for path, _ in missing}
    merged = (_merge_memory(vault, path, source.tree, live, back[path], set()) for path in back)
    return list(dict.fromkeys(change for changes in merged for change in changes))


def _merge_memory(
    vault: Vault, path: str, source: str, live: str, back: set[str], gone: set[str]
) -> list[Change]:
    """The live memory without `gone`, and with each of `back` after the entry it used to follow."""
    entries = [entry for entry in _memory_entries(vault, live, path) if entry not in gone]
    at = 0
    for entry in _memory_entries(vault, source, path):
        if entry in back and entry not in entries:
            entries.insert(at, entry)
        at = entries.index(entry) + 1 if entry in entries else at
    current, content = trees.lookup(vault, live, path), brain.memory_file(entries)
    if entries == _memory_entries(vault, source, path):  # then byte for byte
        content = diff.content(vault, trees.lookup(vault, source, path))
    mode = current.mode if current and current.kind == FILE else 0o600
    change = Change(path, current, Entry(FILE, mode, len(content), vault.put(content)))
    room = [c for c in _changes_towards(vault, source, Selection([path]), live) if c.path != path]
    return [*room, change] if change.before != change.after else []


def _reversal(vault: Vault, before: str, after: str, live: str) -> list[Change]:
    """Only what the restore touched. A memory that has grown since keeps its new entries."""
    touched = [change.path for change in trees.changes(vault, after, before)]
    since = {change.path for change in trees.changes(vault, after, live)}
    merged = [path for path in brain.MEMORY_LIMITS if path in touched and path in since]
    exact = set(touched) - set(merged)
    tops = [path for path in exact if path.rpartition("/")[0] not in exact]
    found = _changes_towards(vault, before, Selection(tops), live) if tops else []
    # What has since been added to a folder that the restore made is not the restore's.
    others = {c.path for c in found if c.path not in exact and not c.after}.union(merged)
    holding = trees.folders_of(others)
    changes = [c for c in found if c.path not in others and (c.after or c.path not in holding)]
    for path in merged:
        old, restored = (
            set(_memory_entries(vault, before, path)),
            set(_memory_entries(vault, after, path)),
        )
        changes += _merge_memory(vault, path, before, live, old - restored, restored - old)
    return list(dict.fromkeys(changes))


def _gap_notes(
    vault: Vault, profile: Profile, source: Checkpoint, changes: Sequence[Change]
) -> Iterator[str]:
    """What someone might expect this restore to bring back."""
    arriving = tuple(f"{c.path}/" for c in changes if c.after and not c.before)
    gone = [
        p for p in source.withheld if p.startswith(arriving) and not (profile.home / p).exists()
    ]
    if gone:
        yield f"Credentials and databases are not stored, so these stay lost: {join_items(gone)}."
    for name, entry in trees.read(vault, source.tree).items():
        if entry.kind == trees.LINK:
            yield f"{name} was a link then, and what it led to is not stored."


def _link_notes(source: Checkpoint, through: Links, changes: Sequence[Change]) -> Iterator[str]:
    for link, target in (source.links or {}).items():
        reached = (c for c in changes if f"{c.path}/".startswith(f"{link}/"))
        if any(not c.after or c.after.kind != trees.LINK for c in reached):
            yield (
                f"{link} is a link, so this is written to {target}."
                if link in through
                else f"{link} was a link to {target} then. It comes back as a copy."
            )


def overfull_notes(vault: Vault, profile: Profile, changes: Sequence[Change]) -> list[str]:
    notes = []
    for path, _, after in changes:
        if path in brain.MEMORY_LIMITS and after:
            key, limit = brain.MEMORY_LIMITS[path]
            as_hermes_counts = brain.memory_file(diff.entries(vault, after))
            size = len(as_hermes_counts.decode(errors="replace"))
            if size > limit and size > _configured(profile, key, limit):
                notes.append(
                    f"{path} will be over Hermes's limit. The agent must shorten it to add more."
                )
    return notes


def _configured(profile: Profile, key: str, default: int) -> int:
    try:
        return int(settings.section(profile.config, "memory").get(key, default))
    except (SuiteError, TypeError, ValueError):
        return default
