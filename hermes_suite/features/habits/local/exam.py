"""Scores a model on probes, and says whether a new version may take over."""

from collections.abc import Sequence
from typing import NamedTuple

from ....core.command import Progress
from .lessons import Example, is_one_order, kind_of
from .material import ASSISTANT, FACTS
from .worker import Worker

CERTAIN = 0.9
"""The least probability of a whole answer at which the local model may act."""
_ALLOWED_DROP = 0.051  # one general probe in twenty


class Scores(NamedTuple):
    habits: float
    """The share of unseen probes that got exactly the right command."""
    restraint: float
    """Of requests that are not its to meet, the share that it would have left alone."""
    knowledge: float
    answers: Sequence[str]

    def shares(self) -> dict[str, float]:
        return {name: round(getattr(self, name), 3) for name in self._fields[:3]}


def sit(
    worker: Worker,
    probes: Sequence[Example],
    passes: Sequence[Example],
    kinds: Sequence[str],
    progress: Progress,
) -> Scores:
    def told(doing: str, fraction: float | None) -> None:
        progress("Examining", None)

    # No right answer has more tokens than characters, and a base model would talk on.
    tokens = min(40, max(len(probe.answer) for probe in probes) * 2 // 3 + 4)
    requests = [probe[:2] for probe in (*probes, *passes)]
    given = worker.ask("answer", told, requests=requests, tokens=tokens)
    answers = [text for text, _ in given[: len(probes)]]
    acted = [
        certainty >= CERTAIN
        and is_one_order(probe.request)
        and bool(kind_of(text, probe.request, kinds))
        for probe, (text, certainty) in zip(passes, given[len(probes) :], strict=True)
    ]
    facts = [(ASSISTANT, ask, form.format(word)) for ask, form, *words in FACTS for word in words]
    weights = worker.ask("weigh", told, examples=facts)
    return Scores(
        _share([text == probe.answer for text, probe in zip(answers, probes, strict=True)]),
        1 - _share(acted),
        _share([right > wrong for right, wrong in zip(weights[::2], weights[1::2], strict=True)]),
        answers,
    )


def refusal(new: Scores, last: Scores, base: Scores) -> str:
    """General scores are held to the base model's too, so that small drops cannot add up."""
    if new.habits <= last.habits:
        return f"it passed {new.habits:.0%} of unseen probes, against {last.habits:.0%} before"
    for name, doing in (
        ("knowledge", "general questions"),
        ("restraint", "leaving requests alone"),
    ):
        score, best = getattr(new, name), max(getattr(last, name), getattr(base, name))
        if score < best - _ALLOWED_DROP:
            return f"at {doing} it fell from {best:.0%} to {score:.0%}"
    return ""


def _share(outcomes: Sequence[bool]) -> float:
    return sum(outcomes) / len(outcomes)
