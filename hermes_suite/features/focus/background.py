"""Work that no turn waits for, in Hermes's own process, since only that can reach the model."""

import atexit
import threading
from collections import deque
from collections.abc import Callable
from contextvars import Context, copy_context

from ...core import failures
from ...core.profile import Profile


class Lane:
    """Does its work in order, on one thread that stays: to start one makes the caller wait."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Context, Profile, Callable[[], object]]] = deque()
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="focus", daemon=True)

    def add(self, profile: Profile, work: Callable[[], object]) -> None:
        with self._changed:
            self._waiting.append((copy_context(), profile, work))  # it names the active profile
            if self._thread.ident is None:
                self._thread.start()
            self._changed.notify_all()

    def wait(self, seconds: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, seconds)

    def _work(self) -> None:
        while True:
            with self._changed:
                context, profile, work = self._changed.wait_for(lambda: self._waiting)[0]
            try:
                context.run(work)
            except Exception as error:
                failures.record(profile, "focus in the background", error)
            with self._changed:
                self._waiting.popleft()
                self._changed.notify_all()


LOCAL, MODEL = Lane(), Lane()


@atexit.register
def finish() -> None:
    """Local work takes milliseconds. What the model has not answered is asked again next time."""
    LOCAL.wait(2)
