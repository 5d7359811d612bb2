"""Classifies a message on this machine: corrections and ties first, then a softmax over signals.

`python -m scripts.fit_focus` fits the weights: one set for words alone, and one with meaning.
"""

import json
import math
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from ....core.text import truncate
from ....similarity.embeddings import Embedder
from ....similarity.words import terms
from . import cues, meaning
from .labels import (
    DETOUR,
    FOLLOW_UP,
    NEUTRAL,
    THEME_LENGTH,
    UNSORTED,
    Classification,
    Example,
    History,
    Source,
    Thread,
)
from .meaning import from_meaning
from .signals import Signals, from_words, likeness

_LIKE_A_CORRECTION, _LIKE_AN_EXAMPLE = 0.45, 0.6
_GUESS, _SURE, _SURE_TO_NUDGE = 0.72, 0.77, 0.86
"""The least chances. A second detour in a row takes more, since it leads to a nudge."""


def classify(text: str, context: History, model: Embedder | None) -> Classification:
    if cues.is_pleasantry(text) or cues.is_command(text):
        return Classification(NEUTRAL, Source.WORDS)
    if told := _as_told(text, context):
        return told
    model = model if model and meaning.is_english(text, context) else None
    source, signals = (
        Source.MEANING if model else Source.WORDS,
        signals_of(text, context, model),
    )
    may_be_work = any(s.get("its word") or s.get("related word") for s in signals.values())
    if cues.is_aside(text):
        theme = truncate(cues.without_aside(text), THEME_LENGTH)
        return (
            Classification(UNSORTED) if may_be_work else Classification(DETOUR, Source.WORDS, theme)
        )
    # Whoever names a goal after a detour has left the detour, however tersely.
    follow_up = signals.get(FOLLOW_UP, {})
    if follow_up.get("of a detour") and follow_up.get("word of another goal"):
        del signals[FOLLOW_UP]
    settled = (
        example
        for example in context.examples
        if example.verdict.source in (Source.MODEL, Source.PARKED)
        and not (may_be_work and example.verdict.label == DETOUR)
    )
    return _like(text, settled, _LIKE_AN_EXAMPLE) or _likeliest(
        text, probabilities(signals, source), context.thread, source
    )


def _as_told(text: str, context: History) -> Classification | None:
    """The owner's corrections and ties outrank all else."""
    corrections = (one for one in context.examples if one.verdict.source == Source.OWNER)
    if corrected := _like(text, corrections, _LIKE_A_CORRECTION):
        return corrected
    said = set(terms(text))
    tied = [
        goal
        for goal in context.goals
        if any(phrase and said.issuperset(phrase) for phrase in map(terms, goal.words))
    ]
    return (
        Classification(tied[0].id, Source.WORDS)
        if len(tied) == 1 and not cues.is_aside(text)
        else None
    )


def _likeliest(
    text: str, by_way: Mapping[str, float], thread: Thread | None, source: Source
) -> Classification:
    by_label, before = dict(by_way), thread.verdict.label if thread else UNSORTED
    follows = by_label.pop(FOLLOW_UP, 0)
    by_label[before] = by_label.get(before, 0) + follows
    label = max(by_label, key=by_label.__getitem__)
    if (chance := by_label[label]) < _GUESS:
        return Classification(UNSORTED)
    is_sure = chance >= (_SURE_TO_NUDGE if label == before == DETOUR else _SURE)
    if thread and is_sure and label == before and follows > chance / 2:
        return thread.verdict._replace(source=Source.FOLLOW_UP)
    if label == UNSORTED:
        return Classification(UNSORTED)
    theme = (cues.pastime_in(text) or truncate(text, THEME_LENGTH)) if label == DETOUR else ""
    return Classification(label, source if is_sure else Source.GUESS, theme)


def _like(text: str, examples: Iterable[Example], enough: float) -> Classification | None:
    """What the most alike of the earlier messages was, the newest if several are."""
    about = cues.subject(text)
    shared = 1 if len(about) <= 2 else 2
    alike = [e for e in examples if len(about & cues.subject(e.text)) >= shared]
    best = max(alike, key=lambda example: likeness(text, example.text), default=None)
    if best and likeness(text, best.text) >= enough:
        return best.verdict._replace(source=Source.EXAMPLE)
    return None


WEIGHTS = Path(__file__).with_name("weights.json")


@cache
def weights() -> dict[str, dict[str, Signals]]:
    """By source, then by kind of way."""
    found: dict[str, dict[str, Signals]] = json.loads(WEIGHTS.read_bytes())
    return found


def way_kind(way: str) -> str:
    """All goals share their weights."""
    return way if way in (DETOUR, NEUTRAL, FOLLOW_UP) else "goal"


def signals_of(text: str, context: History, model: Embedder | None) -> dict[str, Signals]:
    found = from_words(text, context)
    for way, more in from_meaning(text, context, model).items() if model else ():
        found[way] |= more
    return found


def probabilities(signals: dict[str, Signals], source: str) -> dict[str, float]:
    odds = {}
    for way, values in signals.items():
        worth = weights()[source][way_kind(way)]
        odds[way] = math.exp(sum(value * worth.get(name, 0) for name, value in values.items()))
    return {way: value / sum(odds.values()) for way, value in odds.items()}
