"""What a path means as a person or a model types it."""

import os
import re
import sys
from pathlib import Path

from .errors import UsageError

_DRIVE = re.compile(r"^/(?:cygdrive/|mnt/)?([A-Za-z])(?:/|$)")


def typed_path(folder: Path, typed: str) -> Path:
    """Links are not resolved. A `~` that names no one stays as it is."""
    if "\0" in typed:
        raise UsageError("A path cannot hold a NUL character. Check the path.")
    if sys.platform == "win32":  # the agent's terminal there is Git Bash, which writes /c/Users
        typed = _DRIVE.sub(lambda drive: f"{drive[1].upper()}:/", typed)
    return folder / os.path.expanduser(typed)  # noqa: PTH111
