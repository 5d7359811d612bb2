"""One thread for shadow work and the log, so that no turn waits for either. It keeps order."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from threading import BoundedSemaphore, current_thread
from typing import TypeVar

from ...core import failures
from ...core.profile import Profile
from .questions import Occasion
from .settings import Use, mode_of

Outcome = TypeVar("Outcome")

_NAME = "hermes-suite-decisions"
_worker = ThreadPoolExecutor(1, _NAME)
_room = BoundedSemaphore(256)


def later(profile: Profile, work: Callable[[], object]) -> None:
    """Work is dropped, rather than piled up, when the thread is far behind."""

    def contained() -> None:
        try:
            work()
        except Exception as error:
            failures.record(profile, "decisions in the background", error)
        finally:
            _room.release()

    if current_thread().name.startswith(_NAME):  # what is queued behind may depend on it
        work()
    elif _room.acquire(blocking=False):
        _worker.submit(copy_context().run, contained)


def run_use(profile: Profile, use: Use, work: Callable[[Occasion], Outcome]) -> Outcome | None:
    """Only a live use is waited for, and only its outcome can reach the turn."""
    if (mode := mode_of(profile, use)) == "live":
        return work("live")
    if mode == "shadow":
        later(profile, lambda: work("shadow"))
    return None


def catch_up() -> None:
    wait([_worker.submit(int)], timeout=10)
