"""Which processes are running an agent. Each holds a lock, so none is remembered once it ends."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...core import state_folder
from ...core.files import locked, private_folder
from ...core.profile import Profile
from ..session import is_isolated

if TYPE_CHECKING:
    from psutil import Process

_GATEWAYS_BYTE = 1024 * 1024
_held: dict[Path, ExitStack] = {}


def mark_this_process(profile: Profile) -> None:
    agent = os.getppid() if is_isolated() else os.getpid()
    mark = _folder(profile) / str(agent)
    # Another thread can hold it, or the copy of this module from before Hermes reloaded plugins.
    if (mark in _held and mark.exists()) or agent in live(profile):
        return
    private_folder(mark.parent)
    stack = ExitStack()
    if stack.enter_context(locked(mark, 1)):
        _held[mark] = stack
    state_folder.orphans(profile.root)  # once a process, so that they expire without a command


def live(profile: Profile) -> set[int]:
    """Also clears the marks of those that have ended."""
    found = set()
    for mark in _folder(profile).glob("[0-9]*"):
        with suppress(OSError, ValueError):
            if _is_held(mark):
                found.add(int(mark.name))
            else:
                mark.unlink()  # only now, since Windows removes no open file
    return found


def marked_at(profile: Profile, process: int) -> float:
    return (_folder(profile) / str(process)).stat().st_mtime


def hermes_is_running(profile: Profile) -> bool:
    """A gateway counts from its start, since it remembers which session each chat is in."""
    gateways = (_gateway_serves(home, profile) for home in (profile.home, profile.root))
    return any(gateways) or bool(live(profile))


def started_this_process(profiles: list[Profile]) -> bool:
    """Whether an agent of any of these profiles is among this process's ancestors."""
    if not (agents := set().union(*map(live, profiles))):
        return False
    import psutil

    return any(parent.pid in agents for parent in psutil.Process().parents())


def _gateway_serves(home: Path, profile: Profile) -> bool:
    """The default profile's gateway can serve others, which then have no lock of their own."""
    if not ((home / "gateway.lock").exists() and _is_held(home / "gateway.lock", _GATEWAYS_BYTE)):
        return False
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (
            profile.name
            in json.loads((home / "gateway_state.json").read_bytes())["served_profiles"]
        ):
            return True
    return home == profile.home


def _is_held(lock: Path, byte: int = 0) -> bool:
    with locked(lock, 0, byte) as free:
        return not free


def _folder(profile: Profile) -> Path:
    """Beside the state, so that looking for another profile's agents changes nothing of its own."""
    return profile.states / "agents" / profile.name


def is_an_agents(client: tuple[str, int] | None, profiles: list[Profile]) -> bool:
    """Whether an agent started this server, or the program that holds the client's socket.

    On loopback, Hermes gives its token to any program.
    """
    if started_this_process(profiles):
        return True
    return bool(client) and any(
        client in _addresses(process) for profile in profiles for process in _offspring(profile)
    )


def _offspring(profile: Profile) -> Iterator["Process"]:
    """Not what came before the first turn: a dashboard opens a browser, and may host chats."""
    for agent in live(profile):
        import psutil

        with suppress(psutil.Error, OSError):
            # psutil counts from the time of boot, which it knows only to the second.
            first_turn = marked_at(profile, agent) - 1
            for child in psutil.Process(agent).children():
                with suppress(psutil.Error):
                    if child.create_time() >= first_turn:
                        yield from (child, *child.children(recursive=True))


def _addresses(process: "Process") -> list[tuple[str, int]]:
    import psutil

    with suppress(psutil.Error):
        sockets = getattr(process, "net_connections", None) or process.connections  # psutil 5
        own = (socket.laddr for socket in sockets("tcp") if socket.laddr)
        # A socket of both families writes an IPv4 address otherwise than the server sees it.
        return [(host.removeprefix("::ffff:"), port) for host, port in own]
    return []
