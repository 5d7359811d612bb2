"""Commands in a chat: `/suite …`."""

import json
import re
import shlex
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any

from ..core.command import Call, Caller
from ..core.dispatcher import Suite, error_result
from ..core.errors import SuiteError, UsageError
from ..core.settings import SECTION
from ..host.auth import agent_processes, sender
from ..host.auth.guard import ONLY_THE_OWNER
from ..host.chat import inert
from ..host.home.profiles import active_profile, all_profiles
from ..host.tools.workspace import working_folder
from .parser import HelpWanted, parse
from .render import render

# Phones replace straight quotes, and two hyphens, as one types.
_AS_TYPED = str.maketrans({"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'"})
_APOSTROPHE = re.compile(r"(?<=\w)'(?=\w)")


def handle(suite: Suite, line: str) -> str | Awaitable[str]:
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return reply(suite, line)
    return asyncio.to_thread(reply, suite, line)  # the 0.19 gateway calls on its event loop


def reply(suite: Suite, line: str, stands_in: bool = False) -> str:
    profile, caller = active_profile(), Caller.GUEST
    try:
        caller = sender.caller(profile, None if stands_in else line)
        text = _answer(Call(suite, profile, working_folder(), caller), line)
    except HelpWanted as wanted:
        return str(wanted)
    except SuiteError as error:
        text = render(None, error_result(error))
    # It repeats what was typed, and the chat would send a guest any file that this names.
    return text if caller is Caller.OWNER else inert(text)


def _answer(call: Call, line: str) -> str:
    words = _split(line)
    request = parse(call.suite, "/suite", words or ["status"])
    command = request.command
    in_terminal = f"In a terminal, run:\n  `hermes suite {shlex.join(words)}`"
    if command.terminal_only or request.all_profiles:
        return f"That does not work in a chat. {in_terminal}"
    if call.caller is Caller.GUEST and not command.guests:
        return f"Only the owner can do that. {in_terminal}{_how_to_become_owner(line)}"
    if command.guarded and agent_processes.started_this_process(
        all_profiles()
    ):  # a Hermes within a Hermes
        return ONLY_THE_OWNER
    result = call.suite.run(request.feature, command, call, request.arguments)
    return json.dumps(result, ensure_ascii=False) if request.json else render(command, result)


def note_message(suite: Suite, event: Any = None, **_: object) -> dict[str, str] | None:
    """The `pre_gateway_dispatch` hook: notes who sent a message, and expands the chat aliases."""
    text = getattr(event, "text", None) or ""
    for feature in suite.features:
        for alias in feature.chat_aliases:
            if found := re.fullmatch(alias.pattern, text, re.DOTALL):
                line = f"{feature.name} {found.expand(alias.command)}"
                return _expand_alias(suite, event, line, alias.steer)
    sender.note_message(event)
    return None


def _expand_alias(suite: Suite, event: Any, line: str, steer: str) -> dict[str, str] | None:
    if not steer:
        sender.note_message(replace(event, text=f"/suite {line}"))
        return {"action": "rewrite", "text": f"/suite {line}"}
    # Only Hermes's own commands reach a running turn, so the command runs here.
    sender.note_message(event)
    if reply(suite, f"--json {line}", stands_in=True).startswith('{"status": "ok"'):
        return {"action": "rewrite", "text": f"/steer {steer}"}
    return None


def _split(line: str) -> list[str]:
    text = _APOSTROPHE.sub("\0", line.translate(_AS_TYPED).replace(" —", " --"))
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = ""  # a backslash is part of a Windows path
    try:
        return [word.replace("\0", "'") for word in lexer]
    except ValueError as error:
        raise UsageError("A quotation mark is not closed. Close it and send again.") from error


def _how_to_become_owner(line: str) -> str:
    if not (account := sender.account(line)):
        return ""
    key = ".".join((*SECTION, sender.OWNERS.key))
    return f"\nTo let this account do it from here:\n  hermes config set {key} {account}"
