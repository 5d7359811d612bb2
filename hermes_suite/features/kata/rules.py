"""What a kata is held to: the owner's settings, and each tool's effect and schema."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...core.command import Call
from ...core.hashing import json_digest
from ...host.tools import traits
from ...host.tools.effects import Effects, Judgement
from ...host.tools.traits import shell_command
from . import settings
from .definition import Step
from .templates import with_holes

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


_WORDING = ("description", "title", "examples", "default")


def effect_of(step: Step, rules: Rules) -> Judgement:
    command = shell_command(step.tool, step.args)
    return rules.effects.of(step.tool, {"command": with_holes(command)} if command else step.args)


def misfit_in(step: Step, schema: Mapping[str, Any], has_worked: bool) -> str:
    """Some tools do without an argument that they call required."""
    missing = [name for name in schema.get("required", ()) if name not in step.args]
    if missing and not has_worked:
        return f"{step.tool} needs {', '.join(missing)}"
    known = step.args if schema.get("additionalProperties") else schema.get("properties")
    unknown = [name for name in step.args if known and name not in known]
    return f"{step.tool} takes no {', '.join(unknown)}" if unknown else ""


def fingerprint(schema: Mapping[str, Any]) -> str:
    """Hermes rewords descriptions to suit the setup, so those do not count."""

    def bare(part: Any, names: bool = False) -> Any:
        if not isinstance(part, Mapping):
            return part
        keys = (key for key in part if names or key not in _WORDING)
        return {key: bare(part[key], key == "properties" and not names) for key in keys}

    return json_digest(bare(schema))[:16]
