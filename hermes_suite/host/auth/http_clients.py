"""Who is at the other end of a request. On loopback, Hermes gives its token to any program."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from ...core.profile import Profile
from . import agent_processes

if TYPE_CHECKING:
    from psutil import Process


def is_an_agents(client: tuple[str, int] | None, profiles: list[Profile]) -> bool:
    """Whether an agent started this server, or the program that holds the client's socket."""
    if agent_processes.started_this_process(profiles):
        return True
    return bool(client) and any(
        client in _addresses(process) for profile in profiles for process in _offspring(profile)
    )


def _offspring(profile: Profile) -> Iterator["Process"]:
    """Not what came before the first turn: a dashboard opens a browser, and may host chats."""
    for agent in agent_processes.live(profile):
        import psutil

        with suppress(psutil.Error, OSError):
            # psutil counts from the time of boot, which it knows only to the second.
            first_turn = agent_processes.marked_at(profile, agent) - 1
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
