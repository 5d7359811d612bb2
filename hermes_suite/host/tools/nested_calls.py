"""Calls Hermes's tools from inside a tool, through the guards of a direct call."""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from traceback import walk_stack
from types import FrameType
from typing import Any

from ...core.command import Call
from ...core.errors import SuiteError
from ..internals import loaded
from .effects import EDITS, Effects, named_paths

_SCOPE = ("enabled_tools", "enabled_toolsets", "disabled_toolsets")
_INHERITED = ("turn_id", "api_request_id", "user_task", *_SCOPE)
_POLL_SECONDS, _SECONDS_TO_STOP = 0.1, 3


class Abandoned(Exception):
    """The call was told to stop, and may not have."""


class Interrupted(Abandoned):
    """By the user."""


def tool_schemas() -> dict[str, dict[str, Any]]:
    """The parameters of every tool, in a process that has loaded them. Else nothing."""
    if not (registry := loaded("model_tools", "registry")):
        return {}
    schemas = {name: registry.get_schema(name) or {} for name in registry.get_all_tool_names()}
    return {name: schema.get("parameters") or {} for name, schema in schemas.items()}


class Dispatcher:
    """Make it in a tool's handler: only Hermes's frame above knows the conversation's toolset."""

    def __init__(self, call: Call, scope: Mapping[str, Any] | None = None) -> None:
        """`scope` stands in for that frame, where there is no conversation."""
        self._call, self._rollback = call, None
        if scope is None:
            outer = next(_frames(sys._getframe(), "model_tools", "handle_function_call"), None)
            if outer is None:
                raise SuiteError("Only the agent can run this, as a tool call in a conversation.")
            agent = next(_agents(outer), None)
            self._rollback, scope = agent and agent._checkpoint_mgr, outer.f_locals
        self._given = {name: scope.get(name) for name in _INHERITED}
        self._given |= {"task_id": call.task, "session_id": call.session}

    def offers(self, tool: str) -> bool:
        return _is_offered(tool, *(self._given[name] for name in _SCOPE))

    def refusal(self, tool: str, reason: str) -> str:
        """Asks by Hermes's own prompt and policy. A fresh key, so that no answer lasts."""
        ask = loaded("tools.approval", "request_tool_approval")
        answer = ask(tool, reason, rule_key=f"once:{os.urandom(8).hex()}") if ask else {}
        return "" if answer.get("approved") else str(answer.get("message") or "Not approved.")

    def perform(self, tool: str, arguments: Mapping[str, Any], seconds: float) -> str:
        results: list[Any] = []
        interrupted = loaded("tools.interrupt", "is_interrupted")
        if interrupted():
            raise Interrupted
        self._prepare_rollback(tool, arguments)
        # A bare thread would lose the approval prompt, and a gateway would then not ask.
        carry = loaded("tools.thread_context", "propagate_context_to_thread")
        work = carry(lambda: results.append(self._dispatch(tool, dict(arguments))))
        (worker := threading.Thread(target=work, daemon=True)).start()
        while worker.is_alive():
            if interrupted() or seconds <= 0:
                _stop(worker)
                raise Abandoned if seconds <= 0 else Interrupted
            started = time.monotonic()
            worker.join(_POLL_SECONDS)
            seconds -= 0 if _is_asking(worker) else time.monotonic() - started
        result = results[0] if results else {"error": f"{tool} ended without a result."}
        return result if isinstance(result, str) else json.dumps(result, default=str)

    def _prepare_rollback(self, tool: str, arguments: Mapping[str, Any]) -> None:
        """Hermes's agent loop does this for /rollback, at most once a folder and turn."""
        if not (self._rollback and self._rollback.enabled):
            return
        if tool in (*EDITS, "terminal") and Effects().of(tool, arguments).effect != "read":
            for path in named_paths(self._call, arguments) or [self._call.cwd]:
                folder = self._rollback.get_working_dir_for_path(str(path))
                self._rollback.ensure_checkpoint(folder, f"before {tool}")

    def _dispatch(self, tool: str, arguments: dict[str, Any]) -> Any:
        # Hermes answers a repeated read with "unchanged", from which no later step could take.
        for module in ("tools.file_tools", "tools.file_tools_read_tracking"):
            if tool == "read_file" and (forget_reads := loaded(module, "reset_file_dedup")):
                forget_reads(self._call.task or "default")
        # The newer Hermes mutes this hook below a tool call.
        muting = loaded("model_tools", "suppress_post_tool_call_hook")
        try:
            with muting(False) if muting else nullcontext():
                return loaded("model_tools", "handle_function_call")(
                    tool, arguments, tool_call_id=f"step_{os.urandom(8).hex()}", **self._given
                )
        finally:
            loaded("tools.interrupt", "set_interrupt")(False)  # a later thread may get this id


def conversation_has(call: Call, tool: str) -> bool:
    """During a turn. Hermes tells no hook, and may run one in a thread apart from the agent's."""
    for frame in sys._current_frames().values():
        for agent in _agents(frame):
            if agent.session_id == call.session:
                toolsets = agent.enabled_toolsets, agent.disabled_toolsets
                return _is_offered(tool, agent.valid_tool_names, *toolsets)
    return False


def _agents(innermost: FrameType) -> Iterator[Any]:
    frames = (frame for frame, _ in walk_stack(innermost))
    named = (f for f in frames if "agent" in (*f.f_code.co_varnames, *f.f_code.co_freevars))
    found = (frame.f_locals.get("agent") for frame in named)
    return (agent for agent in found if hasattr(agent, "_checkpoint_mgr"))


def _is_offered(tool: str, visible: Any, enabled: Any, disabled: Any) -> bool:
    if visible is not None and (tool in visible or "tool_call" not in visible):
        return tool in visible
    granted = loaded("model_tools", "get_tool_definitions")(
        enabled, disabled, quiet_mode=True, skip_tool_search_assembly=True
    )
    if visible is None:
        return any(definition["function"]["name"] == tool for definition in granted)
    return tool in loaded("tools.tool_search", "scoped_deferrable_names")(granted)


def marked_if_untrusted(tool: str, result: str) -> str:
    """Hermes frames what comes from the web, so that the model takes it as data."""
    mark = loaded("agent.tool_dispatch_helpers", "_maybe_wrap_untrusted")
    return str(mark(tool, result)) if mark else result


def _stop(worker: threading.Thread) -> None:
    """Waits while a command is killed, so that the agent does not go on beside it."""
    interrupt = loaded("tools.interrupt", "set_interrupt")
    interrupt(True, worker.ident)
    worker.join(_SECONDS_TO_STOP)
    if not worker.is_alive():  # it may have ended first, and a later thread may get its id
        interrupt(False, worker.ident)


def _is_asking(worker: threading.Thread) -> bool:
    """The time that a person takes to answer is not the tool's."""
    frame = sys._current_frames().get(worker.ident or 0)
    return bool(frame and any(_frames(frame, "tools.approval")))


def _frames(innermost: FrameType, module: str, function: str = "") -> Iterator[FrameType]:
    for frame, _ in walk_stack(innermost):
        if frame.f_globals.get("__name__") == module and function in ("", frame.f_code.co_name):
            yield frame
