"""Which processes are running an agent. Each holds a lock, so none is remembered once it ends."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from ...core.files import locked, private_folder
from ...core.profile import Profile

_held: dict[Path, ExitStack] = {}


def mark_this_process(profile: Profile) -> None:
    mark = _folder(profile) / str(os.getpid())
    if mark not in _held or not mark.exists():
        private_folder(mark.parent)
        live(profile)  # clears the marks of those that have ended
        stack = ExitStack()
        if stack.enter_context(locked(mark, 1)):
            _held[mark] = stack


def live(profile: Profile) -> set[int]:
    found = set()
    for mark in _folder(profile).glob("[0-9]*"):
        with suppress(OSError, ValueError), locked(mark, 0) as ended:
            if ended:
                mark.unlink()
            else:
                found.add(int(mark.name))
    return found


def marked_at(profile: Profile, process: int) -> float:
    return (_folder(profile) / str(process)).stat().st_mtime


def hermes_is_running(profile: Profile) -> bool:
    """A gateway counts from its start, since it remembers which session each chat is in."""
    gateway = profile.home / "gateway.lock"
    if gateway.exists():
        with locked(gateway, 0) as stopped:
            if not stopped:
                return True
    return bool(live(profile))


def started_this_process(profiles: list[Profile]) -> bool:
    """Whether an agent of any of these profiles is among this process's ancestors."""
    if not (agents := set().union(*map(live, profiles))):
        return False
    import psutil

    return any(parent.pid in agents for parent in psutil.Process().parents())


def _folder(profile: Profile) -> Path:
    return profile.state / "agents"
