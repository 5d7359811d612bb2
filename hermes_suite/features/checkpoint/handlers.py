"""Checkpoints that take themselves: around tool calls, around turns, and history by the hour."""

import os
import time
from pathlib import Path
from typing import Any

from ...core import jobs, lock_timeouts
from ...core.command import Call
from ...core.errors import SuiteError
from ...core.events import Context, ToolFinished, ToolStarting, TurnEnded, TurnStarted
from ...host.tools.effects import can_write_under, only_reads
from ...snapshots.settings import vault_folder
from .settings import HISTORY

_WAIT_SECONDS = 10
_UPKEEP_SECONDS = 3600


def at_turn_start(event: TurnStarted) -> None:
    _catch_up(event)


def before_tool(event: ToolStarting) -> Context | None:
    if _can_write(event):
        return Context(_catch_up(event))
    return None


def after_tool(event: ToolFinished) -> Context | None:
    if _can_write(event):
        return Context(
            _take(event.call, cause=f"tool {event.tool}", conversation=event.call.conversation)
        )
    return None


def at_turn_end(event: TurnEnded) -> None:
    _catch_up(event)
    stamp = vault_folder(event.call.profile) / "upkeep"
    if stamp.parent.exists() and not (
        stamp.exists() and 0 <= time.time() - stamp.stat().st_mtime < _UPKEEP_SECONDS
    ):
        stamp.touch(0o600)
        os.utime(stamp, (time.time(),) * 2)  # a network disk has a clock of its own
        jobs.start(event.call.profile, "checkpoints", "upkeep")


def upkeep(call: Call) -> str:
    from .create import create_checkpoint
    from .prune import prune_vault

    created = create_checkpoint(call, "", with_history=call.profile.get(HISTORY))
    pruned = prune_vault(call)
    if created["status"] != "ok":
        raise SuiteError(" ".join(created["warnings"]))
    return f"checkpoint {created['id']}; {pruned['removed']} pruned"


def _can_write(event: ToolStarting | ToolFinished) -> bool:
    if only_reads(event.call, event.tool):
        return False
    from ...host.home.brain import linked_parts

    home = event.call.profile.home
    places = (home, *map(Path, linked_parts(home).values()))
    return any(can_write_under(place, event.call, event.tool, event.arguments) for place in places)


def _catch_up(event: TurnStarted | ToolStarting | TurnEnded) -> str | None:
    """What has changed unseen was done by a tool that is still running, or by no tool."""
    after_a_break = isinstance(event, TurnStarted)
    if event.running:
        conversation, tool = event.running[-1]
        return _take(event.call, after_a_break, cause=f"tool {tool}", conversation=conversation)
    return _take(event.call, after_a_break)


def _take(call: Call, after_a_break: bool = False, **fields: Any) -> str | None:
    from ...snapshots.create import take
    from ...snapshots.journal import finish_restore
    from ...vault.store import Vault
    from .change_detector import detector_of

    detector = detector_of(call.profile)
    with detector.lock:
        if detector.holds(after_a_break):
            return None
        folder = vault_folder(call.profile)
        seconds = lock_timeouts.seconds(folder, _WAIT_SECONDS, in_turn=_WAIT_SECONDS)
        with Vault(folder) as vault, vault.publishing(seconds) as mine:
            if not mine:
                lock_timeouts.ran_out(folder)
                raise SuiteError("The vault was busy, so a checkpoint was put off.")
            finish_restore(vault, call.profile)
            with detector.scanning() as watch:
                *_, warnings, detector.hard_linked = take(
                    vault, call.profile, entering=watch, **fields
                )
    return f"Tell the user: {' '.join(warnings)}" if warnings else None
