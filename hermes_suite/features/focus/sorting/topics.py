"""The everyday topics that a text touches, from a list of words that belong together."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ....similarity.words import terms
from .cues import subject

_TOPIC = re.compile(r"(?m)^(\* )?(\w[^:\n]*):(.*(?:\n .*)*)")


class Topic(NamedTuple):
    name: str
    pastime: bool


def of(text: str) -> dict[Topic, set[str]]:
    """The topics that a text has words of, with their stems."""
    found = defaultdict(set)
    for stem in sorted(subject(text)):
        for topic in _by_stem().get(stem, ()):
            found[topic].add(stem)
    return dict(found)


def pastime(text: str) -> str:
    """The name of the one that a text has most words of, or nothing."""
    found = {topic.name: len(stems) for topic, stems in of(text).items() if topic.pastime}
    return max(found, key=found.__getitem__, default="")


@cache
def _by_stem() -> dict[str, list[Topic]]:
    text = Path(__file__).with_suffix(".txt").read_text("utf-8")
    by_stem = defaultdict(list)
    for star, name, words in _TOPIC.findall(text):
        for stem in set(terms(words)):
            by_stem[stem].append(Topic(name, bool(star)))
    return dict(by_stem)
