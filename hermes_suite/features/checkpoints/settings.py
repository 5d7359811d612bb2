"""The feature's settings, and where it keeps its state."""

from pathlib import Path

from ...core.profile import Profile
from ...core.settings import Setting

SIZE_MB = Setting("checkpoints_size_mb", 1000, "The size above which old checkpoints are dropped.")
HISTORY = Setting("checkpoints_history", True, "Store conversations too, once an hour.")

EXCLUDE: Setting[tuple[str, ...]] = Setting(
    "checkpoints_exclude", (), "Names or paths, with wildcards, that are never stored or restored."
)


def vault_folder(profile: Profile) -> Path:
    return profile.state / "vault"
