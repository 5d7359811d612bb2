"""Work that outlives a turn. A job holds a lock while it lives, so a crash cannot hide."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import state
from .command import Progress
from .errors import SuiteError
from .files import locked, private_folder
from .profile import Profile

_KEPT = 50
_START_SECONDS = 60
_REPORT_SECONDS = 0.5


class _Cancelled(BaseException):
    """Not an Exception, so that no handler on the way takes it for a failure."""


def start(profile: Profile, feature: str, name: str) -> None:
    from .processes import detach

    with state.transaction(profile) as db:
        row = feature, name, time.time()
        number = db.execute(
            "INSERT INTO jobs (feature, name, state, at) VALUES (?, ?, 'starting', ?)", row
        ).lastrowid
        db.execute("DELETE FROM jobs WHERE id <= ? - ?", (number, _KEPT))
    detach("job", str(profile.home), str(number), feature, name)


def run(profile: Profile, number: int, work: Callable[[Progress], str]) -> None:
    """In the job's own process. `work` returns what it did; it is cancelled when it reports."""
    reported = 0.0

    def become(new: str, detail: str, old: str = "running") -> bool:
        with state.transaction(profile) as db:
            values = new, detail, number, old
            return bool(
                db.execute(
                    "UPDATE jobs SET state = ?, detail = ? WHERE id = ? AND state = ?", values
                ).rowcount
            )

    def progress(doing: str, fraction: float | None) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported = time.monotonic()
            if not become("running", doing if fraction is None else f"{doing}, {fraction:.0%}"):
                raise _Cancelled

    with locked(_lock(profile, number)):
        try:
            if become("running", "", old="starting"):
                become("done", work(progress))
        except _Cancelled:
            pass
        except Exception as error:
            become("failed", str(error) if isinstance(error, SuiteError | OSError) else repr(error))
    with suppress(OSError):
        _lock(profile, number).unlink()


def latest(profile: Profile) -> list[dict[str, Any]]:
    """Newest first."""
    for row in state.select(profile, "SELECT * FROM jobs WHERE state IN ('starting', 'running')"):
        if row["state"] == "running" or time.time() - row["at"] > _START_SECONDS:
            with locked(_lock(profile, row["id"]), 0) as abandoned:
                if abandoned:
                    _end(profile, row["id"], "crashed")
                    with suppress(OSError):
                        _lock(profile, row["id"]).unlink()
    return [dict(row) for row in state.select(profile, "SELECT * FROM jobs ORDER BY id DESC")]


def cancel(profile: Profile, number: int) -> None:
    if not _end(profile, number, "cancelled"):
        raise SuiteError(f"Job {number} is not running. To list the jobs: hermes suite jobs")


def _end(profile: Profile, number: int, ending: str) -> bool:
    with state.transaction(profile) as db:
        query = "UPDATE jobs SET state = ? WHERE id = ? AND state IN ('starting', 'running')"
        return bool(db.execute(query, (ending, number)).rowcount)


def _lock(profile: Profile, number: int) -> Path:
    return private_folder(profile.state / "jobs") / f"{number}.lock"
