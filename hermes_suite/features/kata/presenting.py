"""A kata as the commands' JSON."""

from collections.abc import Iterator
from typing import Any

from ...core.command import Result
from ...host.tools.effects import RISK, riskiest
from .definition import Kata, Step, step_id, stored
from .judging import effect_of
from .library import Library
from .references import references
from .rules import Rules
from .shapes import json_schema
from .store import Version, digest_of


def summary_of(library: Library, version: Version) -> Result:
    kata = stored(version.definition or {"steps": []})
    entry = library.entries.get(version.name)
    digests = [digest_of(definition) for definition in entry.definitions] if entry else []
    waiting = {found.digest: id_ for id_, found in library.waiting().items()}
    return {
        "id": waiting.get(version.digest),
        "name": version.name,
        "state": version.state,
        "why": version.why,
        "origin": version.origin,
        "version": [*digests, version.digest].index(version.digest) + 1,
        "versions": len(digests),
        "description": kata.description,
        "inputs": list(kata.inputs),
        "tools": [step.tool for step in kata.steps],
        "effect": riskiest(step.effect for step in kata.steps),
        "expected": version.review.get("expected", {}),
        "saved": library.store.savings(version.name),
    }


def proposals_of(library: Library) -> list[Result]:
    """Those that would have saved the most first."""
    proposals = [summary_of(library, version) for version in library.waiting().values()]
    return sorted(proposals, key=lambda proposal: -proposal["expected"]["requests"])


def details_of(library: Library, version: Version, rules: Rules) -> Result:
    kata = stored(version.definition or {"steps": []})
    steps = [_step(index, step, rules) for index, step in enumerate(kata.steps)]
    return summary_of(library, version) | {
        "digest": version.digest,
        "cues": kata.cues,
        "steps": steps,
        "edges": list(_edges(kata)),
        "input_schema": _input_schema(kata, version.review.get("evidence", {})),
        "output_schema": {"type": "object", "properties": {s["id"]: s["returns"] for s in steps}},
        "permissions": {
            "tools": sorted({step.tool for step in kata.steps}),
            "asks": [step["id"] for step in steps if step["asks"]],
        },
        "checks": version.review.get("checks", []),
        "evidence": version.review.get("evidence", {}),
    }


def _step(index: int, step: Step, rules: Rules) -> Result:
    effect, reason = effect_of(step, rules)
    returns = json_schema(step.returns)
    return {
        "id": step_id(index),
        "tool": step.tool,
        "args": step.args,
        "for_each": step.for_each,
        "effect": effect,
        "reason": reason,
        "asks": RISK[effect] >= RISK["external"],
        "returns": {"type": "array", "items": returns} if step.for_each else returns,
    }


def _edges(kata: Kata) -> Iterator[Result]:
    """From an input's name or a step's id, to the step that uses it."""
    for index, step in enumerate(kata.steps):
        for argument, template in (("for_each", step.for_each), *step.args.items()):
            for reference in dict.fromkeys(references(template)):
                if reference.root != "item":
                    yield {
                        "from": reference.root,
                        "to": step_id(index),
                        "kind": "input" if reference.root in kata.inputs else "result",
                        "argument": argument,
                        "reference": str(reference),
                    }


def _input_schema(kata: Kata, evidence: dict[str, Any]) -> Result:
    past = [example["inputs"] for example in evidence.get("examples", ())]
    properties = {
        name: json_schema(shape) | {"examples": [run[name] for run in past if name in run]}
        for name, shape in kata.inputs.items()
    }
    return {"type": "object", "properties": properties, "required": list(kata.inputs)}
