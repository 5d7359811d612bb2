"""What this system makes of files that another one stored."""

import os
import re
import sys
from collections.abc import Iterable

WINDOWS = sys.platform == "win32"

_LONGEST_NAME = 255
_refused_by_windows = re.compile(
    r"""(?is)[<>:"\\|?*\x01-\x1f]|[. ]\Z|^(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\.|\Z)"""
).search


def impossible_paths(paths: Iterable[str]) -> list[str]:
    """The paths that no file can have here. Windows would write some of them to another place."""
    every = list(paths)
    names = set(filter(_is_impossible, set("/".join(every).split("/"))))
    return [path for path in every if not names.isdisjoint(path.split("/"))] if names else []


def _is_impossible(name: str) -> bool:
    try:
        written = name.encode() if sys.platform == "darwin" else os.fsencode(name)
    except UnicodeError:
        return True
    if WINDOWS:
        return bool(_refused_by_windows(name)) or len(name) > _LONGEST_NAME
    return len(written) > _LONGEST_NAME
