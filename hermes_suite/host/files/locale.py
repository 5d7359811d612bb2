"""The time zone and the language that the owner has given Hermes."""

import os
from datetime import datetime

from ...core import settings
from ...core.profile import Profile


def local_time(profile: Profile, seconds: float) -> datetime:
    """By the clock that Hermes's cron goes by. Without a zone, the machine's."""
    name = os.environ.get("HERMES_TIMEZONE") or settings.parse(profile.config).get("timezone")
    if name:
        from zoneinfo import ZoneInfo

        try:
            return datetime.fromtimestamp(seconds, ZoneInfo(str(name).strip()))
        except (KeyError, ValueError, OSError):  # Hermes too ignores a zone that it does not know
            pass
    return datetime.fromtimestamp(seconds)


def language(profile: Profile) -> str:
    """Two letters, such as `pt` for pt-BR."""
    configured = settings.section(profile.config, "display").get("language")
    return str(os.environ.get("HERMES_LANGUAGE") or configured or "en").strip().lower()[:2]
