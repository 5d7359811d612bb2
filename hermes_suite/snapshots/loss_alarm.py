"""Notices a memory that shrinks or skills that vanish, at once or bit by bit."""

import shlex
import sqlite3
from contextlib import suppress
from typing import Any, NamedTuple

from ..core import inbox
from ..core.errors import SuiteError
from ..core.profile import Profile
from ..core.text import join_items, pluralize, printable
from ..host.home import brain
from ..vault import trees
from ..vault.keys import Damaged
from ..vault.store import Vault
from . import timeline
from .timeline import Checkpoint

_WINDOW = 14 * 86_400
_PINNED_FOR = 30 * 86_400
_SMALLEST_MEMORY = 100  # bytes; below this, halving is one ordinary edit
_SHRUNK = "has shrunk from"
SEVERAL_SKILLS = 3


class Loss(NamedTuple):
    what: str
    good: str
    """The id of the last checkpoint before it began."""
    names: list[str]
    """Of a memory file or of skills."""


def is_halved(before: int, now: int) -> bool:
    """Of a memory file's size."""
    return now * 2 <= before >= _SMALLEST_MEMORY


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
                losses.append(Loss(what, peak["good"], [path]))
    return watch


def _skills(
    vault: Vault,
    recent: dict[str, Any],
    changes: list[trees.Change],
    last: Checkpoint,
    new: Checkpoint,
    losses: list[Loss],
) -> dict[str, Any]:
    lost = recent.get("skills") or {"gone": [], "good": last.id, "since": new.time}
    gone = set(lost["gone"])
    for path, before, after in sorted(changes, key=lambda change: bool(change.after)):
        if (name := brain.skill_of(path)) and not (before and after):
            if after:
                gone.discard(name)  # moved, or put back
            else:
                gone.add(name)
    none_left = gone and not trees.lookup(vault, new.tree, "skills")
    if len(gone) < SEVERAL_SKILLS and not none_left:
        return {"skills": lost | {"gone": sorted(gone)} if gone else None}
    what = f"{pluralize(len(gone), 'skill')} vanished: {join_items(sorted(gone), 5)}."
    losses.append(Loss(what, lost["good"], sorted(gone)))
    return {"skills": None}


def raise_alarm(vault: Vault, profile: Profile, now: Checkpoint, loss: Loss) -> str:
    """Pins the last good checkpoint, and puts the way back to it in the inbox."""
    from .restore_plan import EVERY_ENTRY, RestoreRequest, plan_restore

    try:
        good = timeline.find(vault, loss.good)
        until = max(good.pinned_until, now.time + _PINNED_FOR)
        timeline.save(vault, good._replace(pinned_until=until, label=good.label or "before a loss"))
        held = [change.path for change in trees.changes(vault, now.tree, good.tree) if change.after]
        skills = [path.rpartition("/")[0] for path in held if brain.skill_of(path) in loss.names]
        # Entries come back beside any that are written before the owner gets to it.
        request = (
            RestoreRequest(good.id, skills)
            if skills
            else RestoreRequest(good.id, loss.names, EVERY_ENTRY)
        )
        paths = shlex.join(request.paths) if len(request.paths) <= 5 else "skills"
        words = f"{good.id} {paths}" + f" --entry {request.entry}" * bool(request.entry)
        summary = printable(f"{loss.what} To undo:\n  hermes suite checkpoints restore {words}")
        inbox.add(
            profile,
            "checkpoints",
            summary,
            request._asdict(),
            plan_restore(vault, profile, request, now.tree).digest,
        )
    except SuiteError:
        return printable(f"{loss.what} To see how: hermes suite checkpoints log")
    return summary


def drop_moot_items(vault: Vault, profile: Profile, live: str) -> None:
    """An alarm or a proposal needs no decision once what it asks for is so."""
    with suppress(SuiteError, sqlite3.Error):  # which must not stop a checkpoint
        for item in inbox.items(profile):
            if item.feature == "checkpoints" and _is_moot(vault, profile, item, live):
                inbox.remove(profile, item)


def _is_moot(vault: Vault, profile: Profile, item: inbox.Item, live: str) -> bool:
    from .restore_plan import RestoreRequest, plan_restore

    request = RestoreRequest(**item.request)
    if request.conversation or "history" in request.paths:
        return False
    try:
        planned = plan_restore(vault, profile, request, live)
    except SuiteError:
        return False
    if _SHRUNK in item.summary and planned.changes:
        # It may have come back from another device or an older checkpoint, with a few edits.
        path, now, mended = planned.changes[-1]
        good = trees.lookup(vault, planned.source.tree, path)
        return bool(now and mended and good and (mended.size - now.size) * 4 < good.size)
    return not (planned.changes or planned.skipped)
