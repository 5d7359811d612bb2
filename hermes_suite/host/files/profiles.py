"""Which profile a call belongs to."""

import os
import sys
from pathlib import Path

from ...core.profile import Profile
from ..internals import loaded


def active_profile() -> Profile:
    """Hermes's own answer inside Hermes. Outside, the profile that `hermes` would start with."""
    if hermes_home := loaded("hermes_constants", "get_hermes_home"):
        return Profile(Path(hermes_home()))
    home = Path(os.environ.get("HERMES_HOME", "").strip() or _default_home()).expanduser()
    sticky = home / "active_profile"
    name = sticky.read_text("utf-8").strip() if sticky.is_file() else "default"
    return Profile((home if name in ("", "default") else home / "profiles" / name).absolute())


def all_profiles() -> list[Profile]:
    root = active_profile().root
    others = sorted(path for path in root.glob("profiles/[!.]*") if path.is_dir())
    return [Profile(home) for home in (root, *others)]


def _default_home() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local") / "hermes"
    return Path.home() / ".hermes"
