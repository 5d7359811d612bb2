"""What Hermes's tools can write, and what becomes of their results."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...core.command import Call
from . import shell

EDITS = ("write_file", "patch")
DELEGATES = "delegate_task"
only_reads = re.compile(
    r"read_file|search_files|web_\w+|x_search|vision_analyze|session_search|skill_view|skills_list"
    r"|todo(?:_list)?|clarify|tool_(?:search|describe|call)|data_\w+|canvas_\w+|checkpoint"
).fullmatch

_LONGEST_RESULT = 50_000
_PATCHED = re.compile(r"(?m)^\*\*\* ?\w+ File: *(.+?)(?: -> (.+?))?\s*$")
_OPENED = re.compile(
    r"""["']([^"'\n]+)["'](?:\s*,\s*(?:mode=)?["'][wax]b?\+?["']|\)\.(?:write_|unlink))"""
)


def can_write_under(folder: Path, call: Call, tool: str, arguments: Mapping[str, Any]) -> bool:
    """True unless it is known not to: a shell command or another plugin's tool can do anything."""
    if tool in EDITS and not arguments.get("patch") and (paths := named_paths(call, arguments)):
        return Path(str(paths[0]).lower()).is_relative_to(str(folder.resolve()).lower())
    return not only_reads(tool)


def named_paths(call: Call, arguments: Mapping[str, Any]) -> list[Path]:
    patched = (path for pair in _PATCHED.findall(str(arguments.get("patch", ""))) for path in pair)
    named = (arguments.get("path"), arguments.get("workdir"), *patched)
    return [real_path(call.cwd, typed) for typed in named if typed and isinstance(typed, str)]


def evident_writes(call: Call, tool: str, arguments: Mapping[str, Any], folder: Path) -> list[Path]:
    """What the arguments give away, which for a command or a script may be little."""
    if tool in EDITS:
        return named_paths(call, arguments)
    found = [real_path(folder, path) for path in _OPENED.findall(str(arguments.get("code", "")))]
    for step, _ in shell.steps_of(shell.words_of(str(arguments.get("command", "")))):
        if step[0] == "cd" and step[1:]:
            folder = real_path(folder, shell.unquoted(step[1]))
        found += [real_path(folder, path) for path in shell.written_by(step)]
    return found


def real_path(folder: Path, typed: str) -> Path:
    return Path(os.path.realpath(folder / os.path.expanduser(typed.replace("\0", ""))))  # noqa: PTH111


def is_read_as_trusted(tool: str, result: str) -> bool:
    """Hermes tells the model to distrust some results, and moves long ones to a file."""
    outside = tool.startswith(("web_", "browser_", "mcp_"))
    return 0 < len(result) <= _LONGEST_RESULT and not outside
