"""Work that outlives a turn. A job holds a lock while it lives, so a crash cannot hide."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import failures
from .command import Call, Caller, Progress
from .database import CORE
from .errors import SuiteError
from .files import locked, private_folder
from .profile import Profile

if TYPE_CHECKING:
    from subprocess import Popen

    from .dispatcher import Suite

    Spawn = Callable[..., Popen[bytes]]

IN_HERMES = "--job"
"""`hermes suite --job WORDS` carries out a job that needs the model."""

_NOT_LOADED = "Hermes ended before the job began. To find the cause: hermes suite doctor"
_KEPT = 50
_START_SECONDS = 60
_REPORT_SECONDS = 0.5
_STARTING = """SELECT id FROM jobs
WHERE feature = ? AND name = ? AND state = 'starting' AND abs(at - ?) < ?"""


class _Cancelled(BaseException):
    """Not an Exception, so that no handler on the way takes it for a failure."""


def start(
    profile: Profile, feature: str, name: str, *arguments: str, in_hermes: "Spawn | None" = None
) -> int:
    """Returns the job's number. The feature's function gets `arguments` after its `Call`.

    A job that needs the model gives `host.spawning.spawn_hermes` as `in_hermes`.
    """
    from .processes import detach

    _note_crashes(profile)
    with CORE.transaction(profile, writing=True) as db:
        row = feature, name, time.time()
        # On a busy machine a job is slow to start, and each turn would add one more.
        if not arguments and (same := db.execute(_STARTING, (*row, _START_SECONDS)).fetchone()):
            return int(same["id"])
        number = db.execute(
            "INSERT INTO jobs (feature, name, state, at) VALUES (?, ?, 'starting', ?)", row
        ).lastrowid
        db.execute("DELETE FROM jobs WHERE id <= ? - ? AND state != 'running'", (number, _KEPT))
    assert number
    words = str(number), feature, name, *arguments
    if in_hermes:
        _start_in_hermes(in_hermes, profile, number, words)
    else:
        detach("job", str(profile.home), *words)
    return number


def _start_in_hermes(spawn: "Spawn", profile: Profile, number: int, words: Sequence[str]) -> None:
    """Only a process that has loaded the plugin can reach the model."""
    from threading import Thread

    def watch() -> None:
        hermes.wait()
        _become(profile, number, "failed", _NOT_LOADED, old="starting")

    try:
        hermes = spawn(profile, "suite", IN_HERMES, *words)
    except (SuiteError, OSError) as error:
        _become(profile, number, "failed", str(error), old="starting")
        raise
    Thread(target=watch, daemon=True).start()


def carry_out(suite: "Suite", profile: Profile, words: Sequence[str]) -> None:
    """In the job's own process, with the words that `start` gave it."""
    number, feature, name, *arguments = words
    work: Callable[..., str] = suite.feature(feature).jobs[name]
    call = Call(suite, profile, profile.home, Caller.OWNER)
    run(profile, int(number), lambda progress: work(call._replace(progress=progress), *arguments))


def run(profile: Profile, number: int, work: Callable[[Progress], str]) -> None:
    """`work` returns what it did; it is cancelled when it reports."""
    reported = 0.0
    become = partial(_become, profile, number)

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
        except (SuiteError, OSError) as error:
            become("failed", str(error))
        except Exception as error:
            failures.record(profile, "a background job", error)
            become("failed", repr(error))
    with suppress(OSError):
        _lock(profile, number).unlink()


def latest(profile: Profile) -> list[dict[str, Any]]:
    """Newest first."""
    _note_crashes(profile)
    return [dict(row) for row in CORE.select(profile, "SELECT * FROM jobs ORDER BY id DESC")]


def _note_crashes(profile: Profile) -> None:
    for row in CORE.select(profile, "SELECT * FROM jobs WHERE state IN ('starting', 'running')"):
        if row["state"] == "running" or abs(time.time() - row["at"]) > _START_SECONDS:
            with locked(_lock(profile, row["id"]), 0) as abandoned:
                if abandoned:
                    _end(profile, row["id"], "crashed")
                    with suppress(OSError):
                        _lock(profile, row["id"]).unlink()


def cancel(profile: Profile, number: int) -> None:
    if not _end(profile, number, "cancelled"):
        raise SuiteError(f"Job {number} is not running. To list the jobs: hermes suite jobs")


def _become(profile: Profile, number: int, new: str, detail: str, old: str = "running") -> bool:
    with CORE.transaction(profile) as db:
        query = "UPDATE jobs SET state = ?, detail = ? WHERE id = ? AND state = ?"
        return bool(db.execute(query, (new, detail, number, old)).rowcount)


def _end(profile: Profile, number: int, ending: str) -> bool:
    with CORE.transaction(profile) as db:
        query = "UPDATE jobs SET state = ? WHERE id = ? AND state IN ('starting', 'running')"
        return bool(db.execute(query, (ending, number)).rowcount)


def _lock(profile: Profile, number: int) -> Path:
    return private_folder(profile.state / "jobs") / f"{number}.lock"
