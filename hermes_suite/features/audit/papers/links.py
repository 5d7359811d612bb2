"""Ids and links of the two sites that papers are downloaded from."""

import re
from typing import NamedTuple

_ARXIV_ID = (
    r"(?:\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]{2,12}(?:\.[a-z]{2})?/\d{7})(?:v\d{1,3})?(?!\d)"
)
_LINK = re.compile(
    rf"(?<![\w.-])(?:(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/|arxiv(?::\s?|\.|\s))"
    rf"(?P<arXiv>{_ARXIV_ID})"
    r"|(?<![\w.-])(?:(?:www\.|api2?\.)?openreview\.net/(?:forum|pdf|attachment)\?(?:\S{1,200}?&)??id="
    r"|openreview:)(?P<OpenReview>[\w-]{6,20})",
    re.IGNORECASE | re.ASCII,
)
# An OpenReview id is random. The name of a missing file must not be taken for one, and sent.
_WORDS = r"[A-Z]?[a-z]*(?:[_-]?[A-Z][a-z]{2,})+[\d_-]*$|.*\d{4}"
_RANDOM = rf"(?=.+[A-Z])(?=.*[a-z])(?!{_WORDS})[\w-]{{9,11}}"
_BARE = re.compile(rf"(?P<arXiv>(?i:{_ARXIV_ID}))|(?P<OpenReview>{_RANDOM})", re.ASCII)


class Link(NamedTuple):
    site: str
    id: str

    @property
    def paper(self) -> str:
        """The same for all its versions."""
        return re.sub(r"v\d+$", "", self.id) if self.site == "arXiv" else self.id

    def __str__(self) -> str:
        return f"{self.site}:{self.id}"


def mentioned(text: str) -> list[Link]:
    return list(dict.fromkeys(map(_link, _LINK.finditer(text))))


def typed(text: str) -> Link | None:
    """Where the whole of `text` is meant as a paper, a bare id counts too."""
    found = _BARE.fullmatch(text) or (len(text.split()) <= 3 and _LINK.search(text))
    return _link(found) if found else None


def _link(found: re.Match[str]) -> Link:
    if found["OpenReview"]:
        return Link("OpenReview", found["OpenReview"])
    # The subject class is no part of an old id: math.CA/0611800 is math/0611800.
    return Link("arXiv", re.sub(r"\.[a-z]{2}/", "/", found["arXiv"].lower()))
