"""The words by which a request is recognised as one that a kata answers."""

import re
from collections.abc import Collection

from .definition import Kata

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{2,}|(?<![\w])[^\W\d_]{3,24}(?![\w])")
_COMMON = frozenset(
    """about again all also and any are but can could for from get give has have hello her here his
    how its just let like make need new next not now one our out please should some sure tell thank
    that the their them then there these they thi this those too use want was were what when where
    which who why will with would yes you your""".split()  # noqa: SIM905
)
_READ = 2000


def words_of(message: str) -> set[str]:
    """Without a plural s. Text that has no spaces counts by pairs of characters."""
    found: set[str] = set()
    for word in _WORD.findall(message[:_READ].lower()):
        if "\u3040" <= word[0] <= "\u9fff":
            found.update(word[n : n + 2] for n in range(len(word) - 1))
        elif word not in _COMMON:
            found.add(word.removesuffix("s") if len(word) > 4 and word[-2:] != "ss" else word)
    return found - _COMMON


def cues_for(name: str, kata: Kata) -> set[str]:
    """Its name stands in for cues, unless that is made of tools: "read the file" is no cue."""
    if kata.cues:
        return words_of(" ".join(kata.cues))
    tools = words_of(" ".join(f"each {step.tool}" for step in kata.steps).replace("_", " "))
    return words_of(name) if len(words_of(name) & tools) < 2 else set()


def is_cued(cues: Collection[str], words: set[str]) -> bool:
    """Two of the cues, or the only one."""
    return bool(cues) and len(words.intersection(cues)) >= min(len(cues), 2)
