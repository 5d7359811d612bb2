"""The time zone and the language that the owner has given Hermes."""

import os
from datetime import datetime

from ...core import settings
from ...core.profile import Profile
from .profiles import starting_profile
from .secrets import variables_of


def local_time(profile: Profile, seconds: float) -> datetime:
    """By the clock that Hermes's cron goes by. Without a zone, the machine's."""
    name = _variable(profile, "HERMES_TIMEZONE") or settings.parse(profile.config).get("timezone")
    if name:
        from zoneinfo import ZoneInfo

        try:
            return datetime.fromtimestamp(seconds, ZoneInfo(str(name).strip()))
        except (KeyError, ValueError, OSError):  # Hermes too ignores a zone that it does not know
            pass
    return datetime.fromtimestamp(seconds)


def language(profile: Profile) -> str:
    """Two letters, such as `pt` for pt-BR or for Portuguese, which Hermes also takes."""
    configured = settings.section(profile.config, "display").get("language")
    name = str(_variable(profile, "HERMES_LANGUAGE") or configured or "en").strip().lower()
    return "pt" if name.startswith(("portugu", "brazilian", "brasileiro")) else name[:2]


def _variable(profile: Profile, name: str) -> str:
    """A gateway puts its first profile's settings in the environment, and serves others too."""
    inherited = os.environ.get(name, "").strip()
    is_own = inherited and profile == starting_profile()
    return variables_of(profile).get(name, "").strip() or (inherited if is_own else "")
