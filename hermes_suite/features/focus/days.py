"""Where the owner's days and weeks begin."""

from datetime import datetime, timedelta

from ...core.profile import Profile
from ...host.home.locale import local_time


def midnight(profile: Profile, at: float) -> datetime:
    return local_time(profile, at).replace(hour=0, minute=0, second=0, microsecond=0)


def monday(profile: Profile, at: float, weeks_back: int = 0) -> datetime:
    day = midnight(profile, at)
    return day - timedelta(days=day.weekday(), weeks=weeks_back)
