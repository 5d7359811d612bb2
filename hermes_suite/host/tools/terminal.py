"""Hermes's terminal: where it runs, and how its commands end."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...core.command import Call
from ..internals import loaded
from ..shell.paths import real_path
from .traits import value_of

TOOL = "terminal"
PROCESS_TOOLS = ("process", "process_manage")


class Outcome(NamedTuple):
    code: int | None
    """None if the command was refused, or is still running."""
    output: str = ""
    process: str = ""
    """Hermes's id for it, while it runs in the background."""


def kind() -> str:
    """`local`, or the sandbox or remote machine that the agent's files are in."""
    scoped = loaded("tools.terminal_scope", "terminal_env") or os.environ.get
    return str(scoped("TERMINAL_ENV", "local")).strip().lower() or "local"


def folder(call: Call, arguments: Mapping[str, Any]) -> Path:
    """Where a command starts. A gateway follows `cd` by chat, which the file tools do not."""
    session_key = loaded("tools.approval", "get_current_session_key")
    recorded = loaded("tools.terminal_tool", "get_session_cwd")
    key = session_key and recorded and session_key(default="")
    current = Path((key and recorded(key)) or call.cwd)
    return real_path(current, str(arguments.get("workdir") or "."))


def outcome(result: str) -> Outcome:
    return outcome_of(value_of(result))


def outcome_of(value: object) -> Outcome:
    """From the decoded result of the terminal, or of the tool that follows a process."""
    match value:
        case {"session_id": str(process), **rest} if rest.get("status") != "exited":
            return Outcome(None, process=process)
        case {"exit_code": int(code), **rest} if not rest.get("error"):
            return Outcome(code, str(rest.get("output") or rest.get("output_preview") or ""))
    return Outcome(None)


def outcome_in_background(process: str) -> Outcome:
    registry = loaded("tools.process_registry", "process_registry")
    if not (session := registry and registry.get(process)):
        return Outcome(None)
    if not session.exited:
        return Outcome(None, process=process)
    return Outcome(session.exit_code, session.output_buffer)
