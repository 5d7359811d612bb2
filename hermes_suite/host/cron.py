"""The suite's own jobs in Hermes's cron, each known by a mark in its prompt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..core.errors import SuiteError, UsageError
from ..core.feature import Feature
from ..core.profile import Profile
from .home.cron_jobs import jobs_in
from .session import is_cron

Job = dict[str, Any]


def define_toolset(feature: Feature) -> None:
    tools = [command.tool.name for command in feature.commands if command.tool]
    with suppress(ImportError, AttributeError):  # that costs one job, not the whole plugin
        import_module("toolsets").create_custom_toolset(
            feature.toolset, f"Only the tools of {feature.name}", tools
        )


def marked_jobs(profile: Profile, mark: str) -> list[Job]:
    try:
        jobs = jobs_in((profile.home / "cron" / "jobs.json").read_bytes()) or []
    except FileNotFoundError:
        return []
    return [job for job in jobs if mark in str(job.get("prompt"))]


def is_run_of(profile: Profile, conversation: str, mark: str) -> bool:
    return is_cron(conversation) and any(
        conversation.startswith(f"cron_{job.get('id')}_") for job in marked_jobs(profile, mark)
    )


def create(
    profile: Profile,
    name: str,
    prompt: str,
    when: str,
    deliver: str,
    toolsets: Sequence[str],
    script: str = "",
) -> Job:
    """With a script, which lies in the profile's scripts/, the job calls no model."""
    work = {"script": script, "no_agent": True} if script else {"enabled_toolsets": list(toolsets)}
    with _cron(profile) as cron:
        try:
            job: Job = cron.create_job(prompt, when, name=name, deliver=deliver, **work)
        except ValueError as error:
            raise UsageError(f"Hermes's cron refuses that: {error}") from error
    return job


def remove(profile: Profile, job: Job) -> None:
    with _cron(profile) as cron:
        cron.remove_job(job["id"])


@contextmanager
def _cron(profile: Profile) -> Iterator[Any]:
    """Hermes's own code, since it locks the file and knows its version's fields."""
    if not find_spec("hermes_constants"):
        raise SuiteError("This needs Hermes's cron. Run the same command with: hermes suite")
    homes = import_module("hermes_constants")
    before = homes.set_hermes_home_override(profile.home)
    try:
        yield import_module("cron.jobs")
    finally:
        homes.reset_hermes_home_override(before)
