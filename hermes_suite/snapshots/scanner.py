"""Turns the live brain into a tree, reading only what the system says has changed."""

import marshal
import os
import stat
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import SuiteError
from ..core.files import may_change_unseen, opened_as_listed
from ..core.profile import Profile
from ..core.settings import BrokenConfig
from ..host.home import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import FILE, FOLDER, LINK, SKIPPED
from . import databases, links
from .settings import EXCLUDE, is_excluded
from .timeline import Checkpoint

LARGEST_FILE = 50_000_000
_LARGEST_DATABASE_IN_A_TURN = 1_000_000
_DEEPEST = 60
_MOST_LINKED_FILES, _MOST_LINKED_BYTES = 30_000, 1_000_000_000
_TOO_LARGE = f"it leads to over {_MOST_LINKED_FILES:,} files or {_MOST_LINKED_BYTES // 10**9} GB"
_CACHE = f"scan-{marshal.version}"

# Plain tuples, for speed: (status when read or None, tree entry or None, children or None).
Node = tuple[Any, Any, Any]
Identity = tuple[int, int, int]
_UNKNOWN: Node = (None, None, None)


class Hints(NamedTuple):
    """What a process that watches the brain knows before a scan."""

    earlier: "Scan | None"
    changed: Collection[str]
    """The paths written since that scan. Below each, anything may have changed."""
    is_complete: bool
    """Whether nothing else needs to be looked at."""
    watch: Callable[[str], None]
    """Called with each folder that may not be watched yet, before it is looked at."""


