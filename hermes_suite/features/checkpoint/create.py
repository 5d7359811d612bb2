"""A checkpoint that someone asked for, with a label or with the conversations."""

from collections.abc import Iterator
from typing import Any

from ...core.command import Call, Caller, Result
from ...core.errors import SuiteError, UsageError
from ...core.text import truncate
from ...host.history.sessions import database_of
from ...snapshots import platform, scanner, timeline
from ...snapshots.create import take
from ...snapshots.journal import open_vault
from ...vault import trees
from ...vault.store import Vault

_MOST_AGENT_PINS = 20


def create_checkpoint(call: Call, label: str, with_history: bool) -> Result:
    with open_vault(call.profile) as vault:
        fields: dict[str, Any] = {}
        warnings: list[str] = []
        if with_history:
            try:
                fields, warnings = _history(vault, call)
            except SuiteError as error:
                warnings = [str(error)]
        with vault.publishing():
            if platform.WINDOWS:  # whose status misses an edit that keeps a file's size and time
                scanner.start_afresh(vault)
            checkpoint, new, alarms, _ = take(vault, call.profile, **fields)
            if label:
                checkpoint = pin_checkpoint(
                    vault, checkpoint, label, by_agent=call.caller is Caller.AGENT
                )
        warnings += gaps(vault, checkpoint)
        return {
            "status": "partial" if warnings else "ok",
            "id": checkpoint.id,
            "new": new,
            "label": checkpoint.label if label else "",
            "bytes_added": vault.bytes_added,
            "warnings": warnings + alarms,
        }


def pin_checkpoint(
    vault: Vault, checkpoint: timeline.Checkpoint, label: str, by_agent: bool
) -> timeline.Checkpoint:
    """Needs `vault.publishing`. The agent keeps its latest pins, and cannot touch the owner's."""
    if timeline.LATEST.fullmatch(label.lower()):
        raise UsageError(f"{label!r} already names a checkpoint. Choose another label.")
    if by_agent and checkpoint.pinned and not checkpoint.by_agent:
        return checkpoint
    if by_agent:
        pins = [c for c in timeline.newest_first(vault) if c.by_agent and c.pinned]
        for old in pins[_MOST_AGENT_PINS - 1 :]:
            timeline.save(vault, old._replace(pinned_until=0))
    label = truncate(label, 80) or checkpoint.label
    return timeline.save(
        vault, checkpoint._replace(label=label, pinned_until=timeline.FOREVER, by_agent=by_agent)
    )


def gaps(vault: Vault, checkpoint: timeline.Checkpoint) -> Iterator[str]:
    """The parts of the brain that are not protected."""
    for name, entry in trees.read(vault, checkpoint.tree).items():
        if entry.kind == trees.LINK:
            yield f"{name} is a link to nothing, a credential, the vault or a whole home."
    yield from (f"{path} is not stored: {why}." for path, why in (checkpoint.skipped or {}).items())


def _history(vault: Vault, call: Call) -> tuple[dict[str, Any], list[str]]:
    from ...snapshots import conversations

    database, last = database_of(call.profile), timeline.with_history(vault)
    stamp = conversations.stamp(database)
    if not database.exists() or (last and stamp and last.history_stamp == stamp):
        return {}, []
    tree, warnings = conversations.store(vault, database, call.progress)
    unchanged = last and last.history == tree
    return {} if unchanged else {
        "history": tree,
        "history_stamp": "" if warnings else stamp,
    }, warnings
