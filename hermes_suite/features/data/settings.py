"""The feature's settings, and where it keeps its state."""

from pathlib import Path

from ...core.profile import Profile
from ...core.settings import Setting
from .engine.protocol import Limits

SECONDS = Setting("data_seconds", 60, "How long one query may run.")
MEMORY_MB = Setting("data_memory_mb", 1000, "How much memory the query process may use.")
CACHE_MB = Setting("data_cache_mb", 5000, "How much disk the typed copies of files may use.")
LEARN = Setting("data_learn", False, "Explain each answer's query step by step.")
LEARN_SQL = Setting("data_learn_sql", False, "Show the SQL of each step, and one idea behind it.")
GUESS = Setting("data_guess", False, "Have the agent ask for your guess before it answers.")


def cache_folder(profile: Profile) -> Path:
    return profile.state / "data-cache"


def limits(profile: Profile) -> Limits:
    return Limits(
        cache=str(cache_folder(profile)),
        cache_mb=profile.get(CACHE_MB),
        memory_mb=profile.get(MEMORY_MB),
        seconds=profile.get(SECONDS),
    )
