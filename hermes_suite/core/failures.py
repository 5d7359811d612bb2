"""Handlers that raised, for `doctor`. Only the place is kept, as a message can hold user text."""

import logging
import time
import traceback
from contextlib import suppress
from pathlib import Path

from .database import transaction
from .errors import SuiteError
from .profile import Profile

_MIGRATIONS = (
    ("CREATE TABLE failures (handler TEXT PRIMARY KEY, cause TEXT NOT NULL, at REAL NOT NULL)",),
)
_SHOWN_FOR = 24 * 3600

log = logging.getLogger("hermes_suite")


def record(profile: Profile, handler: str, error: Exception) -> None:
    log.warning("hermes-suite: %s failed", handler, exc_info=error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    with suppress(SuiteError, OSError), transaction(_path(profile), _MIGRATIONS) as db:
        db.execute("REPLACE INTO failures VALUES (?, ?, ?)", (handler, cause, time.time()))


def recent(profile: Profile) -> list[str]:
    if not _path(profile).exists():
        return []
    with transaction(_path(profile), _MIGRATIONS) as db:
        rows = db.execute("SELECT * FROM failures WHERE at > ?", (time.time() - _SHOWN_FOR,))
        return [f"{row['handler']} ({row['cause']})" for row in rows]


def _path(profile: Profile) -> Path:
    return profile.state / "core.db"
