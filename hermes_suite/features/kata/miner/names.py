"""Turns a routine into a kata that a person can read: shapes, a name, cues."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ....core.redaction import redact
from ....host.tools.traits import value_of
from ..cues import words_of
from ..definition import Kata, Step, shape_of
from .replay import Run, Track, form_of_step, spread
from .sequences import Routine

_MOST_CUES, _STUDIED = 8, 200


def kata_of(routine: Routine) -> Kata:
    runs = spread(routine.runs, _STUDIED)
    steps = [
        replace(step, returns=shape_of([value_of(result) for result in _results(runs, index)]))
        for index, step in enumerate(routine.steps)
    ]
    items = {step.for_each for step in steps}
    inputs = {}
    for name in routine.inputs:
        shape = shape_of([run.scope[name] for run in runs], every_key=True)
        inputs[name] = shape if f"{{{{{name}}}}}" in items else replace(shape, fields={})
    actions = (_action(step) + " for each item" * bool(step.for_each) for step in steps)
    return Kata(steps, inputs, ", then ".join(actions))


def name_of(kata: Kata) -> str:
    actions = (f"{'each ' * bool(step.for_each)}{_action(step)}" for step in kata.steps)
    words = re.findall(r"[a-z0-9]+", " ".join(actions).lower())
    telling = [word for word in dict.fromkeys(words) if word not in ("get", "mcp", "for", "in")]
    while len("-".join(telling)) > 40 and len(telling) > 1:
        telling.pop(len(telling) // 2)
    return "-".join(telling)[:40] or "routine"


def _action(step: Step) -> str:
    """The tool or, for the terminal, the program and its subcommand."""
    if step.tool != "terminal":
        return step.tool
    skeleton = " ".join(form_of_step(step)[1 + len(step.args) :])
    found = re.match(r"(?:cd +&& )?(?:\S*/)?([\w.]{1,20}(?: [a-z]{1,20}\b)?)", redact(skeleton))
    return found[1] if found else step.tool


def _results(runs: Sequence[Run], index: int) -> list[str]:
    return [run.track.calls[position].result for run in runs for position in run.steps[index]]


def cues_of(runs: Sequence[Run], tracks: Sequence[Track]) -> list[str]:
    """Words that are frequent in the requests behind these runs, and rare in others."""
    prompts = {run.track.turn.conversation: run.track.turn.prompt for run in runs if run.exact}
    asked = spread(list(prompts.values()), 30)
    inside = Counter(word for prompt in asked for word in words_of(redact(prompt[:2000])))
    own = {run.track for run in runs}
    others = spread([t.turn.prompt for t in spread(tracks, 2 * _STUDIED) if t not in own], _STUDIED)
    outside = Counter(word for prompt in set(others) for word in words_of(prompt))
    lifts = {
        word: count / len(asked) - 3 * outside[word] / (len(others) + 10)
        for word, count in sorted(inside.items())
        if count >= max(2, 0.3 * len(asked))
    }
    return sorted((w for w in lifts if lifts[w] > 0), key=lambda w: -lifts[w])[:_MOST_CUES]
