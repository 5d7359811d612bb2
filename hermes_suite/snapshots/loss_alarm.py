"""Notices a memory that shrinks, and skills or conversations that vanish, and offers them back."""

import shlex
import sqlite3
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ..core import inbox, notices
from ..core.command import Call
from ..core.errors import SuiteError
from ..core.profile import Profile
from ..core.text import join_items, pluralize, printable
from ..host.home import brain
from ..vault import trees
from ..vault.keys import Damaged
from ..vault.store import Vault
from . import conversations, timeline
from .restore_plan import EVERY_ENTRY, RestoreRequest, plan_restore
from .settings import vault_folder
from .timeline import Checkpoint

_WINDOW = 14 * 86_400
_PINNED_FOR = 30 * 86_400
_SMALLEST_MEMORY = 100  # bytes; below this, halving is one ordinary edit
_SHRUNK = "has shrunk from"
_MOST_PATHS_SHOWN = 12
SEVERAL_SKILLS = 3


class Loss(NamedTuple):
    what: str
    way_back: RestoreRequest


def is_halved(before: int, now: int) -> bool:
    """Of a memory file's size."""
    return now * 2 <= before >= _SMALLEST_MEMORY


def is_most(gone: int, total: int) -> bool:
    """Of conversations, which people also delete one at a time."""
    return 0 < gone == total or (gone >= 3 and gone * 2 >= total)


def find_losses(
    vault: Vault, last: Checkpoint | None, new: Checkpoint
) -> tuple[dict[str, Any], list[Loss]]:
    """What to carry on to the next checkpoint, and the losses that have grown large enough."""
    watch: dict[str, Any] = {}
    losses: list[Loss] = []
    if last:
        with suppress(Damaged):  # damage to an old checkpoint must not stop a new one
            recent = {
                k: v for k, v in (last.watch or {}).items() if new.time - v["since"] < _WINDOW
            }
            changes = list(
                trees.changes(
                    vault, last.tree, new.tree, lambda p: p.startswith(("memories", "skills"))
                )
            )
            watch = (
                recent
                | _memories(recent, changes, last, new, losses)
                | _skills(vault, recent, changes, last, new, losses)
            )
    return {key: value for key, value in watch.items() if value}, losses


def _memories(
    recent: dict[str, Any],
    changes: list[trees.Change],
    last: Checkpoint,
    new: Checkpoint,
    losses: list[Loss],
) -> dict[str, Any]:
    watch: dict[str, Any] = {}
    for path, before, after in changes:
        if path in brain.MEMORY_LIMITS and before:
            peak = recent.get(path) or {"size": before.size, "good": last.id, "since": new.time}
            size = after.size if after else 0
            halved = is_halved(peak["size"], size)
            watch[path] = None if halved or size >= peak["size"] else peak
            if halved:
                what = f"{path} {_SHRUNK} {peak['size']:,} to {size:,} bytes."
                losses.append(Loss(what, RestoreRequest(peak["good"], [path], EVERY_ENTRY)))
    return watch


def _skills(
    vault: Vault,
    recent: dict[str, Any],
    changes: list[trees.Change],
    last: Checkpoint,
    new: Checkpoint,
    losses: list[Loss],
) -> dict[str, Any]:
    lost = recent.get("skills") or {"since": new.time}
    # By name: where each skill was, the last checkpoint that had it, and its tree there.
    gone: dict[str, list[str]] = dict(lost.get("last_seen", {}))
    for path, before, after in sorted(changes, key=lambda change: bool(change.after)):
        if (name := brain.skill_of(path)) and not (before and after):
            if after:
                gone.pop(name, None)  # moved, or put back
            else:
                folder = path.rpartition("/")[0]
                gone[name] = [folder, last.id, _id_at(vault, last.tree, folder)]
    none_left = gone and not trees.lookup(vault, new.tree, "skills")
    if len(gone) < SEVERAL_SKILLS and not none_left:
        return {"skills": {"since": lost["since"], "last_seen": gone} if gone else None}
    for source, paths in _by_source(vault, gone, new).items():
        names = sorted(path.rpartition("/")[2] for path in paths)
        what = f"{pluralize(len(names), 'skill')} vanished: {join_items(names, 5)}."
        losses.append(Loss(what, RestoreRequest(source, sorted(paths), missing=True)))
    return {"skills": None}


