"""Linux's inotify, which has queued each change by the time that the writing call returns."""

import errno
import sys
from pathlib import Path

AVAILABLE = sys.platform == "linux"


class Events:
    def __init__(self, root: Path) -> None:
        self._root, self._folders = root, dict[int, str]()
        self.working = False
        """False on other systems and past the system's limits, where files must be scanned."""
        if AVAILABLE:
            from inotify_simple import INotify

            try:
                self._queue = INotify()
                self.working = True
            except OSError:
                pass

    def watch(self, folder: str) -> None:
        if not self.working:
            return
        from inotify_simple import flags

        content = flags.MODIFY | flags.CLOSE_WRITE | flags.EXCL_UNLINK
        names = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        itself = flags.DELETE_SELF | flags.MOVE_SELF | flags.ONLYDIR | flags.DONT_FOLLOW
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
                found.add(folder + event.name + "/" * bool(event.mask & flags.ISDIR))
            elif folder == "":  # the workspace itself has gone, and may be made anew
                self.close()
                return None
            elif event.mask & flags.IGNORED:
                self._folders.pop(event.wd, None)
        return None if missed else found

    def close(self) -> None:
        if self.working:
            self.working = False
            self._queue.close()
