"""Which profile a call belongs to."""

import os
import re
import sys
from pathlib import Path

from ...core.errors import SuiteError
from ...core.profile import Profile
from ..internals import loaded

_is_name = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}").fullmatch


def active_profile() -> Profile:
    """Hermes's own answer inside Hermes. Outside, the profile that `hermes` would start with."""
    if hermes_home := loaded("hermes_constants", "get_hermes_home"):
        return Profile(Path(hermes_home()).absolute())
    profile = starting_profile()
    if profile.home != _given_home() and not _exists(profile.home):
        raise SuiteError(
            f"Hermes is set to the profile {profile.name!r}, which does not exist. "
            "To go back: hermes profile use default"
        )
    return profile


def starting_profile() -> Profile:
    """The one whose .env Hermes put in the environment, whichever others the process serves."""
    home = _given_home()
    sticky = home / "active_profile"
    if loaded("hermes_constants", "get_hermes_home") or not sticky.is_file():
        return Profile(home)
    name = sticky.read_text("utf-8-sig", errors="replace").strip().lower()
    return Profile(home / "profiles" / name if _is_name(name) and name != "default" else home)


def all_profiles() -> list[Profile]:
    root = active_profile().root
    return [Profile(home) for home in (root, *filter(_exists, sorted(root.glob("profiles/*"))))]


def _exists(home: Path) -> bool:
    """A process can make a deleted profile's folder anew, so Hermes keeps a list."""
    is_deleted = (home.parent / ".deleted" / home.name).exists()
    return bool(_is_name(home.name)) and home.is_dir() and not is_deleted


def _given_home() -> Path:
    if given := os.environ.get("HERMES_HOME", "").strip():
        return Path(os.path.expandvars(given)).expanduser().absolute()
    name = "hermes" + os.environ.get("HERMES_DATA_DIR_SUFFIX", "")
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local") / name
    return Path.home() / f".{name}"
