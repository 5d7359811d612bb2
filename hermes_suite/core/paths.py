"""What a path means: as it is typed, as a guard compares it, and within the plugin."""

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


def lies_within(real: Path, folder: Path) -> bool:
    """In any letter case, since macOS and Windows ignore it. `real` has its links resolved."""
    return Path(str(real).lower()).is_relative_to(str(folder.resolve()).lower())


def shipped(name: str) -> Path:
    """A file or folder of the plugin: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).exists() else package.parent / name
