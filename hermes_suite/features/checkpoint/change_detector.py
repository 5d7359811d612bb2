"""Knows that the brain has not changed, without scanning it, where the system can tell."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock

from ...core.inotify import FileEvents
from ...core.profile import Profile
from ...host.home import brain
from ...snapshots.settings import vault_folder

_LOCAL_DISKS = {
    "ext2",
    "ext3",
    "ext4",
    "xfs",
    "btrfs",
    "zfs",
    "f2fs",
    "bcachefs",
    "tmpfs",
    "overlay",
}
_TRUSTED_SECONDS = 300  # a write to a mapped file, or through a new hard link, raises no event


class ChangeDetector:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._events = profile, FileEvents(profile.home, modes=True)
        self.lock = Lock()
        """Hold it throughout, so that no one relies on a scan that is still running."""
        self.hard_linked = False
        """As the last scan found. A write under a file's other name raises no event."""
        self._is_local = False
        """Nor does one from another machine, on a shared disk."""
        self._watching, self._scanned_at = False, 0.0
        self._parts: dict[str, tuple[int, ...]] = {}
        self._stored: object = None
        """The vault's state after the last scan, if nothing has happened since."""

    def holds(self, after_a_break: bool) -> bool:
        is_recent = 0 <= time.time() - self._scanned_at < _TRUSTED_SECONDS
        if after_a_break and (self.hard_linked or not (self._is_local and is_recent)):
            return False
        self._listen()
        return self._stored is not None and self._stored == self._vault_state()

    @contextmanager
    def scanning(self) -> Iterator[Callable[[str], None]]:
        """Yields what the scan must call with each folder."""
        self._listen()
        self._stored, was_watching = None, self._watching
        yield (lambda folder: None) if was_watching else self._events.watch
        self._watching, self._scanned_at = True, time.time()
        if was_watching:  # else a change may have come between a folder's status and its watch
            self._stored = self._vault_state()
        elif self._events.working:
            self._is_local = _is_local(self._profile.home)

    def _listen(self) -> None:
        written = self._events.paths()
        for path in ("/",) if written is None else written:
            folder, _, name = path.removesuffix("/").rpartition("/")
            if not name or brain.includes(folder, name):
                self._stored = None
                self._watching &= not path.endswith("/")
        before, self._parts = self._parts, _parts_of(self._profile.home)
        for part, _ in before.items() ^ self._parts.items():
            self._stored = None
            # The settings may no longer exclude some folder.
            self._watching &= not (part.endswith("/") or part == brain.CONFIG)

    def _vault_state(self) -> object:
        """Another process may restore, forget or repair."""
        folder = vault_folder(self._profile)
        try:
            return [(folder / name).stat().st_mtime_ns for name in (".", "records", "packs")]
        except OSError:
            return None


def _parts_of(home: Path) -> dict[str, tuple[int, ...]]:
    """One that is linked or mounted from elsewhere can change with no event in the home."""
    found: dict[str, tuple[int, ...]] = {}
    links = brain.links_in(home)
    for part in ("", *brain.PARTS):
        with suppress(OSError):
            status = os.stat(f"{home}/{part}")  # noqa: PTH116
            if stat.S_ISDIR(status.st_mode):
                # A folder that is made anew behind a link may get its old inode.
                changed = status.st_ctime_ns if part in links else 0
                found[f"{part}/"] = status.st_dev, status.st_ino, changed
            else:
                found[part] = status.st_dev, status.st_ino, status.st_ctime_ns, status.st_size
    return found


def _is_local(home: Path) -> bool:
    import psutil

    places = [(home / part).resolve() for part in brain.PARTS]
    disks = psutil.disk_partitions(all=True)
    shared = (Path(disk.mountpoint) for disk in disks if disk.fstype not in _LOCAL_DISKS)
    return not any(p.is_relative_to(at) or at.is_relative_to(p) for at in shared for p in places)


detector_of = lru_cache(maxsize=8)(ChangeDetector)
