"""Works out what a restore would do. The preview shows this plan, and the restore follows it."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..core.profile import Profile
from ..core.text import format_time
from ..host.home import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import LINK, SKIPPED, Change
from . import cautions, describing, links, reverting, systems, timeline
from .lines import change_lines
from .selecting import Selection, select
from .timeline import Checkpoint

EVERY_CONVERSATION = "*"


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
        heading = f"From checkpoint {self.source.id} of {format_time(self.source.time)}:"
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
        return reverting.lost_entries(vault, source, selection, request.entry, live)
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
    return reverting.towards(vault, source.tree, selection, live)


def _undone(
    vault: Vault, profile: Profile, before: Checkpoint, after: Checkpoint, live: str
) -> list[Change]:
    replaced = {path for path, _ in (before.links or {}).items() ^ (after.links or {}).items()}
    states = (
        (before.tree, before.links),
        (after.tree, after.links),
        (live, brain.linked_parts(profile.home)),
    )
    return reverting.reversal(
        vault, *(links.unfollowed(vault, profile.home, *s, replaced) for s in states)
    )


def _obstacles(changes: Sequence[Change], new_links: links.Links) -> Iterator[tuple[str, str]]:
    for path, before, after in changes:
        for entry in (before, after):
            if entry and entry.kind == SKIPPED:
                yield path, f"it was not stored: {entry.id}"
    for path in systems.impossible(change.path for change in changes):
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

        return describing.content(vault, change.after) == UNREADABLE.encode()
    return False
