"""The owner's settings as one value, for the miner, the checks and the executor."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...core.command import Call
from ...host.tools import traits
from ...host.tools.effects import Effects
from . import settings

CONVERSES = traits.CONVERSES | {settings.TOOL}
NEEDS_THE_AGENT = traits.NEEDS_THE_AGENT | {settings.TOOL}


class Rules(NamedTuple):
    effects: Effects = Effects()
    conversations: int = settings.CONVERSATIONS.default
    fit: float = settings.FIT.default / 100
    steps: int = settings.STEPS.default
    seconds: int = settings.SECONDS.default
    tries: int = settings.TRIES.default
    schemas: Mapping[str, Mapping[str, Any]] = {}
    """Each tool's parameters as last seen. Empty until Hermes has run with the suite."""


def rules_of(call: Call) -> Rules:
    from ...host.tools.nested_calls import tool_schemas
    from .store import Store

    profile = call.profile
    declared = tuple(
        (t.name, t.effect) for t in call.suite.tools().values() if t.effect != "unknown"
    )
    return Rules(
        Effects(profile.get(settings.READS), profile.get(settings.WRITES), declared),
        max(profile.get(settings.CONVERSATIONS), 2),
        min(profile.get(settings.FIT), 100) / 100,
        profile.get(settings.STEPS),
        profile.get(settings.SECONDS),
        profile.get(settings.TRIES),
        Store(profile).schemas() | tool_schemas(),
    )
