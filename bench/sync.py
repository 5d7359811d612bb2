"""Sync beside restic, each a new process, through one relay to one MinIO."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from hermes_suite.core import jobs
from hermes_suite.core.profile import Profile
from tests.support.home import write_brain
from tests.support.minio import CREDENTIALS, KEY, KEY_ID, Relay, minio

from .checkpoints import BRAIN, MEMORY
from .figures import Figure, timed

_SECRETS = CREDENTIALS | {"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": KEY}
_SECRETS |= dict.fromkeys(("RESTIC_PASSWORD", "HERMES_SUITE_PASSPHRASE"), "for the bench")


def measure(rounds):
    if not (shutil.which("minio") and shutil.which("restic")):
        print("minio and restic must be installed for this.")
        return
    with minio() as port, Relay(port) as relay:
        for skills in (150, 1500):
            runs = [
                [_round(tool, relay, skills) for tool in (_suite, _restic)] for _ in range(rounds)
            ]
            for step in runs[0][0]:
                ours, theirs = (median(run[n][step][0] for run in runs) for n in (0, 1))
                yield Figure(f"{skills * 10:,} files, {step}", ours, "s", theirs, at_least=2)
            for step, most in (("one edit", 6), ("unchanged", 2)):
                yield Figure(f"  {step}", runs[0][0][step][1], "calls", at_most=most)
            yield Figure("  one edit, moved", runs[0][0]["one edit"][2] / 1000, "kB", at_most=20)


def _suite(endpoint, place):
    def sync(*words):
        return [sys.executable, Path(__file__).parents[1], "sync", *words]

    init, now = sync("init", f"s3://brains/{place}?endpoint={endpoint}"), sync("now", "--yes")
    return [init], [now], [[*init, "--yes"]]


def _restic(endpoint, place):
    restic = ["restic", "-q", "-r", f"s3:{endpoint}/brains/{place}"]
    backup = [*restic, "backup", "--exclude", "__pycache__", "--exclude", "*.lock", *BRAIN]
    init = [*restic, "init", "--repository-version", "2"]
    return [init, backup], [backup], [[*restic, "restore", "latest", "-t", "."]]


def _round(tool, relay, skills):
    """Seconds, requests and bytes, by step."""
    with tempfile.TemporaryDirectory() as folder:
        home, fresh, found = Path(folder, "home"), Path(folder, "fresh"), {}
        write_brain(home, skills)
        fresh.mkdir()
        first, again, recover = tool(f"http://127.0.0.1:{relay.port}", Path(folder).name)

        def step(name, commands, at=home, delay=0):
            own = {"HERMES_HOME": str(at), "RESTIC_CACHE_DIR": f"{at}-cache"}
            options = {"env": os.environ | _SECRETS | own, "cwd": at, "capture_output": True}
            os.sync()
            relay.delay, relay.requests, relay.bytes = delay, 0, 0
            seconds = timed(lambda: [subprocess.run(c, check=True, **options) for c in commands])
            found[name] = seconds, relay.requests, relay.bytes

        step("first", first, delay=0.05)
        step("unchanged", again)
        with (home / MEMORY).open("a", encoding="utf-8") as memory:
            memory.write(".")
        step("one edit", again)
        step("recovery", recover, fresh, delay=0.05)
        _wait_for_jobs(fresh)
        assert len(list(fresh.glob("skills/*/*/scripts/*.py"))) == 2 * skills
        return found


def _wait_for_jobs(home):
    """The checkpoints follow in the background, and must not slow the next measurement."""
    while any(job["state"] in ("starting", "running") for job in jobs.latest(Profile(home))):
        time.sleep(0.2)
