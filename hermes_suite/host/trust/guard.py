"""Stops tool calls that name an owner's command, or the suite's own files or settings."""

import re
from collections.abc import Mapping
from typing import Any

from ...core.command import Call
from ...core.settings import PLUGIN_ID
from ..tools.effects import EDITS, named_paths

ONLY_THE_OWNER = (
    "Only the owner can do that, in their own terminal or with /suite. "
    "The agent can propose a restore with the checkpoint tool."
)
_RUNS = ("command", "code", "data", "script")
_STATE = re.compile(rf"plugin-data\W+{PLUGIN_ID}")
_ROUTES = re.compile(rf"api/plugins/{PLUGIN_ID}")
_SWITCHES_OFF = re.compile(
    rf"""(?:config\W+(?:un)?set\W+plugins\.entries\.|plugins\W+(?:disable|remove|rm|uninstall)\W+){PLUGIN_ID}"""
)


def objection(call: Call, tool: str, arguments: Mapping[str, Any]) -> str | None:
    names = "|".join(command.name for _, command in call.suite.all_commands() if command.guarded)
    groups = "|".join(feature.name for feature in call.suite.features)
    gap = r"""(?:[\s"',]+--[\w-]+)*[\s"',]+"""
    program = r"""(?:hermes[-_]suite/?|hermes\b.{0,40}?[\s"']suite)"""
    command = rf"{program}{gap}(?:(?:{groups}){gap})?(?:{names})\b"
    for text in (arguments.get(key) for key in _RUNS):
        if isinstance(text, str) and any(
            re.search(p, text) for p in (command, _STATE, _ROUTES, _SWITCHES_OFF)
        ):
            return ONLY_THE_OWNER
    for path in named_paths(call, arguments):
        installed = call.profile.home.resolve() / "plugins" / PLUGIN_ID
        if _STATE.search(str(path)) or (tool in EDITS and path.is_relative_to(installed)):
            return ONLY_THE_OWNER
    return None
