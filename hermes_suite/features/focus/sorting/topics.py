"""The everyday topics that a message touches, from a list of words that belong together."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ....similarity.words import terms
from ..goals import Goal
from .cues import subject

_ANYTHING = "anything"
_TOPIC = re.compile(r"(?m)^(\* )?(\w[\w -]*?)(?: > ([\w, ]+))?:(.*(?:\n .*)*)")


class Topic(NamedTuple):
    name: str
    pastime: bool
    leads_to: tuple[str, ...]
    """The pastimes that a goal of this topic may need, as a conference needs a hotel."""


class Touched(NamedTuple):
    """How many of a message's words belong to the topics of each goal, and to each other topic."""

    by_goal: dict[Goal, int]
    others: dict[Topic, int]
    goals_lead_to: set[str]

    @property
    def goals(self) -> list[Goal]:
        """Those that it touches most."""
        most = max(self.by_goal.values())
        return [goal for goal, count in self.by_goal.items() if count == most > 0]

    @property
    def elsewhere(self) -> int:
        return max(self.others.values(), default=0)

    @property
    def pastime(self) -> Topic | None:
        """One that it touches as much as any other topic of no goal."""
        return next((t for t, n in self.others.items() if t.pastime and n == self.elsewhere), None)

    @property
    def may_serve_a_goal(self) -> bool:
        return bool(self.goals_lead_to & {_ANYTHING, *(topic.name for topic in self.others)})


def touched(text: str, goals: Sequence[Goal]) -> Touched:
    found = _topics(text)
    own = {goal: _topics(" ".join((goal.text, *goal.words))) for goal in goals}
    by_goal = {goal: len(set().union(*(found[topic] for topic in own[goal]))) for goal in goals}
    others = sorted(topic for topic in found if not any(topic in of for of in own.values()))
    leads_to = {name for of in own.values() for topic in of for name in topic.leads_to}
    if not all(own.values()):  # a goal of no known topic
        leads_to.add(_ANYTHING)
    return Touched(by_goal, {topic: len(found[topic]) for topic in others}, leads_to)


def _topics(text: str) -> dict[Topic, set[str]]:
    found = defaultdict(set)
    for stem in subject(text):
        for topic in _topics_by_stem().get(stem, ()):
            found[topic].add(stem)
    return found


@cache
def _topics_by_stem() -> dict[str, list[Topic]]:
    text = Path(__file__).with_suffix(".txt").read_text("utf-8")
    by_stem = defaultdict(list)
    for star, name, leads_to, words in _TOPIC.findall(text):
        topic = Topic(name, bool(star), tuple(leads_to.split(", ")))
        for stem in set(terms(words)):
            by_stem[stem].append(topic)
    return dict(by_stem)
