"""On whose behalf Hermes has called the plugin."""

from ..core.command import Call, Caller
from ..core.suite import Suite
from .files.profiles import active_profile
from .internals import loaded
from .past.history import conversation_of
from .tools.workspace import working_folder

UNATTENDED = ("cron", "subagent", "curator")
"""Platforms on which no person reads along."""


def agent_call(suite: Suite, session: str | None, task: str | None = "") -> Call:
    profile = active_profile()
    conversation = conversation_of(profile, session or task or "agent")
    call = Call(suite, profile, working_folder(task or ""), Caller.AGENT, conversation)
    return call._replace(session=session or "", task=task or "")


def in_background_review() -> bool:
    """After a turn, Hermes reviews its memory under the same session id, and no one reads that."""
    reviewing = loaded("tools.skill_provenance", "is_background_review")
    return bool(reviewing and reviewing())
