"""Works out what a restore would do. The preview shows this plan, and the restore follows it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ..core import settings
from ..core.errors import SuiteError
from ..core.hashing import text_digest
from ..core.profile import Profile
from ..core.text import format_time, join_items, truncate
from ..host.home import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import FILE, FOLDER, LINK, SKIPPED, Change, Entry
from . import conversations, diff, links, platform, timeline
from .conversations import EVERY_CONVERSATION
from .links import Links
from .selection import Selection, select, skill_folder, with_whole_skills
from .timeline import Checkpoint
from .views import change_lines

EVERY_ENTRY = "all"


class RestoreRequest(NamedTuple):
    checkpoint: str
    paths: Sequence[str] = ()
    entry: str = ""
    """Words from one memory entry, to bring back alone, or `EVERY_ENTRY` that is gone."""
    conversation: str = ""
    undo: bool = False
    """`checkpoint` is then the outcome of a restore, which is to be reversed."""
    missing: bool = False
    """Only bring back what is gone, and change nothing else."""


class RestorePlan(NamedTuple):
    source: Checkpoint
    action: Literal["restore", "undo", "redo"]
    changes: list[Change]
    conversations: list[str]
    """Session ids, or `EVERY_CONVERSATION` alone."""
    notes: list[str]
    skipped: list[str]
    links: dict[str, str]
    """Those that are written through."""
    history_notes: str = ""
    """What it means for the conversations, which have no `changes` for the digest to cover."""

    @property
    def digest(self) -> str:
        return text_digest(repr((self.source.id, self.changes, self.history_notes)))

    def preview(self, vault: Vault, mask: diff.Mask = str) -> str:
        items = diff.summarise(vault, self.changes, mask)
        verbs = {"added": "bring back", "deleted": "DELETE", "changed": "change back"}
        lines = change_lines(
            item | {"change": verbs.get(item["change"], item["change"])} for item in items
        )
        lead = {"restore": "From", "undo": "Undo, back to", "redo": "Redo what you undid, back to"}
        when = format_time(self.source.time)
        heading = f"{lead[self.action]} checkpoint {self.source.id} of {when}:"
        if not (lines or self.conversations):
            lines = ["  nothing differs"]
        return "\n".join([heading, *lines, *self.notes, *self.skipped])


def plan_restore(
    vault: Vault, profile: Profile, request: RestoreRequest, live: Checkpoint, mask: diff.Mask = str
) -> RestorePlan:
    """`live` is the brain as it is now."""
    source = timeline.find(vault, request.checkpoint)
    action: Literal["restore", "undo", "redo"] = "restore"
    if request.undo:
        assert source.restore
        outcome, sessions = source, source.restore["conversation"].splitlines()
        was_an_undo = outcome.cause == timeline.UNDO and not source.restore.get("redo")
        action = "redo" if was_an_undo else "undo"
        source = timeline.find(vault, source.restore["before"])
        changes = _undo_changes(vault, profile, source, outcome, live)
    else:
        changes = _requested_changes(vault, profile, request, source, live, mask)
        sessions = _requested_sessions(vault, profile, request, source)
    through = links.shared(source.links, live.links)
    new_links = {path: to for path, to in (live.links or {}).items() if path not in through}
    blocked = dict(_obstacles(changes, new_links))
    blocked.update(_unprotected(changes, source, live))
    if not request.undo and _has_unreadable_config(vault, changes):
        blocked[brain.CONFIG] = "it was not stored: it was not valid YAML then"
    untouched = Selection(list(blocked))
    changes = [change for change in changes if not (blocked and untouched.covers(change.path))]
    history_notes = []
    if sessions:
        holder = conversations.checkpoint_holding(vault, source)
        history_notes = list(conversations.describe_restore(vault, profile, holder, sessions))
    notes = [
        *history_notes,
        *overfull_notes(vault, profile, changes),
        *_gap_notes(vault, profile, source, changes),
        *_link_notes(source, through, changes),
    ]
    skipped = [f"{path} is left as it is, since {why}." for path, why in blocked.items()]
    about_history = "\n".join([*sessions, *history_notes])
    return RestorePlan(source, action, changes, sessions, notes, skipped, through, about_history)


def _requested_sessions(
    vault: Vault, profile: Profile, request: RestoreRequest, source: Checkpoint
) -> list[str]:
    if not request.conversation and "history" not in request.paths:
        return []
    holder = conversations.checkpoint_holding(vault, source)
    if request.conversation not in ("", EVERY_CONVERSATION):
        session = conversations.find_session(vault, holder, request.conversation)
        is_there = request.missing and session in conversations.live_sessions(profile)
        return [] if is_there else [session]
    if request.missing:
        return conversations.missing_sessions(vault, profile, holder)
    return [EVERY_CONVERSATION]


def _requested_changes(
    vault: Vault,
    profile: Profile,
    request: RestoreRequest,
    source: Checkpoint,
    live: Checkpoint,
    mask: diff.Mask,
) -> list[Change]:
    paths = [path for path in request.paths if path != "history"]
    if request.entry:
        selection = select(vault, profile, paths, [source.tree])
        return _lost_entries(vault, source, selection, request.entry, live.tree, mask)
    if not paths and (request.paths or request.conversation):
        return []
    selection = select(vault, profile, paths, [source.tree, live.tree])
    selection = with_whole_skills(vault, selection, source.tree, live.tree)
    relinked = (
        path
        for path, target in (source.links or {}).items()
        if selection.covers(path)
        and not os.path.lexists(profile.home / path)
        and links.is_intact(vault, trees.lookup(vault, source.tree, path), Path(target))
    )
    goal = links.unfollow(vault, profile.home, source.tree, source.links, relinked)
    if request.missing:
        return _missing(vault, source.tree, goal, selection, live.tree)
    giving_way = (
        path
        for path in (live.links or {}).keys() - links.shared(source.links, live.links).keys()
        if selection.covers(path)
        and trees.lookup(vault, live.tree, path) != trees.lookup(vault, source.tree, path)
    )
    now = links.unfollow(vault, profile.home, live.tree, live.links, giving_way)
    changes = _changes_towards(vault, goal, selection, now)
    # That a checkpoint lacks one of these does not show that it was not there.
    spared = {
        change.path
        for change in changes
        if not change.after
        and (change.path in source.withheld or brain.is_memory_plugin_data(change.path))
    }
    spared |= trees.folders_of(spared)
    return [change for change in changes if change.after or change.path not in spared]


def _missing(vault: Vault, source: str, goal: str, selection: Selection, live: str) -> list[Change]:
    """Files, memory entries and whole skills. A skill that is there, moved or not, is left."""
    arriving = [c for c in _changes_towards(vault, goal, selection, live) if c.after]
    in_the_way = [c.path for c in arriving if c.before and not c.is_folder]
    skills = trees.changes(vault, source, live, Selection(["skills"]).leads_to)
    elsewhere = {brain.skill_of(c.path) for c in skills if c.after and not c.before} - {None}

    def is_lost(path: str) -> bool:
        if not (skill := skill_folder(vault, [source], path)):
            return True
        file = f"{skill}/SKILL.md"
        return not trees.lookup(vault, live, file) and brain.skill_of(file) not in elsewhere

    prefixes = tuple(f"{path}/" for path in in_the_way)
    lost = [c for c in arriving if not c.before and not c.path.startswith(prefixes)]
    lost = [c for c in lost if is_lost(c.path)]
    needed = trees.folders_of(c.path for c in lost if not c.is_folder)
    changes = [c for c in lost if not c.is_folder or c.path in needed]
    for path in set(in_the_way) & brain.MEMORY_LIMITS.keys():
        entries = set(_memory_entries(vault, source, path))
        changes += _merge_memory(vault, path, source, live, entries, set())
    return sorted(set(changes), key=lambda change: change.path.split("/"))


def _undo_changes(
    vault: Vault, profile: Profile, before: Checkpoint, after: Checkpoint, live: Checkpoint
) -> list[Change]:
    replaced = {path for path, _ in (before.links or {}).items() ^ (after.links or {}).items()}
    states = (
        links.unfollow(vault, profile.home, state.tree, state.links, replaced)
        for state in (before, after, live)
    )
    return _reversal(vault, *states)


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


def _unprotected(
    changes: Sequence[Change], source: Checkpoint, live: Checkpoint
) -> Iterator[tuple[str, str]]:
    """What the safety checkpoint would not hold, so that no undo could bring it back."""
    for path in (change.path for change in changes if not change.before):
        folder, _, name = path.rpartition("/")
        if path in live.withheld:
            yield path, "it now holds a credential"
        elif brain.includes(folder, name, source.provider) and not brain.includes(
            folder, name, live.provider
        ):
            yield path, f"the memory plugin {source.provider} is not in use. Restore config first"


def _has_unreadable_config(vault: Vault, changes: Sequence[Change]) -> bool:
    for change in (change for change in changes if change.path == brain.CONFIG):
        return diff.content(vault, change.after) == brain.UNREADABLE_CONFIG.encode()
    return False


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
    vault: Vault, source: Checkpoint, selection: Selection, words: str, live: str, mask: diff.Mask
) -> list[Change]:
    wanted = "" if words == EVERY_ENTRY else " ".join(words.casefold().split())
    matches = [
        (path, entry)
        for path in filter(selection.covers, brain.MEMORY_LIMITS)
        for entry in dict.fromkeys(_memory_entries(vault, source.tree, path))
        if wanted in " ".join(mask(entry).casefold().split())
    ]
    # The whole text of one entry can be part of another.
    matches = [(path, entry) for path, entry in matches if entry == words.strip()] or matches
    if not matches:
        raise SuiteError(
            f"No memory entry in {source.id} holds {words!r}. "
            "To find one that did: hermes suite checkpoints log --text WORDS"
        )
    missing = [
        (path, entry) for path, entry in matches if entry not in _memory_entries(vault, live, path)
    ]
    if len(missing) > 1 and wanted:
        several = join_items((truncate(mask(entry), 50) for _, entry in missing), 4)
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
        yield f"These were not stored, as no credential is, so they stay lost: {join_items(gone)}."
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
