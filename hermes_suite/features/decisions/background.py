"""One thread for shadow work and the log, so that no turn waits for either. It keeps order."""

import atexit
from collections.abc import Callable
from typing import TypeVar

from ...core.profile import Profile
from ...core.task_queue import TaskQueue
from .questions import Occasion
from .settings import Use, mode_of

Outcome = TypeVar("Outcome")

_LANE = TaskQueue("decisions", room=256)


def later(profile: Profile, work: Callable[[], object]) -> None:
    if _LANE.is_current:  # what is queued behind may depend on it
        work()
    else:
        _LANE.add(profile, work)


def run_use(profile: Profile, use: Use, work: Callable[[Occasion], Outcome]) -> Outcome | None:
    """Only a live use is waited for, and only its outcome can reach the turn."""
    if (mode := mode_of(profile, use)) == "live":
        return work("live")
    if mode == "shadow":
        later(profile, lambda: work("shadow"))
    return None


@atexit.register
def catch_up() -> None:
    _LANE.wait(10)