def _by_source(
    vault: Vault, gone: Mapping[str, list[str]], new: Checkpoint
) -> dict[str, list[str]]:
    """One checkpoint serves for all, unless a skill was made or edited after the first one went."""
    first = next(iter(gone.values()))[1]
    with suppress(SuiteError):  # it may have been pruned
        changes = trees.changes(vault, new.tree, timeline.find(vault, first).tree)
        places = {(c.path.rpartition("/")[2], c.after.id): c.path for c in changes if c.after}
        paths = [places.get((name, version), "") for name, (_, _, version) in gone.items()]
        if all(paths):
            return {first: paths}
    groups: dict[str, list[str]] = {}
    for folder, source, _ in gone.values():
        groups.setdefault(source, []).append(folder)
    return groups


def _id_at(vault: Vault, tree: str, path: str) -> str:
    return trees.inside(trees.lookup(vault, tree, path)) or ""


def raise_conversation_alarm(
    vault: Vault, profile: Profile, good: Checkpoint, gone: list[str]
) -> str:
    """Needs `vault.publishing`. They are kept until they are back, or the owner lets them go."""
    good = timeline.load(vault, good.name)._replace(lost_conversations=gone)
    timeline.save(vault, good)
    what = f"{pluralize(len(gone), 'conversation')} vanished from Hermes's history."
    loss = Loss(what, RestoreRequest(good.id, ["history"], missing=True))
    return raise_alarm(vault, profile, good, loss)


def raise_alarm(vault: Vault, profile: Profile, now: Checkpoint, loss: Loss) -> str:
    """Pins the last good checkpoint, and puts the way back to it in the inbox."""
    request = loss.way_back
    paths = request.paths if len(request.paths) <= _MOST_PATHS_SHOWN else ["skills"]
    flags = ["--missing"] if request.missing else ["--entry", request.entry]
    command = shlex.join([request.checkpoint, *paths, *flags])
    summary = printable(f"{loss.what} To undo:\n  hermes suite checkpoints restore {command}")
    try:
        good = timeline.find(vault, request.checkpoint)
        until = max(good.pinned_until, time.time() + _PINNED_FOR)
        timeline.save(vault, good._replace(pinned_until=until, label=good.label or "before a loss"))
        digest = plan_restore(vault, profile, request, now).digest
    except SuiteError:
        return printable(f"{loss.what} To see how: hermes suite checkpoints log")
    try:
        inbox.add(profile, "checkpoints", summary, request._asdict(), digest)
    except SuiteError:  # the inbox is full or locked
        notices.clear(profile, "loss")
        notices.report(profile, "loss", {"": notices.Notice(summary, stands=False)})
    return summary


def accept_loss(call: Call, request: Mapping[str, Any]) -> None:
    """The owner has rejected the item, so those conversations age out like any deleted one."""
    if _is_for_conversations(RestoreRequest(**request)):
        with Vault(vault_folder(call.profile)) as vault, vault.publishing():
            _release(vault, request["checkpoint"])


def drop_moot_items(vault: Vault, profile: Profile, live: Checkpoint) -> None:
    """Needs `vault.publishing`. An item needs no decision once what it asks for is so."""
    with suppress(SuiteError, sqlite3.Error):  # which must not stop a checkpoint
        for item in inbox.items(profile):
            if item.feature == "checkpoints" and _is_moot(vault, profile, item, live):
                inbox.remove(profile, item)
                if _is_for_conversations(request := RestoreRequest(**item.request)):
                    _release(vault, request.checkpoint)


def _is_for_conversations(request: RestoreRequest) -> bool:
    return request.missing and "history" in request.paths


def _release(vault: Vault, checkpoint: str) -> None:
    with suppress(SuiteError):
        timeline.save(vault, timeline.find(vault, checkpoint)._replace(lost_conversations=()))


def _is_moot(vault: Vault, profile: Profile, item: inbox.Item, live: Checkpoint) -> bool:
    request = RestoreRequest(**item.request)
    try:
        if _is_for_conversations(request):
            lost = timeline.find(vault, request.checkpoint).lost_conversations
            return conversations.live_sessions(profile).issuperset(lost)
        if request.conversation or "history" in request.paths:
            return False
        planned = plan_restore(vault, profile, request, live)
    except (SuiteError, sqlite3.Error):
        return False
    if _SHRUNK in item.summary and planned.changes:
        # It may have come back from another device or an older checkpoint, with a few edits.
        path, now, mended = planned.changes[-1]
        good = trees.lookup(vault, planned.source.tree, path)
        return bool(now and mended and good and (mended.size - now.size) * 4 < good.size)
    return not (planned.changes or planned.skipped)
