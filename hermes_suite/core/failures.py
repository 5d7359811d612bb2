"""Handlers that raised, for `doctor`. Only the place is kept, as a message can hold user text."""

import time
from contextlib import suppress
from pathlib import Path

from .database import CORE
from .errors import SuiteError
from .profile import Profile

_SHOWN_FOR = 24 * 3600


def record(profile: Profile, handler: str, error: Exception) -> None:
    import logging
    import traceback

    logging.getLogger("hermes_suite").warning("hermes-suite: %s failed", handler, exc_info=error)
    frames = traceback.extract_tb(error.__traceback__) or traceback.extract_stack()[:-1]
    cause = f"{type(error).__name__} at {Path(frames[-1].filename).name}:{frames[-1].lineno}"
    with suppress(SuiteError, OSError), CORE.transaction(profile) as db:
        db.execute("REPLACE INTO failures VALUES (?, ?, ?)", (handler, cause, time.time()))


def recent(profile: Profile) -> list[str]:
    rows = CORE.select(profile, "SELECT * FROM failures WHERE at > ?", time.time() - _SHOWN_FOR)
    return [f"{row['handler']} ({row['cause']})" for row in rows]
