"""The words by which a request is recognised as one that a kata answers."""

import re
from itertools import pairwise
from typing import NamedTuple

from ...similarity.words import is_telling, stem, words
from .definition import Kata

FEW = 8
"""With more cues than this, two may meet in a long message by chance."""
_READ = 2000
_VALUES = re.compile(r"\S*\w[/\\.@]\w\S*")
_JOINING_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=[^\W\d]{1,2}\b)")


def telling_words(message: str) -> dict[str, str]:
    """In order, by their stems. A path or an address is a value, and says nothing of the wish."""
    text = _JOINING_HYPHEN.sub("", _VALUES.sub(" ", message[:_READ]))
    return {stem(word): word for word in words(text) if is_telling(word)}


class Request(NamedTuple):
    stems: set[str]
    size: int
    has_value: bool

    @classmethod
    def of(cls, message: str) -> "Request":
        stems = telling_words(message).keys()
        # "Back up" asks for a backup.
        joined = (stem(a + b) for a, b in pairwise(words(message[:_READ])) if len(b) == 2)
        return cls({*stems, *joined}, len(stems), bool(_VALUES.search(message[:_READ])))


class Cues(NamedTuple):
    every: set[str]
    in_name: set[str]
    verb: set[str]
    """The most telling one, if it has inputs: that and a value are a whole request."""

    @classmethod
    def of(cls, name: str, kata: Kata) -> "Cues":
        """Its name gives cues too, unless it is made of tools: "read the file" is no cue."""
        named = set(telling_words(re.sub("[-_]", " ", name)))
        tools = telling_words(" ".join(step.tool for step in kata.steps).replace("_", " "))
        if len(named & tools.keys()) >= 2:
            named = set()
        given = list(telling_words(" ".join(kata.cues)))
        return cls({*named, *given}, named, set(given[:1]) & named if kata.inputs else set())

    def fit(self, request: Request) -> int:
        """How many of them the request holds, or 0 if that may be chance."""
        hits, named = len(self.every & request.stems), len(self.in_name & request.stems)
        if hits == 1:
            is_cued = len(self.every) == 1 or request.size <= (2 if named else 1)
            is_cued |= request.has_value and bool(self.verb & request.stems) and request.size <= 6
        else:
            is_cued = len(self.every) <= FEW or named > 1 or 3 * hits >= request.size
        return hits if is_cued else 0
