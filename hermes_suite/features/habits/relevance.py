"""Which habits bear on a message, and the probes that put that to the test."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...core.profile import Profile
from ...similarity.words import stem, terms, words
from . import store, topics
from .habit import Habit, conflict, holds_in
from .store import Known

_READ = 4000
_COMMON = frozenset(terms(topics.COMMON))
_TOPICS = {probe: frozenset(terms(text)) for probe, text in topics.TOPICS.items()}
_TWOFOLD, _EVERYDAY = frozenset(terms(topics.TWOFOLD)), frozenset(terms(topics.EVERYDAY))
_TECHNICAL = frozenset(terms(topics.TECHNICAL))
_ABOUT_ANSWERS = re.compile(r"(?i)\b(?:answers?|repl(?:y|ies)|respon(?:d|ses?))\b")


class Trigger(NamedTuple):
    telling: frozenset[str]
    common: frozenset[str]
    verbs: frozenset[str]
    probes: tuple[str, ...]


@lru_cache(maxsize=1024)
def _trigger(habit: Habit) -> Trigger:
    verbs = frozenset(terms(habit.cues))
    stated = set(terms(habit.statement.replace("<secret>", "")))
    # The reason that follows a correction says nothing of when it applies.
    sides = set(terms(f"{habit.use} {habit.avoid} {habit.condition}"))
    first = set(terms(re.split(r"[.!] |\b(?:because|since|so)\b", habit.statement)[0]))
    own = sides | (first & stated)
    probes = tuple(probe for probe, topic in _TOPICS.items() if topic & own)
    every = own.union(verbs, *(_TOPICS[probe] for probe in probes))
    return Trigger(frozenset(every - _COMMON), frozenset(every & _COMMON), verbs, probes)


@lru_cache(maxsize=8)
def _read(message: str) -> tuple[Sequence[str], frozenset[str]]:
    """Its terms, and the topics that its shape puts it in."""
    shapes = topics.SHAPES.items()
    return terms(message), frozenset(t for t, shape in shapes if re.search(shape, message.lower()))


def _is_everyday(given: set[str]) -> bool:
    """As "my blood test" is, and "add a test for the hotel search" is not."""
    return bool(given & _EVERYDAY) and not given & _TECHNICAL and len(given & _TWOFOLD) < 2


def is_always_sent(known: Known) -> bool:
    """One about answers is, and so is one that has no known topic and that nothing enforces."""
    verbs = {text.partition(" ")[0] for text in known.stops}
    if "answer" in verbs or _ABOUT_ANSWERS.search(known.habit.statement):
        return True
    return not (verbs or _trigger(known.habit).probes)


def closeness(known: Known, message: str) -> float:
    """1 or more if the habit bears on the message."""
    return is_always_sent(known) + _shared(known.habit, message)


def _shared(habit: Habit, message: str) -> float:
    trigger, (asked, shapes) = _trigger(habit), _read(message[:_READ])
    given = set(asked)
    if _is_everyday(given) and topics.SOFTWARE.keys() & trigger.probes:
        return len(given & trigger.telling - _TWOFOLD)
    # "Add zod" is like the corrected "Add axios", which "add eggs to my shopping list" is not.
    same_shape = bool(asked) and asked[0] in trigger.verbs and len(given - _COMMON) <= 1
    shared = len(given & trigger.telling) + len(given & trigger.common) / 2
    return shared + same_shape + len(shapes.intersection(trigger.probes))


def relevant(habits: Sequence[Known], message: str, folder: Path) -> list[Known]:
    """Closest first."""
    scores = {known.id: closeness(known, message) for known in habits}
    here = in_force([known for known in habits if scores[known.id] >= 1], folder)
    return sorted(here, key=lambda known: -scores[known.id])


def in_force(habits: Iterable[Known], folder: Path) -> list[Known]:
    """A project's habit outranks a general one."""
    here = [known for known in habits if holds_in(known.habit.project, folder)]
    local = [known.habit for known in here if known.habit.project]
    return [k for k in here if k.habit.project or not any(conflict(k.habit, h) for h in local)]


def when_sent(profile: Profile, known: Known) -> str:
    if is_always_sent(known):
        return "The agent is told in every conversation."
    fitting = [probe["request"] for probe in probes(profile, known) if probe["applies"]]
    return f"The agent is told with requests such as: {fitting[-1]}"


def probes(profile: Profile, known: Known) -> list[dict[str, object]]:
    """Requests that the habit must come with, and some that it must stay out of."""
    trigger = _trigger(known.habit)
    corrected = (e["request"] for e in store.evidence(profile, known.id) if not e["against"])
    fitting = [*[*dict.fromkeys(filter(None, corrected))][-3:], *trigger.probes]
    subject = [w for w in words(known.habit.statement) if stem(w) in trigger.telling]
    wanted = dict.fromkeys(
        fitting or [f"Help me with {' and '.join(subject[-2:]) or 'this'}"], True
    )
    wanted |= dict.fromkeys(topics.UNRELATED, is_always_sent(known))
    return [
        {
            "request": request,
            "applies": applies,
            "passes": (closeness(known, request) >= 1) == applies,
        }
        for request, applies in wanted.items()
    ]
