"""SQLite files in the brain. Only SQLite opens them, since a plugin may have them open too."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from ..core.errors import SuiteError

SIDE_FILES = ("-wal", "-shm", "-journal")
_WAIT_SECONDS = 10


class DatabaseBusy(Exception):
    """Another program is in the middle of writing it."""


def read(file: str) -> bytes:
    """As of one moment, log included. What SQLite cannot read is taken as it is."""
    try:
        # Not read-only, or SQLite would leave its side files behind.
        with closing(sqlite3.connect(f"{Path(file).as_uri()}?mode=rw", 0.5, uri=True)) as db:
            db.execute("BEGIN")
            (pages,) = db.execute("PRAGMA page_count").fetchone()
            image = bytearray(db.serialize() if pages else b"")
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise DatabaseBusy from error
        return Path(file).read_bytes()
    if image:  # without the header's counters and journal mode, which any restore changes
        one = (1).to_bytes(4)
        image[18:20], image[24:32] = b"\1\1", one + pages.to_bytes(4)
        image[40:44], image[92:100] = one, one + bytes(4)
    return bytes(image)


def log_status(file: str) -> tuple[int, ...]:
    """A commit can leave the main file untouched."""
    with suppress(OSError):
        if (found := os.stat(f"{file}-wal")).st_size:  # noqa: PTH116
            return found.st_mtime_ns, found.st_size
    return ()


def overwrite(target: Path, source: Path) -> bool:
    """In one transaction, which open connections see. False if either is no sound database."""
    deadline = time.monotonic() + _WAIT_SECONDS

    def give_up_when_late(status: int, *_: int) -> None:
        if status == sqlite3.SQLITE_BUSY and time.monotonic() > deadline:
            raise SuiteError(f"Another program is writing {target}. End that, then try again.")

    try:
        with (
            closing(sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)) as new,
            closing(sqlite3.connect(target, 0.5)) as old,
        ):
            new.backup(old, progress=give_up_when_late)
    except sqlite3.Error:
        return False
    return True


def remove_side_files(file: str) -> None:
    """SQLite would apply an old log to whatever database next has this name."""
    for ending in SIDE_FILES:
        Path(file + ending).unlink(missing_ok=True)
