"""What Hermes's tools can write."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core.command import Call

_ONLY_READS = re.compile(
    r"read_file|search_files|web_\w+|x_search|vision_analyze|session_search|skill_view|skills_list"
    r"|todo(?:_list)?|clarify|tool_(?:search|describe|call)|data_\w+|checkpoint"
).fullmatch


def can_write_under(folder: Path, call: Call, tool: str, arguments: Mapping[str, Any]) -> bool:
    """True unless it is known not to: a shell command or another plugin's tool can do anything."""
    path = arguments.get("path")
    if tool in ("write_file", "patch") and isinstance(path, str) and not arguments.get("patch"):
        target = os.path.realpath(call.cwd / os.path.expanduser(path.replace("\0", "")))  # noqa: PTH111
        return Path(target.lower()).is_relative_to(str(folder.resolve()).lower())
    return not _ONLY_READS(tool)
