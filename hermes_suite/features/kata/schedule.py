"""Runs a kata from Hermes's cron, as a job that is only a script."""

from collections.abc import Sequence
from pathlib import Path

from ...core.command import Call, Result
from ...core.files import write_atomically
from ...core.profile import Profile
from ...host import cron
from ...host.auth import sender
from .definition import checked_inputs, stored, typed_inputs
from .library import Library

_SCRIPT = '''"""Runs a kata with no model. Written by `hermes suite kata schedule`."""

import subprocess
import sys

hermes = [sys.executable, "-P", "-m", "hermes_cli.main"]
sys.exit(subprocess.call(hermes + {words!a}, cwd={folder!a}))
'''


def schedule_of(profile: Profile, name: str) -> str:
    jobs = cron.marked_jobs(profile, _mark(name))
    return ", ".join(str(job.get("schedule_display") or "scheduled") for job in jobs)


def start(call: Call, name: str, when: str, inputs: Sequence[str], deliver: str) -> Result:
    version = Library(call.profile).approved(name)
    kata, name = stored(version.definition), version.name
    checked_inputs(kata, typed_inputs(kata, inputs))
    earlier = cron.marked_jobs(call.profile, _mark(name))
    script, deliver = _script(call.profile, name), deliver or sender.address() or "local"
    script.parent.mkdir(exist_ok=True)
    job = cron.create(call.profile, f"kata {name}", _mark(name), when, deliver, (), script.name)
    words = ["--profile", call.profile.name, "suite", "kata", "run", name, *inputs, "--unattended"]
    write_atomically(script, _SCRIPT.format(words=words, folder=str(call.cwd)).encode(), 0o600)
    for old in earlier:
        cron.remove(call.profile, old)
    times = schedule_of(call.profile, name)
    summary = f"{name} runs {times} in {call.cwd}, while Hermes's gateway is up."
    if any(step.effect in ("external", "unknown") for step in kata.steps):
        summary += " It stops at a step that asks, unless approvals.cron_mode is approve."
    return {"name": name, "job": job["id"], "summary": summary}


def stop(profile: Profile, name: str) -> Result:
    for job in cron.marked_jobs(profile, _mark(name)):
        cron.remove(profile, job)
    _script(profile, name).unlink(missing_ok=True)
    return {"name": name, "summary": f"{name} has no schedule."}


def _mark(name: str) -> str:
    return f"[hermes-suite kata {name}]"


def _script(profile: Profile, name: str) -> Path:
    return profile.home / "scripts" / f"kata-{name}.py"
