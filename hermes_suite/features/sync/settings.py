"""The feature's settings, and where it keeps its state."""

from pathlib import Path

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
