"""Guesses the step that comes next in some runs: a loop over a list, or a single call."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from operator import and_
from typing import Any, NamedTuple

from ....host.tools.effects import riskiest
from ..definition import Step
from ..extractors import as_text
from ..references import Reference, Unfillable, references
from ..rules import Rules
from .arguments import Case, Learner, Unexplained, free_name
from .replay import Form, Run
from .sources import by_position, holding_any, sources, tokens

_LISTS_TRIED, _LOOPS_STUDIED, _ITEMS_STUDIED = 4, 6, 4


class Guess(NamedTuple):
    step: Step
    new_inputs: list[str]


Loop = tuple[Run, list[int]]


def guesses(runs: Sequence[Run], form: Form, rules: Rules, may_loop: bool) -> Iterator[Guess]:
    """From the most that a step could do to the least."""
    found = [(run, positions) for run in runs if (positions := run.all_next(form))]
    loops = [(run, positions) for run, positions in found if may_loop and len(positions) > 1]
    if len(loops) < max(2, len(found) / 3):
        loops = []
    if loops:
        for source in _lists(loops):
            with suppress(Unexplained, Unfillable):
                yield _over(source, loops, rules)
    if len(found) >= 2:
        with suppress(Unexplained):
            guess = single([(run, positions[0]) for run, positions in found], rules)
            # The first item of a list that the agent often goes through is half a job.
            if not (loops and any(by_position(ref.links) for ref in guess.step.references)):
                yield guess
    if 2 * len(loops) > len(found):
        with suppress(Unexplained):
            yield over_an_input(loops, rules)


def single(calls: Sequence[tuple[Run, int]], rules: Rules) -> Guess:
    learner = Learner([Case(run, position, dict(run.scope)) for run, position in calls], rules.fit)
    return Guess(_step(learner, learner.arguments(), None, rules), learner.new_inputs)


def over_an_input(loops: Sequence[Loop], rules: Rules) -> Guess:
    """The inputs that change from call to call become the items of one list."""
    cases = [Case(run, p, dict(run.scope)) for run, ps in loops for p in ps[:_ITEMS_STUDIED]]
    learner = Learner(cases, rules.fit)
    arguments = learner.arguments()
    neighbours = [(a, b) for a, b in pairwise(cases) if a.run is b.run]
    fields = [n for n in learner.new_inputs if any(a.scope[n] != b.scope[n] for a, b in neighbours)]
    if not fields:
        raise Unexplained
    for name in fields:
        arguments = _renamed(arguments, name, f"item.{name}" if len(fields) > 1 else "item")
    wish = "items" if len(fields) > 1 else _plural(fields[0])
    name = free_name(wish, cases[0].scope.__contains__)
    inputs = [*(new for new in learner.new_inputs if new not in fields), name]
    return Guess(_step(learner, arguments, Reference(name), rules), inputs)


def _lists(loops: Sequence[Loop]) -> list[Reference]:
    """Lists at hand with as many items as there were calls, and with what tells those apart."""
    votes: dict[Reference, int] = {}
    for run, positions in loops[:_LOOPS_STUDIED]:
        first, second = (set(tokens(as_text(run.track.calls[p].arguments))) for p in positions[:2])
        telling = second - first
        if telling and _holds_all(run.scope, telling):
            for reference, value in sources(run.scope, holding_any(telling)):
                fits = isinstance(value, list) and len(value) == len(positions)
                if fits and _holds_all(value, telling):
                    votes[reference] = votes.get(reference, 0) + 1
    return sorted(votes, key=lambda reference: -votes[reference])[:_LISTS_TRIED]


def _holds_all(value: Any, telling: set[str]) -> bool:
    text = as_text(value)
    return all(token in text for token in telling)


def _over(source: Reference, loops: Sequence[Loop], rules: Rules) -> Guess:
    cases = []
    for run, positions in loops[:_LOOPS_STUDIED]:
        with suppress(Unfillable):
            items = source.value(run.scope)
            if isinstance(items, list) and len(items) == len(positions):
                pairs = list(_paired(run, positions, items))[:_ITEMS_STUDIED]
                cases += [Case(run, p, {**run.scope, "item": item}) for p, item in pairs]
    learner = Learner(cases, rules.fit)
    arguments = learner.arguments()
    if not any(reference.root == "item" for reference in references(arguments)):
        raise Unexplained
    return Guess(_step(learner, arguments, source, rules), learner.new_inputs)


def _paired(run: Run, positions: list[int], items: list[Any]) -> Iterator[tuple[int, Any]]:
    """Each item with the call that is most like it, since the agent may take them in any order."""
    free = {p: set(tokens(as_text(run.track.calls[p].arguments))) for p in positions}
    spelled = [Counter(tokens(as_text(item))) for item in items]
    shared = reduce(and_, spelled)
    for item, every in zip(items, spelled, strict=True):
        own = set(every - shared)
        likeness = {position: len(words & own) for position, words in free.items()}
        best = max(likeness, key=likeness.__getitem__)
        del free[best]
        yield best, item


def _step(learner: Learner, args: dict[str, Any], over: Reference | None, rules: Rules) -> Step:
    calls = [case.run.track.calls[case.position] for case in learner.cases]
    effects = (rules.effects.of(call.tool, call.arguments).effect for call in calls[:4])
    return Step(calls[0].tool, args, str(over) if over else None, riskiest(effects))


def _plural(name: str) -> str:
    return re.sub(r"(?<![aeiou])y$", "ie", name).removesuffix("s") + "s"


def _renamed(template: Any, old: str, new: str) -> Any:
    if isinstance(template, dict):
        return {key: _renamed(inner, old, new) for key, inner in template.items()}
    if isinstance(template, list):
        return [_renamed(inner, old, new) for inner in template]
    return re.sub(rf"(?<=\{{\{{){old}\b", new, template) if isinstance(template, str) else template
