"""Runs a kata's steps in order, and stops at the first surprise."""

import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ...core.redaction import redact
from ...host.tools.effects import RISK
from ...host.tools.nested_calls import Abandoned, Interrupted
from ...host.tools.traits import failure_in, value_of
from .definition import Kata, Step, step_id, surprise_in
from .references import Unfillable
from .rules import Rules
from .templates import calls_of

# A refusal must never look like this: a second try would ask again, or slip past a guard.
_looks_passing = re.compile(
    r"(?is)(?!.*(?:block|denied|approv)).*(?:temporar|transient|timed? ?out|connection|rate.limit"
    r"|unavailable|is locked|\b(?:429|50[234])\b)"
).match

Cause = Literal["error", "timeout", "shape", "schema", "effect", "refused", "interrupted"]


class Tools(NamedTuple):
    perform: Callable[[str, Mapping[str, Any], float], str]
    refusal: Callable[[str, str], str] = lambda tool, reason: ""


@dataclass
class Made:
    """One call. A result of None means that it was abandoned, and may have had its effect."""

    step: int
    tool: str
    arguments: dict[str, Any]
    result: str | None = None
    ok: bool = False
    tries: int = 0
    seconds: float = 0.0


@dataclass
class Stop(Exception):
    cause: Cause
    reason: str
    step: int = 0
    left: list[dict[str, Any]] | None = None
    """The step's calls that were not made, where they are known."""


@dataclass
class Outcome:
    made: list[Made] = field(default_factory=list)
    stop: Stop | None = None


def execute(kata: Kata, inputs: Mapping[str, Any], tools: Tools, rules: Rules) -> Outcome:
    outcome, scope = Outcome(), dict(inputs)
    for index, step in enumerate(kata.steps):
        waiting, values = None, []
        try:
            waiting = _filled(step, scope)
            _ensure_allowed(step, waiting, tools, rules)
            while waiting:
                outcome.made.append(made := Made(index, step.tool, waiting.pop(0)))
                values.append(_call(step, made, tools, rules))
        except Stop as stop:
            outcome.stop = Stop(stop.cause, stop.reason, index, waiting)
            break
        scope[step_id(index)] = values if step.for_each else values[0]
    return outcome


def _filled(step: Step, scope: Mapping[str, Any]) -> list[dict[str, Any]]:
    try:
        return calls_of(step, scope)
    except Unfillable as problem:
        raise Stop("shape", str(problem)) from problem


def _ensure_allowed(step: Step, calls: list[dict[str, Any]], tools: Tools, rules: Rules) -> None:
    """Judges the arguments as filled in, since a value can change what a command does."""
    judgements = [rules.effects.of(step.tool, arguments) for arguments in calls]
    if not judgements:
        return
    effect, reason = max(judgements, key=lambda judgement: RISK[judgement.effect])
    if RISK[effect] > RISK[step.effect]:
        raise Stop("effect", f"it was approved as {step.effect}, but {reason}")
    if RISK[effect] >= RISK["external"]:
        shown = "; ".join(json.dumps(arguments, ensure_ascii=False) for arguments in calls)
        question = redact(f"A kata is about to call {step.tool} ({reason}) with {shown}")
        if refusal := tools.refusal(step.tool, question):
            raise Stop("refused", refusal)


def _call(step: Step, made: Made, tools: Tools, rules: Rules) -> Any:
    reads = rules.effects.of(step.tool, made.arguments).effect == "read"
    seconds, started = seconds_for(made.arguments, rules), time.monotonic()
    try:
        while True:
            made.tries, made.result = made.tries + 1, None
            made.result = tools.perform(step.tool, made.arguments, seconds)
            failure = failure_in(made.result)
            if not (reads and made.tries < rules.tries and _looks_passing(failure)):
                break
    except Interrupted as error:
        raise Stop("interrupted", "the user interrupted it") from error
    except Abandoned as error:
        raise Stop("timeout", f"it gave no result in {seconds:g} s") from error
    finally:
        made.seconds = time.monotonic() - started
    if failure:
        raise Stop("error", failure)
    made.ok, value = True, value_of(made.result)
    if surprise := surprise_in(value, step.returns):
        raise Stop("shape", surprise)
    return value


def seconds_for(arguments: Mapping[str, Any], rules: Rules) -> float:
    """A step that gives its tool a longer time limit has that, up to ten minutes."""
    own = arguments.get("timeout")
    return max(rules.seconds, min(own, 600) if isinstance(own, int | float) else 0)
