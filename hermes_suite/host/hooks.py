"""Registers each Hermes hook once and turns it into an event for the features."""

import time
from collections.abc import Callable, Mapping, Sequence
from threading import Lock
from typing import Any

from ..core import failures
from ..core.command import Call, Caller
from ..core.events import AnswerReady, ToolRequested, Turn, TurnStarted
from ..core.profile import Profile
from ..core.suite import Suite
from .history import conversation_of, speaker_of
from .home import active_profile
from .sender import note_message
from .streaming import finish_streamed_answer
from .workspace import working_folder

_QUESTIONS_KEPT = 5
_CONVERSATIONS_KEPT = 512


def agent_call(suite: Suite, session: str | None, task: str | None = "") -> Call:
    profile = active_profile()
    conversation = conversation_of(profile, session or task or "agent")
    return Call(suite, profile, working_folder(task or ""), Caller.AGENT, conversation)


class Hooks:
    """Each method bears the name of the hook that it answers."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._turns: dict[tuple[Profile, str], Turn] = {}
        self._lock = Lock()

    def register(self, ctx: Any) -> None:
        hooks: tuple[Callable[..., object], ...] = (
            self.pre_llm_call,
            self.pre_tool_call,
            self.transform_llm_output,
        )
        for hook in hooks:
            ctx.register_hook(hook.__name__, _contained(hook))
        ctx.register_hook("pre_gateway_dispatch", note_message)
        if hasattr(ctx, "register_system_prompt_section"):
            ctx.register_system_prompt_section("hermes-suite", self._prompt)

    def pre_llm_call(
        self,
        session_id: str = "",
        task_id: str = "",
        user_message: object = "",
        conversation_history: Sequence[Mapping[str, Any]] = (),
        **_: object,
    ) -> dict[str, str] | None:
        call, message = agent_call(self._suite, session_id, task_id), _text(user_message)
        said = [m.get("content") for m in conversation_history or () if m.get("role") == "user"]
        earlier = [text for text in map(_text, said[-_QUESTIONS_KEPT:]) if text != message]
        key = call.profile, speaker_of(call.profile, session_id)
        with self._lock:
            now = time.time()
            previous = self._turns.pop(key, Turn())
            self._turns[key] = Turn((*earlier, message), now, previous.started)
            if len(self._turns) > _CONVERSATIONS_KEPT:
                del self._turns[next(iter(self._turns))]
        context = self._suite.announce(TurnStarted(call, message))
        return {"context": "\n".join(context)} if context else None

    def pre_tool_call(
        self, tool_name: str, args: Any, session_id: str = "", task_id: str = "", **_: object
    ) -> dict[str, str] | None:
        call = agent_call(self._suite, session_id, task_id)
        arguments = args if isinstance(args, Mapping) else {}
        objections = self._suite.announce(ToolRequested(call, tool_name, arguments))
        return {"action": "block", "message": "\n".join(objections)} if objections else None

    def transform_llm_output(
        self, response_text: str, session_id: str = "", **_: object
    ) -> str | None:
        call = agent_call(self._suite, session_id)
        turn = self._turns.get((call.profile, speaker_of(call.profile, session_id)))
        footers = turn and self._suite.announce(AnswerReady(call, response_text, turn))
        if not footers:
            return None
        suffix = "\n\n" + "\n".join(footers)
        finish_streamed_answer(suffix)
        return response_text + suffix

    def _prompt(self, _session: object) -> str:
        profile = active_profile()
        on = (feature for feature in self._suite.features if profile.get(feature.toggle))
        return "\n".join(feature.prompt for feature in on if feature.prompt)


def _contained(hook: Callable[..., object]) -> Callable[..., object]:
    """Hermes 0.22 blocks the tool when `pre_tool_call` raises, so no hook may."""

    def contained(**keywords: object) -> object:
        try:
            return hook(**keywords)
        except Exception as error:
            failures.record(active_profile(), f"the {hook.__name__} hook", error)
            return None

    return contained


def _text(content: object) -> str:
    """A message is a string or, with images, a list of parts."""
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""
