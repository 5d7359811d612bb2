"""Writes a plan into the home: stage everything, journal it, then only rename.

A failure while staging changes nothing. After a kill, the next use of the vault finishes the job.
"""

import errno
import json
import os
import shutil
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.errors import SuiteError
from ..core.files import private_folder, write_atomically
from ..core.profile import Profile
from ..core.words import listed
from ..host.files import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import FOLDER, LINK, Change, Entry
from . import describing
from .scanning import Identity, identity_of
from .taking import JOURNAL, take
from .timeline import SYNC, UNDO, Checkpoint

_FLUSHED_UP_TO = 64  # files; flushing thousands one by one takes seconds


def apply(
    vault: Vault, profile: Profile, changes: Sequence[Change], record: dict[str, Any]
) -> tuple[Checkpoint, list[str]]:
    """Needs `vault.publishing`, and Hermes's locks. `record` is for the outcome's checkpoint."""
    changes = [change for change in changes if change.path not in brain.PASSAGES]
    staging, notes = vault.folder / "staging", list[str]()
    shutil.rmtree(staging, ignore_errors=True)
    private_folder(staging)
    try:
        _check_way_is_clear(profile.home, changes)
        written, made = {}, {""}
        for change in changes:
            path, after = change.path, change.after
            describing.content(vault, change.before)  # what is replaced must be there to undo to
            if after:
                _ensure_folder(
                    staging, path if after.kind == FOLDER else path.rpartition("/")[0], made
                )
            if after and after.kind != FOLDER:
                stored = describing.content(vault, after)
                content = _for_this_home(profile.home, change, stored, notes, record["cause"])
                identity = _stage(
                    f"{staging}/{path}", after, content, len(changes) <= _FLUSHED_UP_TO
                )
                if content is stored and identity[0]:  # some file systems number no inodes
                    written[identity] = after.id
        vault.flush()
        journal = json.dumps({"changes": changes, "record": record}).encode()
        write_atomically(vault.folder / JOURNAL, vault.key.seal(journal, JOURNAL))
        _move_in(profile.home, staging, changes)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    outcome = take(vault, profile, watched=False, written=written, **record).checkpoint
    (vault.folder / JOURNAL).unlink()
    return outcome, notes


def resume(vault: Vault, profile: Profile) -> None:
    """A file that someone has edited since the kill is theirs, and stays."""
    journal = json.loads(vault.key.unseal((vault.folder / JOURNAL).read_bytes(), JOURNAL))
    planned = [
        Change(path, *(e and Entry(*e) for e in entries)) for path, *entries in journal["changes"]
    ]
    with brain.locks_on(profile.home, (change.path for change in planned)):
        now = take(vault, profile, watched=False, cause="interrupted restore").checkpoint
        live = {change.path: change.after for change in trees.changes(vault, None, now.tree)}
        changes = []
        for path, before, after in planned:
            current = live.get(path)
            folders = Change(path, current, before).is_folder
            if current != after and (current in (before, None) or folders):
                changes.append(Change(path, current, after))
        apply(vault, profile, changes, journal["record"])


def _check_way_is_clear(home: Path, changes: Sequence[Change]) -> None:
    planned = {change.path for change in changes}
    folders = (path for path, before, after in changes if trees.inside(after) and not before)
    new_folders = {path for path in folders if not os.path.lexists(f"{home}/{path}")}
    for path, before, after in changes:
        target = f"{home}/{path}"
        parent, _, name = path.rpartition("/")
        if not brain.includes(parent, name) or brain.is_withheld(name):
            raise SuiteError(
                f"{path} is not part of the brain, so it is not written. Name the paths to restore."
            )
        in_new_folder = not before and parent in new_folders
        if after and after.kind != FOLDER and not in_new_folder and _is_folder(target):
            left = [
                p for p in Path(target).rglob("*") if p.relative_to(home).as_posix() not in planned
            ]
            if left:
                raise SuiteError(
                    f"{target} is now a folder that also holds {left[0].name}. Move it aside first."
                )
    for parent in {path.rpartition("/")[0] for path in planned} - new_folders:
        if _is_folder(f"{home}/{parent}") and not os.access(home / parent, os.W_OK):
            raise SuiteError(f"{home / parent} is read-only. Make it writable, then try again.")


