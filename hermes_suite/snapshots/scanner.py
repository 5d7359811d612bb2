"""Turns the live brain into a tree, reading only what the system says has changed."""

import marshal
import os
import stat
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..core.errors import SuiteError
from ..core.files import may_change_unseen, opened_as_listed
from ..core.profile import Profile
from ..core.settings import BrokenConfig
from ..host.home import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import FILE, FOLDER, LINK, SKIPPED
from . import links
from .settings import EXCLUDE, is_excluded
from .timeline import Checkpoint

LARGEST_FILE = 50_000_000
_DEEPEST = 60
_MOST_LINKED_FILES, _MOST_LINKED_BYTES = 30_000, 1_000_000_000
_TOO_LARGE = f"it leads to over {_MOST_LINKED_FILES:,} files or {_MOST_LINKED_BYTES // 10**9} GB"
_CACHE = f"scan-{marshal.version}"

# Plain tuples, for speed: (status when read or None, tree entry or None, children or None).
Node = tuple[Any, Any, Any]
Identity = tuple[int, int, int]
_UNKNOWN: Node = (None, None, None)


class Scan:
    def __init__(
        self,
        vault: Vault,
        profile: Profile,
        last: Checkpoint | None,
        written: Mapping[Identity, str] = {},
        entering: Callable[[str], None] = lambda folder: None,
        follow: bool = True,
    ) -> None:
        """What was seen before is trusted only if it gave the `last` tree, which is still stored.

        `written` gives the content ids of files that the caller has just made.
        """
        self._written, self._entering = written, entering
        self._vault, self._home, self._started = vault, f"{profile.home}/", time.time_ns()
        self.skipped: dict[str, str] = {}
        self.withheld: list[str] = []
        self.hard_linked = False
        """Whether a file has another name too, under which it can be edited."""
        self.links = brain.linked_parts(profile.home) if follow else {}
        old = links.shared(last.links, self.links).keys() - set(last.skipped or ()) if last else ()
        self._uncounted = self.links.keys() - old
        try:
            self.excluded: Sequence[str] = profile.get(EXCLUDE)
        except BrokenConfig:
            self.excluded = last.excluded if last else ()
        self._label = f"{_CACHE} {list(self.excluded)}"  # other patterns call for a new scan
        self._known = self._remembered(last.tree if last else None)
        self._root = self._folder("", None, self._known, mode=0)
        self.tree: str = self._root[1][3]

    def remember(self) -> None:
        """Call once a checkpoint names the tree. Losing this costs only time."""
        if self._root is not self._known:
            with suppress(OSError):
                path = self._vault.folder / _CACHE
                path.touch(0o600)
                path.write_bytes(self._vault.key.seal(marshal.dumps(self._root), self._label))

    def _remembered(self, last_tree: str | None) -> Node:
        with suppress(OSError, SuiteError):
            sealed = (self._vault.folder / _CACHE).read_bytes()
            root: Node = marshal.loads(self._vault.key.unseal(sealed, self._label))
            if root[1][3] == last_tree:
                return root
        return _UNKNOWN

    def _visit(self, path: str, known: Node) -> Node:
        try:
            if path in brain.PASSAGES:
                return self._folder(path, None, known, mode=0o700)
            found = os.lstat(self.links.get(path) or self._home + path)
            status = (
                found.st_ctime_ns,
                found.st_mtime_ns,
                found.st_size,
                found.st_ino,
                found.st_mode,
            )
            if found.st_nlink > 1 and stat.S_ISREG(found.st_mode):
                self.hard_linked = True
            if status == known[0] and known[2] is None:
                if path in self.links and known[1] and known[1][0] == SKIPPED:
                    self.skipped[path] = _TOO_LARGE
                return known
            if brain.is_withheld(path.rpartition("/")[2]):
                self.withheld.append(path)
                return _UNKNOWN
            if self.excluded and is_excluded(self._home + path, self.excluded):
                return None, (SKIPPED, 0, 0, "excluded in the settings"), None
            if status != known[0] and may_change_unseen(found, self._started):
                status = None  # type: ignore[assignment]
            if found.st_size > LARGEST_FILE and stat.S_ISREG(found.st_mode):
                return self._skip(path, f"over {LARGEST_FILE // 10**6} MB")
            if not stat.S_ISDIR(found.st_mode):
                return status, self._leaf(path, found), None
            if path.count("/") > _DEEPEST:
                return self._skip(path, "nested too deeply")
            if path in self._uncounted and self._is_too_large(path):
                return status, *self._skip(path, _TOO_LARGE)[1:]
            return self._folder(path, status, known, stat.S_IMODE(found.st_mode))
        except (FileNotFoundError, NotADirectoryError):  # it went while the scan ran
            return _UNKNOWN
        except PermissionError:
            return self._skip(path, "not readable")

    def _is_too_large(self, link: str) -> bool:
        """Counted before any is read, since a link may lead to a whole disk."""
        folders, files, size = [link], 0, 0
        while folders and files <= _MOST_LINKED_FILES and size <= _MOST_LINKED_BYTES:
            folder = folders.pop()
            with suppress(OSError), os.scandir(self._home + folder) as entries:
                for entry in entries:
                    path = f"{folder}/{entry.name}"
                    is_left_out = is_excluded(self._home + path, self.excluded)
                    if brain.includes(folder, entry.name) and not is_left_out:
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(path)
                        elif (more := entry.stat(follow_symlinks=False).st_size) <= LARGEST_FILE:
                            files, size = files + 1, size + more
        return files > _MOST_LINKED_FILES or size > _MOST_LINKED_BYTES

    def _skip(self, path: str, why: str) -> Node:
        self.skipped[path] = why
        return None, (SKIPPED, 0, 0, why), None

    def _folder(self, path: str, status: Any, known: Node, mode: int) -> Node:
        old, visit, prefix = known[2] or {}, self._visit, f"{path}/" if path else ""
        self._entering(prefix)
        if status is not None and status == known[0]:
            children = {name: visit(prefix + name, node) for name, node in old.items()}
            if children == old:
                return known
            listed = True
        else:
            names = os.listdir(self._home + path)  # noqa: PTH208
            included = (name for name in names if brain.includes(path, name))
            children = {name: visit(prefix + name, old.get(name, _UNKNOWN)) for name in included}
            if (path in brain.PASSAGES or (not path and known[1])) and children == old:
                return known
            listed = bool(names)
        entries = {name: node[1] for name, node in children.items() if node[1]}
        # A folder that Hermes makes by itself, or that holds only what is left out, is no change.
        if path and not entries and (listed or "/" not in path or path.startswith(brain.PASSAGES)):
            return status, None, children
        same = (
            known[1]
            and known[1][0] == FOLDER
            and entries == {n: c[1] for n, c in old.items() if c[1]}
        )
        tree = known[1][3] if same else trees.write(self._vault, entries)
        return status, (FOLDER, mode, 0, tree), children

    def _leaf(self, path: str, found: os.stat_result) -> tuple[str, int, int, str] | None:
        if stat.S_ISLNK(found.st_mode):
            target = os.fsencode(os.readlink(self._home + path))  # noqa: PTH115
            return LINK, 0, len(target), self._vault.put(target)
        if not stat.S_ISREG(found.st_mode):
            return None
        if name := self._written.get(identity_of(found)):
            return FILE, stat.S_IMODE(found.st_mode), found.st_size, name
        with opened_as_listed(self.links.get(path) or self._home + path) as file:
            content = portable(path, file.readall())
        return FILE, stat.S_IMODE(found.st_mode), len(content), self._vault.put(content)


def identity_of(found: os.stat_result) -> Identity:
    return found.st_ino, found.st_size, found.st_mtime_ns


def portable(path: str, content: bytes) -> bytes:
    """What is kept of a file: no secrets, and no state of a run."""
    if path == brain.CONFIG:
        from ..host.home.config_mask import without_secrets

        return without_secrets(content)
    if path == brain.JOBS:
        from ..host.home.cron_jobs import definitions

        return definitions(content)
    return content


def start_afresh(vault: Vault) -> None:
    (vault.folder / _CACHE).unlink(missing_ok=True)
