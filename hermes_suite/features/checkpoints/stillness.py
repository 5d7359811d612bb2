"""Knows that the brain has not changed, without scanning it, where the system can tell."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock

from ...core.profile import Profile
from ...core.watching import FileEvents
from ...host.files import brain
from ...snapshots.settings import vault_folder


class Stillness:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._events = profile, FileEvents(profile.home, modes=True)
        self.lock = Lock()
        """Hold it throughout, so that no one relies on a scan that is still running."""
        self._watching = False
        self._stored: object = None
        """The vault's state after the last scan, if nothing has happened since."""

    def holds(self) -> bool:
        self._listen()
        return self._stored is not None and self._stored == self._vault_state()

    @contextmanager
    def scanning(self) -> Iterator[Callable[[str], None]]:
        """Yields what the scan must call with each folder."""
        self._listen()
        self._stored, was_watching = None, self._watching
        yield (lambda folder: None) if was_watching else self._events.watch
        self._watching = True
        if was_watching:  # else a change may have come between a folder's status and its watch
            self._stored = self._vault_state()

    def _listen(self) -> None:
        written = self._events.paths()
        for path in ("/",) if written is None else written:
            folder, _, name = path.removesuffix("/").rpartition("/")
            if not name or brain.includes(folder, name):
                self._stored = None
                self._watching &= not path.endswith("/")

    def _vault_state(self) -> object:
        """Another process may restore, forget or repair."""
        folder = vault_folder(self._profile)
        try:
            return [(folder / name).stat().st_mtime_ns for name in (".", "checkpoints", "packs")]
        except OSError:
            return None


stillness_of = lru_cache(maxsize=8)(Stillness)