class Scan:
    def __init__(
        self,
        vault: Vault,
        profile: Profile,
        last: Checkpoint | None,
        written: Mapping[Identity, str] = {},
        hints: Hints | None = None,
        follow: bool = True,
        with_provider: bool = False,
    ) -> None:
        """What was seen before is trusted as far as the `last` tree, which is stored, has it too.

        `written` gives the content ids of files that the caller has just made. `with_provider`
        adds the databases of the memory plugin that this machine uses.
        """
        self._vault, self._profile, self._written, self._follow = vault, profile, written, follow
        self._home, self._started = f"{profile.home}/", time.time_ns()
        self.skipped: dict[str, str] = {}
        self.withheld: list[str] = []
        self.unwatched: set[str] = set()
        """Links, and files with a second name, which can change with no event in the brain."""
        self.links = brain.linked_parts(profile.home) if follow else {}
        self._last_links, self._last_skipped = (last and last.links) or {}, last and last.skipped
        try:
            self.excluded: Sequence[str] = profile.get(EXCLUDE)
            self.provider = brain.memory_provider(profile) if with_provider else ""
        except BrokenConfig:
            self.excluded, self.provider = (last.excluded, last.provider) if last else ((), "")
        self._provider_folders = tuple(f"{p}/" for p in brain.provider_folders(self.provider))
        # Other settings call for a new scan.
        self._label = f"{_CACHE} {list(self.excluded)} {self.provider}"
        self._in_a_turn, self._watch = bool(hints), hints.watch if hints else None
        self._changed: Collection[str] = ()
        self._only: set[str] | None = None
        """The paths to look at, if not all."""
        earlier = hints.earlier if hints else None
        if earlier and earlier._label != self._label:
            earlier = None
        self._known, self._stale = self._trusted(earlier._root if earlier else self._cached(), last)
        is_continued = earlier and self._known is earlier._root
        if hints and earlier and is_continued:
            self._continue(earlier, hints)
        elif self._watch:
            self._watch("")
        self._root: Node = self._folder("", None, self._known, mode=0, fresh=not is_continued)
        self.tree: str = self._root[1][3]
        self.withheld.sort()
        self._note_unreadable_config()

    def remember(self) -> None:
        """Call once a checkpoint names the tree. Losing this costs only time."""
        if self._root is not self._known and self._only is None:
            with suppress(OSError):
                path = self._vault.folder / _CACHE
                path.touch(0o600)
                path.write_bytes(self._vault.key.seal(marshal.dumps(self._root), self._label))

    def _cached(self) -> Node:
        with suppress(OSError, SuiteError):
            sealed = (self._vault.folder / _CACHE).read_bytes()
            root: Node = marshal.loads(self._vault.key.unseal(sealed, self._label))
            return root
        return _UNKNOWN

    def _trusted(self, root: Node, last: Checkpoint | None) -> tuple[Node, set[str]]:
        """An earlier scan, and the paths of it to read again since `last` has something else."""
        if root[1] and last and last.tree:
            with suppress(SuiteError):  # its tree has been pruned
                return root, {c.path for c in trees.changes(self._vault, root[1][3], last.tree)}
        return _UNKNOWN, set()

    def _continue(self, earlier: "Scan", hints: Hints) -> None:
        self._changed = changed = {*hints.changed, *self._stale}
        if not hints.is_complete:
            return
        self._only = changed | trees.folders_of(changed)

        def is_untouched(path: str) -> bool:
            return changed.isdisjoint((path, *trees.folders_of([path])))

        self.skipped = {p: why for p, why in earlier.skipped.items() if is_untouched(p)}
        self.withheld = list(filter(is_untouched, earlier.withheld))
        self.unwatched = set(filter(is_untouched, earlier.unwatched))
        self.links = {p: to for p, to in earlier.links.items() if is_untouched(p)} | self.links

    def _visit(self, path: str, known: Node, fresh: bool) -> Node:
        """`fresh` says that a folder above it has changed in a way that events do not detail."""
        if not fresh:
            if self._only is not None and path not in self._only:
                return known
            fresh = path in self._changed
        try:
            if fresh and self._watch and (known[2] is not None or path in brain.PASSAGES):
                self._watch(f"{path}/")  # before its status, or a new file could slip between
            if path in brain.PASSAGES:
                return self._folder(path, None, known, 0o700, fresh)
            found = os.lstat(self._home + path)
            if stat.S_ISLNK(found.st_mode) and (target := self._target_of(path)):
                found = os.lstat(target)
            status = (
                found.st_ctime_ns,
                found.st_mtime_ns,
                found.st_size,
                found.st_ino,
                found.st_mode,
            )
            if found.st_nlink > 1 and stat.S_ISREG(found.st_mode):
                self.unwatched.add(path)
            if status == known[0] and known[2] is None and path not in self._stale:
                if path in self.links and known[1] and known[1][0] == SKIPPED:
                    self.skipped[path] = _TOO_LARGE
                return known
            return self._examine(path, found, status, known, fresh)
        except (FileNotFoundError, NotADirectoryError):  # it went while the scan ran
            return _UNKNOWN
        except PermissionError:
            return self._skip(path, "not readable")

    def _examine(
        self, path: str, found: os.stat_result, status: Any, known: Node, fresh: bool
    ) -> Node:
        name, is_folder = path.rpartition("/")[2], stat.S_ISDIR(found.st_mode)
        is_file = stat.S_ISREG(found.st_mode)
        is_database = is_file and brain.is_database(name)
        if path.startswith(self._provider_folders) and not (is_folder or is_database):
            return _UNKNOWN
        if self.excluded and is_excluded(self._home + path, self.excluded):
            return None, (SKIPPED, 0, 0, "excluded in the settings"), None
        if brain.is_credential_name(name):
            self.withheld.append(path)
            return _UNKNOWN
        if is_file and found.st_size > LARGEST_FILE:
            return self._skip(path, f"over {LARGEST_FILE // 10**6} MB")
        if is_database:
            return self._database(path, found, status, known)
        if status != known[0] and may_change_unseen(found, self._started):
            status = None
        if not is_folder:
            return (status, entry, None) if (entry := self._leaf(path, found)) else _UNKNOWN
        if path.count("/") > _DEEPEST:
            return self._skip(path, "nested too deeply")
        if self._is_new_link(path) and self._is_too_large(path):
            return status, *self._skip(path, _TOO_LARGE)[1:]
        if fresh and self._watch and known[2] is None:
            self._watch(f"{path}/")
        return self._folder(path, status, known, stat.S_IMODE(found.st_mode), fresh)

    def _target_of(self, link: str) -> str | None:
        """Where a link leads, if that is stored in its place."""
        if link in brain.PARTS or not self._follow:
            return self.links.get(link)
        self.links.pop(link, None)
        target = Path(os.path.realpath(self._home + link))
        around = [self.links[folder] for folder in trees.folders_of([link]) & self.links.keys()]
        if link.startswith(self._provider_folders) or links.needs_no_copy(
            self._profile, target, around
        ):
            return None
        self.unwatched.add(link)
        if not target.exists():
            return None
        if not links.may_be_copied(self._profile, target):
            self.skipped[link] = "it is a link to a credential, a home or Hermes's own data"
            return None
        if target.is_dir() and link not in self._last_links and not any(target.iterdir()):
            return None
        self.links[link] = str(target)
        return self.links[link]

    def _is_new_link(self, path: str) -> bool:
        was_counted = path not in (self._last_skipped or ())
        return path in self.links and not (
            was_counted and self._last_links.get(path) == self.links[path]
        )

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

    def _folder(self, path: str, status: Any, known: Node, mode: int, fresh: bool) -> Node:
        old, visit, prefix = known[2] or {}, self._visit, f"{path}/" if path else ""
        if status is not None and status == known[0] and known[2] is not None:
            children = {name: visit(prefix + name, node, fresh) for name, node in old.items()}
            if children == old:
                return known
            listed = True
        else:
            names = os.listdir(self._home + path)  # noqa: PTH208
            children = {
                name: visit(prefix + name, old.get(name, _UNKNOWN), fresh or name not in old)
                for name in names
                if name in old or brain.includes(path, name, self.provider)
            }
            if (path in brain.PASSAGES or (not path and known[1])) and children == old:
                return known
            listed = bool(names)
        entries = {name: node[1] for name, node in children.items() if node[1]}
        # A folder that Hermes makes by itself, or that holds only what is left out, is no change.
        is_own = "/" not in path or path.startswith((*brain.PASSAGES, *self._provider_folders))
        if path and not entries and (listed or is_own):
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
        content = read_portable(path, self.links.get(path) or self._home + path)
        if brain.is_credential(path, content):
            self.withheld.append(path)
            return None
        return FILE, stat.S_IMODE(found.st_mode), len(content), self._vault.put(content)

    def _database(self, path: str, found: os.stat_result, status: Any, known: Node) -> Node:
        """It is stored whole, so a large one that has changed waits for the hourly upkeep."""
        file, is_stored = self._home + path, known[1] and known[1][0] == FILE
        log = databases.log_status(file)
        # Opening it can touch its ctime. The shape keeps `_visit` from taking it for a plain file.
        status = status[1:], log
        if is_stored and path not in self._stale:
            is_large = known[1][2] > _LARGEST_DATABASE_IN_A_TURN
            if status == known[0] or (self._in_a_turn and is_large):
                return known
        try:
            content = databases.read(file)
        except databases.DatabaseBusy:
            if is_stored and path not in self._stale:
                return None, known[1], None
            return self._skip(path, "another program keeps it locked")
        is_recent = self._started - max((found.st_mtime_ns, *log[:1])) < 20_000_000
        entry = FILE, stat.S_IMODE(found.st_mode), len(content), self._vault.put(content)
        return None if is_recent else status, entry, None

    def _note_unreadable_config(self) -> None:
        entry = self._root[2].get(brain.CONFIG, _UNKNOWN)[1]
        if entry and entry[3] == self._vault.key.name(brain.UNREADABLE_CONFIG.encode()):
            self.skipped[brain.CONFIG] = "it is not valid YAML"


def identity_of(found: os.stat_result) -> Identity:
    return found.st_ino, found.st_size, found.st_mtime_ns


def read_portable(path: str, file: str) -> bytes:
    """What is kept of a file: no secrets, and no state of a run."""
    if brain.is_database(path):
        return databases.read(file)
    with opened_as_listed(file) as opened:
        content = opened.readall()
    if path == brain.CONFIG:
        from ..host.home.config_mask import without_secrets

        return without_secrets(content)
    if path == brain.JOBS:
        from ..host.home.cron_jobs import definitions

        return definitions(content)
    return content


def start_afresh(vault: Vault) -> None:
    (vault.folder / _CACHE).unlink(missing_ok=True)
