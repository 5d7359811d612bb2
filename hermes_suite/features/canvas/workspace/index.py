"""Each file of a plan's workspace, as it was when the plan was drawn and as last seen."""

import hashlib
import os
import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ....host.home.brain import is_withheld
from ..plan import Plan
from .globs import split
from .scanner import ABSENT, FOLDER, Known, ScannedFile

UNKNOWN = "?"
"""The earlier content of a file that was written before the first scan had reached it."""
AGENT, BACKGROUND, USER, OTHER_AGENT = "agent", "background", "user", "other"
PRESUMED = "presumed"
"""The agent, in a long call that does not name the file. The user may have saved it meanwhile."""
_MOST_COPIED = 20_000_000
_AT = "WHERE plan = ? AND folder = ? AND name = ?"


class Writer(NamedTuple):
    by: str
    call: str = ""

    @property
    def shown(self) -> str:
        return AGENT if self.by in (OTHER_AGENT, PRESUMED) else self.by


class Change(NamedTuple):
    path: str
    before: str
    digest: str
    writers: tuple[str, ...]
    """Everyone who has changed it, ending with the last."""
    call: str
    mode: int = 0
    """As it was before."""

    @property
    def kind(self) -> str:
        return "added" if not self.before else "changed" if self.digest else "deleted"

    @property
    def by_agent(self) -> bool:
        return any(by in self.writers for by in (AGENT, PRESUMED, BACKGROUND))

    @property
    def last_by(self) -> str:
        return Writer(self.writers[-1]).shown

    def then(self, digest: str, writer: Writer) -> "Change":
        earlier = self.writers if self.digest != self.before else ()
        writers = (*(by for by in earlier if by != writer.by), writer.by)
        return self._replace(digest=digest, writers=writers, call=writer.call)


class Index:
    """Names are stored as bytes, since they need not be UTF-8."""

    def __init__(
        self,
        db: sqlite3.Connection,
        plan: Plan,
        was_scanned: Callable[[str], bool] = lambda path: True,
    ) -> None:
        self._db, self._plan, self._drawn = db, plan.number, plan.drawn
        self._was_scanned, self._copied = was_scanned, 0

    def known(self, folder: str, name: str | None) -> dict[str, Known]:
        query = "SELECT name, status, digest FROM files WHERE plan = ? AND folder = ?"
        values = [self._plan, os.fsencode(folder), *([os.fsencode(name)] if name else [])]
        rows = self._db.execute(query + " AND name = ?" * bool(name), values)
        return {os.fsdecode(name): (status, digest) for name, status, digest in rows}

    def is_within(self, size: int) -> bool:
        query = "SELECT 1 FROM files WHERE plan = ? LIMIT 1 OFFSET ?"
        return not self._db.execute(query, (self._plan, size)).fetchone()

    def changes(self) -> dict[str, Change]:
        query = "SELECT * FROM files INDEXED BY changed WHERE plan = ? AND digest != before"
        return {c.path: c for c in map(_change, self._db.execute(query, (self._plan,)))}

    def with_unrecorded(self, seen: Iterable[ScannedFile | None], by: Writer) -> dict[str, Change]:
        """The changes as they would be, for a process that only looks."""
        changes = self.changes()
        for sighting in seen:
            if sighting and not sighting.path.endswith("/"):
                old = self._stored(sighting.path) or self._unseen(sighting)
                if old.digest != sighting.digest:
                    changes[old.path] = old.then(sighting.digest, by)
        return {path: c for path, c in changes.items() if c.digest != c.before}

    def record(self, sighting: ScannedFile, writer: Writer) -> Change | None:
        """The change, if the content is not what it was."""
        path, status, digest, _, content, *_ = sighting
        if path.endswith("/"):
            self._store(Change(path, FOLDER if digest else ABSENT, digest, (), ""), 0)
            return None
        old = self._stored(path) or self._unseen(sighting)
        new = old if old.digest == digest else old.then(digest, writer)
        if (new.before, new.digest) == (UNKNOWN, ABSENT):  # as likely a passing file as a loss
            new = new._replace(before=ABSENT)
        self._store(new, status)
        if content is not None and digest == new.before:
            self._keep(path, digest, content)
        return None if new is old else new

    def copy(self, digest: str) -> bytes | None:
        if digest == ABSENT:
            return b""
        row = self._db.execute("SELECT content FROM copies WHERE digest = ?", (digest,)).fetchone()
        return zlib.decompress(row[0]) if row else None

    def _stored(self, path: str) -> Change | None:
        row = self._db.execute(f"SELECT * FROM files {_AT}", self._key(path)).fetchone()
        return _change(row) if row else None

    def _unseen(self, sighting: ScannedFile) -> Change:
        if sighting.digest == ABSENT or self._was_scanned(sighting.path):
            before = ABSENT
        else:
            before = sighting.digest if sighting.at < self._drawn else UNKNOWN
        return Change(sighting.path, before, before, (), "", sighting.mode)

    def _store(self, file: Change, status: int) -> None:
        if file.digest == file.before == ABSENT:
            self._db.execute(f"DELETE FROM files {_AT}", self._key(file.path))
        else:
            values = status, file.digest, file.before, " ".join(file.writers), file.call, file.mode
            self._db.execute(
                "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*self._key(file.path), *values),
            )

    def _keep(self, path: str, digest: str, content: bytes) -> None:
        """While there is room. Boxes' files are scanned first."""
        if self._copied < _MOST_COPIED and may_be_shown(path, content):
            self._copied += len(content) + 500  # so that it also bounds their number
            packed = zlib.compress(content, 1)
            self._db.execute("INSERT OR IGNORE INTO copies VALUES (?, ?)", (digest, packed))

    def _key(self, path: str) -> tuple[int, bytes, bytes]:
        folder, name = split(path)
        return self._plan, os.fsencode(folder), os.fsencode(name)


def may_be_shown(path: str, content: bytes) -> bool:
    """Text, and not from a file of credentials."""
    return b"\0" not in content and not any(map(is_withheld, path.split("/")))


def _change(row: sqlite3.Row) -> Change:
    path = os.fsdecode(row["folder"] + row["name"])
    writers = tuple(row["writers"].split())
    return Change(path, row["before"], row["digest"], writers, row["call"], row["mode"])


OUTSIDE, EVERYTHING = "", "*"


class Tally:
    """Files that are as they were when the plan was drawn need no part in a fingerprint."""

    def __init__(self, plan: Plan, changes: Iterable[Change]) -> None:
        self._key, self._globs = (plan.number, plan.patterns), plan.globs
        self.changes: defaultdict[str, dict[str, Change]] = defaultdict(dict)
        """By box, `OUTSIDE` and `EVERYTHING`."""
        self.sums = Counter[str]()
        """The same: a sum of hashes, which stands for the content."""
        for change in changes:
            self.apply(change)

    def fits(self, plan: Plan) -> bool:
        return (plan.number, plan.patterns) == self._key

    def apply(self, change: Change) -> None:
        path = change.path
        difference = _weight(change) - _weight(self.changes[EVERYTHING].get(path))
        for name in (EVERYTHING, *self._globs.with_tests.owners(path)):
            self.sums[name] += difference
        for name in (EVERYTHING, *(self._globs.owners(path) or (OUTSIDE,))):
            if change.digest == change.before:
                self.changes[name].pop(path, None)
            else:
                self.changes[name][path] = change


def _weight(change: Change | None) -> int:
    if not change or change.digest == change.before:
        return 0
    return int.from_bytes(hashlib.sha256(ascii((change.path, change.digest)).encode()).digest())
