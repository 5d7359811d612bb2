"""The owner's settings as one value, for the miner, the checks and the executor."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...core.profile import Profile
from ...host.tools.effects import Effects
from . import settings


class Rules(NamedTuple):
    effects: Effects = Effects()
    conversations: int = settings.CONVERSATIONS.default
    fit: float = settings.FIT.default / 100
    steps: int = settings.STEPS.default
    seconds: int = settings.SECONDS.default
    tries: int = settings.TRIES.default
    schemas: Mapping[str, Mapping[str, Any]] = {}
    """Each tool's parameters as last seen. Empty until Hermes has run with the suite."""


def rules_of(profile: Profile) -> Rules:
    from ...host.tools.nested_calls import tool_schemas
    from .store import Store

    return Rules(
        Effects(profile.get(settings.READS), profile.get(settings.WRITES)),
        max(profile.get(settings.CONVERSATIONS), 2),
        min(profile.get(settings.FIT), 100) / 100,
        profile.get(settings.STEPS),
        profile.get(settings.SECONDS),
        profile.get(settings.TRIES),
        Store(profile).schemas() | tool_schemas(),
    )
