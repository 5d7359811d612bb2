"""Finds a quote in a paper, whatever the PDF did to its spaces, hyphens and ligatures."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

_SHORTEST = 10
_BROKEN_WORD = re.compile(r"(?<=[^\W\d])\ufffe(?=[^\W\d])")
# What has no glyph, and so is left out by whoever copies a sentence.
_UNPRINTED = re.compile(r"[\x00-\x08\x0e-\x1b\xad\u200b-\u200f\ue000-\uf8ff\ufeff\ufffd\ufffe]")
_SAME = str.maketrans("‐‑‒–—−\ufffe\xad\x02‘’“”", "---------''\"\"")
# A hyphen is dropped only between letters: elsewhere it can be a minus.
_IGNORED = re.compile(r"(?<=[^\W\d])-\s*(?=[^\W\d])|(?<!\d)\s+|\s+(?!\d)")


def readable(page: str) -> str:
    """A page as the model gets it. U+FFFE marks a hyphen at which a PDF's line was broken."""
    return _BROKEN_WORD.sub("", page.replace("\r\n", "\n")).replace("\ufffe", "-")


class Quotes:
    def __init__(self, pages: Sequence[str]) -> None:
        self._as_shown = _Index([readable(page) for page in pages])
        self._pages = pages

    @cached_property
    def _as_seen(self) -> "_Index":
        return _Index([_UNPRINTED.sub("", page) for page in self._pages])

    def page_of(self, quote: str, near: int = 1) -> int | None:
        """Of several places, the one closest to page `near`."""
        found = self._as_shown.page_of(quote, near)
        return found or self._as_seen.page_of(_UNPRINTED.sub("", quote), near)


class _Index:
    def __init__(self, pages: Sequence[str]) -> None:
        folded = [_folded(page) for page in pages]
        self._text = "".join(folded)
        self._starts = list(accumulate(map(len, folded), initial=0))

    def page_of(self, quote: str, near: int) -> int | None:
        wanted = _folded(quote)
        if len(wanted) < _SHORTEST:
            return None
        # It must not cut a number short: 0.4 is no quote of 0.497.
        places = (
            found.start()
            for found in re.finditer(re.escape(wanted), self._text)
            if not self._splits_number(found.start()) and not self._splits_number(found.end())
        )
        pages = [bisect_right(self._starts, place) for place in places]
        return min(pages, key=lambda page: abs(page - near), default=None)

    def _splits_number(self, place: int) -> bool:
        around = f"{self._text[max(place - 2, 0) : place]}|{self._text[place : place + 2]}"
        return place not in self._starts and bool(re.search(r"\d\|\.?\d|[-]\|\d", around))


def _folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).translate(_SAME).casefold()
    return _IGNORED.sub("", " ".join(text.split()))
