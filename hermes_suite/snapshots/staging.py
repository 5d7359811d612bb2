"""Makes files ready beside the vault, and then renames them into the home."""

import errno
import os
import shutil
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from ..core.errors import SuiteError
from ..core.files import private_folder, replace
from ..host.home import brain
from ..vault.trees import FILE, FOLDER, LINK, Change, Entry
from . import systems
from .links import Links
from .scanning import Identity, identity_of

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


class Staging:
    def __init__(self, folder: Path, home: Path, links: Links, flush: bool) -> None:
        self._folder, self._home, self._links, self._flush = folder, home, links, flush
        self._made = {""}

    def __enter__(self) -> Self:
        self.__exit__()
        private_folder(self._folder)
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def place(self, path: str) -> str:
        """Where a path of the brain really lies."""
        return self._links.get(path) or f"{self._home}/{path}"

    def add(self, path: str, entry: Entry, content: bytes) -> Identity | None:
        staged = f"{self._folder}/{path}"
        try:
            self._make(path if entry.kind == FOLDER else path.rpartition("/")[0])
            if entry.kind == LINK:
                os.symlink(os.fsdecode(content), staged)  # noqa: PTH211
            return self._write(staged, entry.mode, content) if entry.kind == FILE else None
        except FileExistsError:
            raise SuiteError(
                f"This disk cannot tell {path} from a name that differs only in case or form. "
                "Name the paths to restore."
            ) from None

    def _make(self, folder: str) -> None:
        if folder not in self._made:
            self._make(folder.rpartition("/")[0])
            os.mkdir(f"{self._folder}/{folder}")  # noqa: PTH102
            self._made.add(folder)

    def _write(self, path: str, mode: int, content: bytes) -> Identity:
        mode |= stat.S_IWRITE * systems.WINDOWS  # which would not let go of a read-only one
        descriptor = os.open(path, _NEW_FILE, mode)
        try:
            while content:
                content = content[os.write(descriptor, content) :]
            if self._flush:
                os.fsync(descriptor)
            found = os.fstat(descriptor)
        finally:
            os.close(descriptor)
        if stat.S_IMODE(found.st_mode) != mode:  # the umask took some away
            os.chmod(path, mode)  # noqa: PTH101
        return identity_of(found)

    def move_in(self, changes: Sequence[Change]) -> None:
        self._make_room(changes)
        real, moved = {"", *brain.PASSAGES}, "//"
        for path, _, after in changes:
            if after and not path.startswith(moved):  # a new folder arrives whole, in one step
                self._ensure_folder(path.rpartition("/")[0], real)
                if not (after.kind == FOLDER and is_folder(self.place(path))):
                    _rename(self._folder / path, Path(self.place(path)))
                    moved = f"{path}/"
        for path, _, after in reversed(changes):
            if after and (after.kind == FOLDER or _is_locked(after)):
                os.chmod(self.place(path), after.mode)  # noqa: PTH101

    def _make_room(self, changes: Sequence[Change]) -> None:
        for path, before, after in reversed(changes):
            if before and before.kind == FOLDER:
                if not (after and after.kind == FOLDER) and path not in self._links:
                    with suppress(OSError):  # it stays while it holds what is no part of the brain
                        os.rmdir(self.place(path))  # noqa: PTH106
            elif before:
                with suppress(FileNotFoundError):
                    if _is_locked(before):
                        os.chmod(self.place(path), stat.S_IWRITE | stat.S_IREAD)  # noqa: PTH101
                    if not after or after.kind == FOLDER:
                        os.unlink(self.place(path))  # noqa: PTH108

    def _ensure_folder(self, path: str, real: set[str]) -> None:
        """Never through any other link, which could lead anywhere."""
        if path not in real:
            self._ensure_folder(path.rpartition("/")[0], real)
            if not is_folder(self.place(path)):
                os.mkdir(self.place(path))  # noqa: PTH102
            real.add(path)


def _is_locked(entry: Entry) -> bool:
    """Windows neither replaces nor deletes a read-only file."""
    return systems.WINDOWS and entry.kind == FILE and not entry.mode & stat.S_IWRITE


def _rename(staged: Path, target: Path) -> None:
    try:
        replace(staged, target)
    except OSError as error:
        if error.errno != errno.EXDEV:  # a part of the home is a mount of its own
            raise
        replace(Path(shutil.move(staged, target.with_name(".restoring.tmp"))), target)


def is_folder(path: str) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(path).st_mode)
    except OSError:
        return False
