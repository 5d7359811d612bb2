"""Goals and their shares of the week, as people type them."""

import re
from collections.abc import Sequence

from ...core.errors import UsageError
from ...core.text import printable, truncate
from .goals import MOST_GOALS

_LONGEST_GOAL = 200
_BETWEEN = re.compile(r"[;\n|；]|(?<=%),\s|(?<=%\)),\s|(?<=\s)(?=[2-9][.)]\s)")
_AFTER_A_SHARE = re.compile(r"(?<=\d%)\s+(?:and\s+)?")
_COMMA = re.compile(
    r",\s+(?!(?:with|including|especially|but|so|not|for|in|by|com|con)\b)(?:and )?"
)
_BULLET = re.compile(r"^(?:[-*•]|\d[.)])\s+")
# In "cut costs by 20%", the percentage is part of the goal.
_TARGET = re.compile(r"(?i)\b(?:by|to|at|of|under|over|above|below|reach|hit|em|para|al|un|um)$")
_SHARE = r"(\d{1,3})(?:[.,]\d+)?"
_SHARE_LAST = re.compile(rf"(.*?)(?:\({_SHARE} ?%\)|(?:= ?|: ){_SHARE} ?%?|(?<=\s){_SHARE} ?%)\.?")
_SHARE_FIRST = re.compile(rf"{_SHARE} ?%\s*[:–-]?\s+(.+)")
_EXAMPLE = 'For example: hermes suite focus goals "Ship billing 60%" "Hire an engineer 40%"'


def planned(typed: Sequence[str]) -> list[tuple[str, int]]:
    """Each goal and its share. Those without one split what is left."""
    goals = [_with_share(part) for part in _parts(typed)]
    if not 1 <= len(goals) <= MOST_GOALS:
        raise UsageError(f"That is {len(goals)} goals. Give 1 to {MOST_GOALS}. {_EXAMPLE}")
    given, unplanned = sum(share for _, share in goals), sum(not share for _, share in goals)
    left = 100 - given
    if left < unplanned or (left >= len(goals) and not unplanned):  # three thirds make 99
        rest = ", which leaves nothing for the rest" * bool(unplanned)
        raise UsageError(
            f"The shares add up to {given}%{rest}. Make all of them add up to 100, or leave them "
            f"out. {_EXAMPLE}"
        )
    each = [left // unplanned + (place < left % unplanned) for place in range(unplanned)]
    return [(text, share or each.pop(0)) for text, share in goals]


def _parts(typed: Sequence[str]) -> list[str]:
    if all(len(word.split()) <= 1 for word in typed):  # no quotation marks, as in a chat
        typed = [" ".join(typed)]
    parts = [part for text in typed for part in _BETWEEN.split(text)]
    if len(parts) == 1:
        in_a_row = _AFTER_A_SHARE.split(parts[0])
        each_has_one = len(in_a_row) > 1 and all(_with_share(part)[1] for part in in_a_row)
        parts = in_a_row if each_has_one else _COMMA.split(parts[0])
    cleaned = (_BULLET.sub("", " ".join(printable(part).split())) for part in parts)
    return [part.strip(" ,") for part in cleaned if any(map(str.isalnum, part))]


def _with_share(part: str) -> tuple[str, int]:
    if len(part) > _LONGEST_GOAL:
        raise UsageError(
            f"{truncate(part, 40)!r} is over {_LONGEST_GOAL} characters. Say it more briefly."
        )
    if last := _SHARE_LAST.fullmatch(part):
        text = last[1].strip(" :=,–—-")
        if text and not (last[4] and _TARGET.search(text)):
            return text, int(last[2] or last[3] or last[4])
    if first := _SHARE_FIRST.fullmatch(part):
        return first[2], int(first[1])
    return part, 0
