"""On whose behalf Hermes has called the plugin."""

from ..core.command import Call, Caller
from ..core.suite import Suite
from .files.profiles import active_profile
from .internals import loaded
from .launch import is_worker
from .past.history import conversation_of
from .tools.workspace import working_folder

_UNATTENDED = ("cron", "subagent", "curator", "webhook", "msgraph_webhook", "batch")


def agent_call(suite: Suite, session: str | None, task: str | None = "") -> Call:
    profile = active_profile()
    conversation = conversation_of(profile, session or task or "agent")
    call = Call(suite, profile, working_folder(task or ""), Caller.AGENT, conversation)
    return call._replace(session=session or "", task=task or "")


def is_attended(platform: str | None) -> bool:
    """Whether a person wrote the message, and reads along."""
    return platform not in _UNATTENDED and not is_worker()


def in_a_fork() -> bool:
    """Hermes's review of its memory, and `/btw`, run beside the turns under the same session id."""
    origin = loaded("tools.skill_provenance", "get_current_write_origin")
    return bool(origin) and origin() in ("background_review", "side_question")
