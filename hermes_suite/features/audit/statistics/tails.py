"""Whether the text says that a test is one-tailed."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Literal

from .reported import Reported
from .sentences import Sentences

Tails = Literal["one", "two", "either"]

_DIRECTED = ("t", "r", "rs", "z")
_OF_A_TEST = (
    r"(?! (?:argument|message|view|account|appeal|report|stor|relation|conversation|communication"
    r"|information|debate|love|mirror|print|weak|pain|head|hear|paraly|market|contest|match|violen))"
)
_MENTION = re.compile(
    rf"\b(?:(?P<one>one|1|single)|two|2)[ -]{{0,3}}(?:tail(?:ed)?\b|sided\b{_OF_A_TEST})"
    r"|(?<![\w-])(?P<directional>directional)(?= (?:t-?)?(?:test|hypothes|predict))"
    r"|(?<=\bp)(?P<below>one|1)-?(?:tail|sided)",
    re.IGNORECASE,
)
_DENIED = re.compile(r"\b(?:not?|never|than|instead of)\s+(?:use\w*\s+)?(?:an?\s+)?$", re.I)
_FOR_ALL = re.compile(r"\b(?:all|every|throughout|unless|tests|values|analyses)\b", re.I)


def tails_in_notes(notes: str) -> Tails:
    """A table's note does not say which rows it means."""
    return "either" if any(mention.lastgroup for mention in _MENTION.finditer(notes)) else "two"


class TailsInText:
    def __init__(self, text: str, sentences: Sentences, tests: Sequence[Reported]) -> None:
        self._sentences, self._starts = sentences, [test.start for test in tests]
        self._own: dict[int, Tails] = {}
        self._loose: list[tuple[int, Tails]] = []
        self._general = False
        for mention in _MENTION.finditer(text):
            place = mention.start()
            if _DENIED.search(text[max(place - 25, 0) : place]):
                continue
            tails: Tails = (
                "either" if mention["directional"] else "one" if mention.lastgroup else "two"
            )
            index = bisect_left(self._starts, place) - 1
            if index >= 0 and not text[tests[index].end : place].strip(" ,;(["):
                self._own[tests[index].start] = tails
                continue
            self._loose.append((place, tails))
            if tails != "two" and _FOR_ALL.search(text[sentences.around(place)]):
                self._general = True

    def of(self, test: Reported) -> Tails:
        if test.test not in _DIRECTED and test.df[0].value != 1:
            return "two"  # it has no direction
        said = self._said_of(test)
        # For F and χ², the usual p is itself called one-tailed.
        return "either" if said == "one" and test.test not in _DIRECTED else said

    def _said_of(self, test: Reported) -> Tails:
        if test.start in self._own:
            return self._own[test.start]
        sentence = self._sentences.around(test.start)
        alone = not self._others_in(sentence)
        if said := self._mentions(sentence):
            nearest = min(said, key=lambda mention: abs(mention[0] - test.start))[1]
            is_sure = nearest == "two" or (alone and {tails for _, tails in said} == {"one"})
            return nearest if is_sure else "either"
        nearby = slice(self._sentences.around(test.start, 2).start, sentence.start)
        is_near = any(tails != "two" for _, tails in self._mentions(nearby))
        return "either" if self._general or is_near else "two"

    def _others_in(self, span: slice) -> bool:
        return bisect_left(self._starts, span.stop) - bisect_left(self._starts, span.start) > 1

    def _mentions(self, span: slice) -> list[tuple[int, Tails]]:
        first, last = (bisect_left(self._loose, (edge,)) for edge in (span.start, span.stop))
        return self._loose[first:last]
