"""A step beside what is known of its tool: the effect class, and the schema."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from ...host.tools.effects import Judgement
from ...host.tools.traits import shell_command
from .definition import Step
from .rules import Rules
from .templates import with_holes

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

    return hashlib.sha256(json.dumps(bare(schema), sort_keys=True).encode()).hexdigest()[:16]
