"""When the vault was last copied off this disk. Sync notes it, and `status` tells it."""

import os
import time
from contextlib import suppress
from pathlib import Path

from ..core.profile import Profile
from .settings import vault_folder


def note_copy(profile: Profile) -> None:
    """Call once a remote holds all that the vault held."""
    with suppress(OSError):  # the copy then looks older than it is
        _stamp(profile).touch(0o600)
        os.utime(_stamp(profile), (time.time(),) * 2)


def copied_at(profile: Profile) -> float | None:
    return _stamp(profile).stat().st_mtime if _stamp(profile).exists() else None


def _stamp(profile: Profile) -> Path:
    return vault_folder(profile) / "copied"
