"""The feature's settings, and where it keeps its state."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.files import write_atomically
from ...core.profile import Profile
from ...core.settings import Setting

AUTO = Setting("sync_auto", False, "Sync in the background after a turn, at most once a minute.")
BACKUP = Setting("sync_backup", False, "Also send this device's checkpoints and conversations.")
EXCLUDE: Setting[tuple[str, ...]] = Setting(
    "sync_exclude", (), "Names or paths, with wildcards, that this device neither sends nor takes."
)


def sync_folder(profile: Profile) -> Path:
    return profile.state / "sync"


def status_file(profile: Profile) -> Path:
    """It exists once `init` has run."""
    return sync_folder(profile) / "status.json"


def read_status(profile: Profile) -> dict[str, Any]:
    """Kept apart from the vault, so that looking never waits for a sync."""
    with suppress(FileNotFoundError, ValueError):  # the next sync writes it anew
        if isinstance(status := json.loads(status_file(profile).read_bytes()), dict):
            return status
    return {}


def write_status(profile: Profile, **fields: Any) -> None:
    status = read_status(profile) | {"format": 1, **fields}
    write_atomically(status_file(profile), json.dumps(status).encode())
