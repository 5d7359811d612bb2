"""What `status` and `doctor` say about the feature."""

import os
from contextlib import suppress

from ...core import jobs
from ...core.command import Call
from ...core.errors import SuiteError
from ...core.text import format_bytes, format_time, pluralize
from ...snapshots.settings import vault_folder


def status(call: Call) -> str:
    """The records are small and much alike, so the newest stands for the size of each."""
    folder, size = vault_folder(call.profile), 0
    records = folder / "records"
    listed = os.listdir(records) if records.is_dir() else []  # noqa: PTH208
    if not (names := [name for name in listed if name[0].isdecimal()]):
        return "none yet; the first turn takes one"
    for pack in folder.glob("packs/*.pack"):
        with suppress(FileNotFoundError):  # a prune is under way
            size += pack.stat().st_size
    newest = (records / max(names)).stat()
    size += len(names) * newest.st_size
    count = pluralize(len(names), "checkpoint")
    return f"{count}, {format_bytes(size)}, last {format_time(newest.st_mtime)}"


def check_vault(call: Call) -> str:
    """Takes a checkpoint, and reads its folders back."""
    from ...snapshots.journal import open_vault
    from ...snapshots.timeline import find
    from .create import create_checkpoint
    from .prune import NeededObjects

    created = create_checkpoint(call, "", with_history=False)
    with open_vault(call.profile) as vault:
        marks = NeededObjects(vault)
        marks.add(find(vault, created["id"]).tree)
        if not all(map(vault.size_of, marks.needed)):
            raise SuiteError(
                "Part of the last checkpoint is missing. Run: hermes suite checkpoints repair"
            )
    if created["status"] != "ok":
        raise SuiteError(
            " ".join([*created["warnings"], "Move it into the home, or out of the brain, as fits."])
        )
    return f"the brain is in checkpoint {created['id']}"


def check_upkeep(call: Call) -> str:
    ended = (
        j
        for j in jobs.latest(call.profile)
        if j["feature"] == "checkpoints" and j["state"] in ("done", "failed")
    )
    if (last := next(ended, None)) and last["state"] == "failed":
        raise SuiteError(f"The run of {format_time(last['at'])} failed: {last['detail']}")
    return f"last ran {format_time(last['at'])}" if last else "runs hourly, after a turn"
