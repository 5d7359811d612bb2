"""What one run may spend, and its end when it is cancelled."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock

from ....core.errors import SuiteError
from ....core.profile import Profile
from ....core.settings import Setting
from ..settings import CALLS, MINUTES, TOKENS


class Stopped(Exception):
    """The run is over, and this thread has nothing more to do."""


class Budget:
    def __init__(self, profile: Profile) -> None:
        self._limits = {setting: profile.get(setting) for setting in (CALLS, TOKENS, MINUTES)}
        self._deadline = time.monotonic() + self._limits[MINUTES] * 60
        self._calls = self._tokens = 0
        self._lock = Lock()
        self.stop = Event()

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def check(self) -> None:
        if self.stop.is_set():
            raise Stopped
        if self.seconds_left <= 0:
            raise self._spent(MINUTES, "minutes")

    @contextmanager
    def call(self, at_most: int) -> Iterator[None]:
        """Sets the most that a call can take aside, so that calls side by side cannot overspend."""
        self.check()
        with self._lock:
            if self._calls >= self._limits[CALLS]:
                raise self._spent(CALLS, "model calls")
            if self._tokens + at_most > self._limits[TOKENS]:
                raise self._spent(TOKENS, "tokens")
            self._calls, self._tokens = self._calls + 1, self._tokens + at_most
        try:
            yield
        finally:
            self.spend(-at_most)

    def spend(self, tokens: int) -> None:
        with self._lock:
            self._tokens += tokens

    def _spent(self, setting: Setting[int], unit: str) -> SuiteError:
        return SuiteError(
            f"The budget of {self._limits[setting]:,} {unit} ({setting.key}) ran out."
        )
