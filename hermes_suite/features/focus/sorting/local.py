"""Sorts a message by its words: for sure, as a guess that the model may overrule, or not at all.

Shared words can confirm a goal, but their absence is no sign of a detour: people paraphrase.
"""

import math
from collections.abc import Sequence

from ....core.words import shortened
from ....similarity.words import terms
from ..goals import Goal
from . import cues, topics
from .labels import DETOUR, NEUTRAL, NO_GOAL, UNSORTED, Example, Source, Thread, Verdict

THEME_LENGTH = 48
_LIKE_A_CORRECTION, _LIKE_AN_EXAMPLE, _LIKE_THE_THREAD = 0.45, 0.35, 0.6
# In subject words.
_TERSE, _BRIEF, _LONG, _NEW_IN_A_FOLLOW_UP = 2, 4, 8, 3


def sort(
    text: str, goals: Sequence[Goal], thread: Thread | None, examples: Sequence[Example]
) -> Verdict:
    if cues.is_pleasantry(text) or cues.is_command(text):
        return Verdict(NEUTRAL, Source.WORDS)
    corrections = [example for example in examples if example.verdict.source == Source.OWNER]
    if corrected := _like(text, corrections, _LIKE_A_CORRECTION):
        return corrected
    named, touched = _named(text, goals), topics.touched(text, goals)
    before = thread.verdict.label if thread else UNSORTED
    if cues.is_aside(text):
        theme = shortened(cues.without_aside(text), THEME_LENGTH)
        return Verdict(UNSORTED) if named or touched.goals else Verdict(DETOUR, Source.WORDS, theme)
    if len(named) == 1:
        return _by_name(text, *named.popitem(), touched, before)
    if touched.goals:  # what was parked, or was a detour, may have only its everyday words
        examples = [example for example in examples if example.verdict.label != DETOUR]
    if not named and (
        verdict := _like(text, examples, _LIKE_AN_EXAMPLE) or _by_topic(text, touched)
    ):
        return verdict
    suggested = [goal.id for goal in named or touched.goals]
    on_course = not suggested or before in (*suggested, UNSORTED)
    strays = bool(touched.pastime) and before not in (*NO_GOAL, *suggested)
    if before == DETOUR and any(set(terms(text)) & set(terms(goal.text)) for goal in goals):
        return Verdict(UNSORTED)  # it may be the way back, and to err would be to nudge
    if thread and on_course and _follows(text, thread, strays):
        return thread.verdict._replace(source=Source.FOLLOW_UP)
    return Verdict(UNSORTED)


def likeness(one: str, other: str) -> float:
    ours, theirs = cues.subject(one), cues.subject(other)
    return len(ours & theirs) / math.sqrt(len(ours) * len(theirs) or 1)


def _named(text: str, goals: Sequence[Goal]) -> dict[Goal, float]:
    """Those whose words it shares most, with a score. A general word counts only beside another."""
    said, about, scores = set(terms(text)), cues.subject(text), {}
    for goal in goals:
        shared = said.intersection(terms(goal.text))
        tied = sum(said.issuperset(phrase) for phrase in map(terms, goal.words) if phrase)
        scores[goal] = 2 * tied + len(shared & about) + 0.4 * len(shared - about)
    best = max(scores.values())
    return {goal: score for goal, score in scores.items() if score >= 1 and score > best - 0.7}


def _by_name(text: str, goal: Goal, score: float, touched: topics.Touched, before: str) -> Verdict:
    """One word of a goal may be there by chance, so it needs something to bear it out."""
    about, of_its_topics = cues.subject(text), touched.by_goal[goal]
    if score > 1 or of_its_topics > max(1, touched.elsewhere):
        return Verdict(goal.id, Source.WORDS)
    if touched.elsewhere >= max(1, of_its_topics):
        return Verdict(UNSORTED)
    names = cues.subject(" ".join(word for word in goal.text.split()[1:] if word[0].isupper()))
    sure = len(about) <= (_LONG if goal.id == before else _BRIEF if names & about else _TERSE)
    return Verdict(goal.id, Source.WORDS if sure else Source.GUESS)


def _by_topic(text: str, touched: topics.Touched) -> Verdict | None:
    size = len(cues.subject(text))
    match touched.goals:
        case [goal] if touched.by_goal[goal] > touched.elsewhere:
            sure = touched.by_goal[goal] > 1 or size <= _LONG
            return Verdict(goal.id, Source.TOPIC if sure else Source.GUESS)
        case [] if touched.pastime and touched.elsewhere > 1:
            source = Source.GUESS if touched.may_serve_a_goal else Source.TOPIC
            return Verdict(DETOUR, source, touched.pastime.name)
    return None


def _follows(text: str, thread: Thread, strays: bool) -> bool:
    if cues.changes_subject(text):
        return False
    about = cues.subject(text)
    new = about - cues.subject(thread.text)
    if len(new - set(terms(thread.answer))) <= (1 - _LIKE_THE_THREAD) * len(about):
        return True
    leans = len(new) < len(about) or cues.points_back(text)
    # After a detour, a few new words may as well be the way back.
    leans |= cues.is_elliptic(text) and thread.verdict.label != DETOUR
    return leans and not strays and len(new) <= _NEW_IN_A_FOLLOW_UP


def _like(text: str, examples: Sequence[Example], enough: float) -> Verdict | None:
    """What the most alike of the earlier messages was, the newest if several are."""
    about = cues.subject(text)
    shared = 1 if len(about) <= 2 else 2
    alike = [e for e in examples if len(about & cues.subject(e.text)) >= shared]
    best = max(alike, key=lambda example: likeness(text, example.text), default=None)
    if best and likeness(text, best.text) >= enough:
        return best.verdict._replace(source=Source.EXAMPLE)
    return None
