"""Stops tool calls that name an owner's command, or the suite's own files or settings."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...core import failures
from ...core.command import Call
from ...core.dispatcher import Suite
from ...core.paths import lies_within
from ...core.settings import PLUGIN_ID
from ..tools.effects import EDITS, named_paths

ONLY_THE_OWNER = (
    "Only the owner can do that, in their own terminal or with /suite. "
    "The agent can propose a restore with the checkpoint tool."
)
_RUNS = ("command", "code", "data", "script")
# All in lower case, since macOS and Windows ignore it.
_STATE = rf"(?:plugin-data\W+|profiles\W+\.){PLUGIN_ID}"
_ROUTES = rf"api/plugins/{PLUGIN_ID}"
_SWITCHES_OFF = (
    r"(?:config\W+(?:un)?set\W+plugins\.entries\.|plugins\W+(?:disable|remove|rm|uninstall)\W+)"
    + PLUGIN_ID
)
_PROGRAM = (
    r"(?:hermes[-_]suite(?:\.exe|[/\\]+(?:__main__\.py)?)?"
    r"""|hermes(?:_cli)?\b.{0,80}?[\s"']suite)"""
)
_GAP = r"""(?:[\s"',]++--[\w-]++){0,8}[\s"',]++"""


def check(call: Call, tool: str, arguments: Mapping[str, Any]) -> str | None:
    """Why the call is refused. If the guard itself fails, so is any call that names the suite."""
    try:
        return _objection(call, tool, arguments)
    except Exception as error:
        failures.record(call.profile, "the guard", error)
        return ONLY_THE_OWNER if "suite" in str(arguments).lower() else None


def _objection(call: Call, tool: str, arguments: Mapping[str, Any]) -> str | None:
    texts = (arguments.get(key) for key in _RUNS)
    runs = any(_names_ours(call.suite, text.lower()) for text in texts if isinstance(text, str))
    touches = any(_is_ours(call, tool, path) for path in named_paths(call, arguments))
    return ONLY_THE_OWNER if runs or touches else None


def _names_ours(suite: Suite, text: str) -> bool:
    if "suite" not in text:
        return False
    names = "|".join(command.name for _, command in suite.all_commands() if command.guarded)
    groups = "|".join(feature.name for feature in suite.features)
    command = rf"{_PROGRAM}{_GAP}(?:(?:{groups}){_GAP})?(?:{names})\b"
    return any(re.search(pattern, text) for pattern in (command, _STATE, _ROUTES, _SWITCHES_OFF))


def _is_ours(call: Call, tool: str, path: Path) -> bool:
    if re.search(_STATE, str(path).lower()):
        return True
    # Where Hermes's installer or a link puts the code, and where pip has.
    code = call.profile.home / "plugins" / PLUGIN_ID, Path(__file__).parents[2]
    return tool in EDITS and any(lies_within(path, folder) for folder in code)
