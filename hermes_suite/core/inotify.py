"""Linux's inotify, which has queued each change by the time that the writing call returns."""

import errno
import sys
from contextlib import suppress
from pathlib import Path

AVAILABLE = sys.platform == "linux"


class FileEvents:
    """Paths are relative to `root`. A folder's ends with a slash, and the root's is empty."""

    def __init__(self, root: Path, modes: bool = False) -> None:
        self._root, self._modes, self._folders = root, modes, dict[int, str]()
        self.working = False
        """False on other systems and past the system's limits, where files must be scanned."""
        if AVAILABLE:
            with suppress(OSError, ImportError):
                from inotify_simple import INotify

                self._queue = INotify()
                self.working = True

    def watch(self, folder: str) -> None:
        if not self.working:
            return
        from inotify_simple import flags

        content = flags.MODIFY | flags.CLOSE_WRITE | flags.EXCL_UNLINK | flags.ATTRIB * self._modes
        names = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        itself = flags.DELETE_SELF | flags.MOVE_SELF | flags.ONLYDIR
        try:
            number = self._queue.add_watch(self._root / folder, content | names | itself)
            self._folders[number] = folder  # a folder that has moved keeps its number
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                self.close()  # which gives the watches back to the user's other programs

    def paths(self) -> set[str] | None:
        """What has been written since the last call. None if some of it was missed."""
        if not self.working:
            return None
        from inotify_simple import flags

        found, missed = set(), False
        for event in self._queue.read(timeout=0):
            folder = self._folders.get(event.wd)
            if event.mask & flags.Q_OVERFLOW:
                missed = True
            elif folder is not None and event.name:
                found.add(folder + event.name + ("/" if event.mask & flags.ISDIR else ""))
            elif event.mask & flags.ATTRIB:  # its parent reports that too
                continue
            elif folder == "":  # the root itself has gone, and may be made anew
                self.close()
                return None
            elif event.mask & flags.IGNORED:
                self._folders.pop(event.wd, None)
        return None if missed else found

    def close(self) -> None:
        if self.working:
            self.working = False
            self._queue.close()
            self._folders.clear()