def _for_this_home(
    home: Path, change: Change, content: bytes, notes: list[str], cause: str
) -> bytes:
    """Puts back what a checkpoint leaves out of a file, from the live one."""
    if change.path not in (brain.CONFIG, brain.JOBS) or (
        change.after and change.after.kind == LINK
    ):
        return content
    target = home / change.path
    live = target.read_bytes() if target.is_file() else b""
    if change.path == brain.JOBS:
        from ..host.files.cron import with_run_state

        content, paused = with_run_state(content, live, pause_changed=cause == SYNC)
        notes += [
            f"Paused, so as not to run unasked: {listed(paused)}. See: hermes cron resume"
        ] * bool(paused)
        return content
    from ..host.files.config_restoring import as_it_was, restored

    backups = sorted(home.glob(f"{brain.CONFIG}.bak.[0-9]*"), reverse=True)
    earlier = [backup.read_bytes() for backup in backups[:5]]
    result = (cause == UNDO and as_it_was(content, live, earlier)) or restored(
        content, live, earlier
    )
    if result.displaces:
        backup = home / f"{brain.CONFIG}.bak.{time.time_ns()}"
        write_atomically(backup, live)
        notes.append(f"The old file held secrets or broken lines, so it is kept as {backup}.")
    if result.missing:
        notes.append(
            "No checkpoint holds secrets, and none is moved to another service. "
            f"Set these again: {listed(result.missing)}."
        )
    return result.content


def _stage(path: str, entry: Entry, content: bytes, flush: bool) -> Identity:
    if entry.kind == LINK:
        os.symlink(os.fsdecode(content), path)  # noqa: PTH211
        return identity_of(os.lstat(path))
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), entry.mode)
    try:
        while content:
            content = content[os.write(descriptor, content) :]
        if flush:
            os.fsync(descriptor)
        found = os.fstat(descriptor)
    finally:
        os.close(descriptor)
    if stat.S_IMODE(found.st_mode) != entry.mode:  # the umask took some away
        os.chmod(path, entry.mode)  # noqa: PTH101
    return identity_of(found)


def _move_in(home: Path, staging: Path, changes: Sequence[Change]) -> None:
    for path, before, after in reversed(changes):
        if before and not (after and (after.kind == FOLDER) == (before.kind == FOLDER)):
            # A folder stays while it holds files that are no part of the brain.
            with suppress(OSError if before.kind == FOLDER else FileNotFoundError):
                (home / path).rmdir() if before.kind == FOLDER else (home / path).unlink()
    real, moved = {"", *brain.PASSAGES}, "//"
    for path, _, after in changes:
        if after and not path.startswith(moved):  # a new folder arrives whole, in one step
            _ensure_folder(home, path.rpartition("/")[0], real)
            if not (after.kind == FOLDER and _is_folder(f"{home}/{path}")):
                _rename(f"{staging}/{path}", f"{home}/{path}")
                moved = f"{path}/"
    for path, _, after in reversed(changes):
        if after and after.kind == FOLDER:
            os.chmod(f"{home}/{path}", after.mode)  # noqa: PTH101


def _ensure_folder(home: Path, path: str, real: set[str]) -> None:
    """Never through a link, which could lead out of the home."""
    if path not in real:
        _ensure_folder(home, path.rpartition("/")[0], real)
        if not _is_folder(f"{home}/{path}"):
            os.mkdir(f"{home}/{path}")  # noqa: PTH102
        real.add(path)


def _rename(staged: str, target: str) -> None:
    try:
        os.replace(staged, target)  # noqa: PTH105
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        beside = Path(target).with_name(
            ".restoring.tmp"
        )  # a part of the home is a mount of its own
        Path(shutil.move(staged, beside)).replace(target)


def _is_folder(path: str) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(path).st_mode)
    except OSError:
        return False
