"""What is never stored, and where the rest is."""

from pathlib import Path

from ..core.profile import Profile
from ..core.settings import Setting

EXCLUDE: Setting[tuple[str, ...]] = Setting(
    "checkpoints_exclude", (), "Names or paths, with wildcards, that are never stored or restored."
)


def vault_folder(profile: Profile) -> Path:
    return profile.state / "vault"
