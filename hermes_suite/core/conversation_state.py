"""What a process remembers of each conversation, in memory only."""

from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

from .profile import Profile

State = TypeVar("State")

_KEPT = 256


class ConversationState(Generic[State]):
    """One value for each profile and conversation (or session). The oldest are dropped."""

    def __init__(self) -> None:
        self._states: dict[tuple[Profile, str], State] = {}
        self._lock = Lock()

    def get(self, profile: Profile, key: str) -> State | None:
        return self._states.get((profile, key))

    def get_or_create(self, profile: Profile, key: str, create: Callable[[], State]) -> State:
        with self._lock:
            state = self._states.get((profile, key))
            if state is None:
                state = create()
            self._store(profile, key, state)
            return state

    def put(self, profile: Profile, key: str, state: State) -> None:
        with self._lock:
            self._store(profile, key, state)

    def pop(self, profile: Profile, key: str) -> State | None:
        with self._lock:
            return self._states.pop((profile, key), None)

    def values(self) -> list[State]:
        with self._lock:
            return list(self._states.values())

    def _store(self, profile: Profile, key: str, state: State) -> None:
        self._states.pop((profile, key), None)
        self._states[profile, key] = state
        if len(self._states) > _KEPT:
            del self._states[next(iter(self._states))]
