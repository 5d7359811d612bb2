"""What a message's words say for each way to sort it. `weights.json` says what each is worth."""

import math
import re
from collections.abc import Collection, Iterable

from ....similarity.words import terms, words
from ..goals import Goal
from . import cues
from .labels import DETOUR, FOLLOW_UP, NEUTRAL, History, Thread

Signals = dict[str, float]
_EXAMPLES_A_LABEL, _TERSE = 20, 5
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")


def from_words(text: str, context: History) -> dict[str, Signals]:
    """By way: a goal's id, a new detour, small talk, or a follow-up if there is a subject."""
    found = {goal.id: _for_goal(text, goal, context) for goal in context.goals}
    found[DETOUR] = _for_detour(text, context)
    pleasantries = cues.share_of_pleasantries(text)
    found[NEUTRAL] = {"pleasantry": bool(pleasantries), "share pleasantries": pleasantries}
    if context.thread:
        found[FOLLOW_UP] = _for_follow_up(text, context.thread, context)
    form = _form(text)
    return {way: form | signals for way, signals in found.items()}


def examples_of(label: str, context: History) -> list[str]:
    """Only the latest: among very many, one would be like any message."""
    texts = [text for text, verdict in context.examples if verdict.label == label]
    return texts[:_EXAMPLES_A_LABEL]


def likeness(one: str, other: str) -> float:
    ours, theirs = cues.subject(one), cues.subject(other)
    return len(ours & theirs) / math.sqrt(len(ours) * len(theirs) or 1)


def _form(text: str) -> Signals:
    """How it is put, whatever it is about."""
    said, size = words(text), len(cues.subject(text))
    return {
        "always": 1,
        "length": math.log1p(min(len(said), 30)),
        "subject size": math.log1p(min(size, 12)),
        "no subject": not size,
        "asks": "?" in text,
        "has a number": any(map(str.isdigit, said)),
        "points back": cues.points_back(text),
        "changes subject": cues.changes_subject(text),
        "asks afresh": cues.asks_afresh(text),
        **{f"opens with '{' '.join(said[:count])}'": 1 for count in (1, 2)},
        **{f"has '{word}'": 1 for word in said[:30]},
    }


def _for_goal(text: str, goal: Goal, context: History) -> Signals:
    about, earlier, thread = cues.subject(text), examples_of(goal.id, context), context.thread
    shared = about & cues.subject(goal.with_ties)
    expected = cues.subject(context.vocabulary.get(goal.text, ""))
    related = _of_the_topics(text, [goal.with_ties]) | about & expected
    return {
        "one of so many": -math.log(len(context.goals)),
        "its word": bool(shared),
        "its words": len(set(terms(text)).intersection(terms(goal.with_ties))) > 1,
        "its word, tersely": bool(shared) and len(words(text)) <= _TERSE,
        "its word, alone": len(shared) == len(shared | related) == 1 and len(about) > 3,
        "its word, another topic": bool(shared) and _has_other_topic(text, goal.with_ties),
        "share its words": _share(shared, about),
        "related word": bool(related - shared),
        "related words": len(related) > 1,
        "share related": _share(related, about),
        "current": bool(thread and thread.verdict.label == goal.id),
        "left for a detour": bool(thread and thread.goal == goal.id != thread.verdict.label),
        "not begun": not earlier,
        "seen word": any(about & cues.subject(one) for one in earlier),
        "seen topic": bool(_of_the_topics(text, earlier)),
    }


def _for_detour(text: str, context: History) -> Signals:
    own = cues.topics_in(" ".join(goal.with_ties for goal in context.goals))
    others = {topic: stems for topic, stems in cues.topics_in(text).items() if topic not in own}
    for_fun = set().union(*(stems for topic, stems in others.items() if topic.pastime))
    return {
        "pastime word": bool(for_fun),
        "pastime words": len(for_fun) > 1,
        "share pastime": _share(for_fun, cues.subject(text)),
        "other topic": any(not topic.pastime for topic in others),
        "first": not context.thread,
        "current": bool(context.thread and context.thread.verdict.label == DETOUR),
    }


def _for_follow_up(text: str, thread: Thread, context: History) -> Signals:
    about = cues.subject(text)
    known = about & (cues.subject(thread.text) | set(terms(thread.answer)))
    others = " ".join(goal.with_ties for goal in context.goals if goal.id != thread.verdict.label)
    return {
        "word of another goal": bool((about - known) & cues.subject(others)),
        "of a detour": thread.verdict.label == DETOUR,
        "size, after a detour": (thread.verdict.label == DETOUR) * math.log1p(len(about)),
        "size, pointing back": cues.points_back(text) * math.log1p(len(about)),
        "followed up already": len(set(thread.text.splitlines())) > 1,
        "known word": bool(known),
        f"new words: {min(len(about - known), 4)}": 1,
        "new name": bool(cues.subject(" ".join(_NAME.findall(text))) - known),
        "new topic": _has_other_topic(text, thread.text),
        "share known": _share(known, about),
        "same topic": bool(_of_the_topics(text, [thread.text])),
    }


def _of_the_topics(text: str, others: Iterable[str]) -> set[str]:
    """The stems of `text` that belong to a topic of the others."""
    theirs = {topic for other in others for topic in cues.topics_in(other)}
    return {
        stem for topic, stems in cues.topics_in(text).items() if topic in theirs for stem in stems
    }


def _has_other_topic(text: str, than: str) -> bool:
    return bool(cues.topics_in(text).keys() - cues.topics_in(than).keys())


def _share(some: Collection[str], of: frozenset[str]) -> float:
    return len(some) / max(len(of), 1)
