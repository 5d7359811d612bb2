"""Finds the values of a column that are one value, typed in different ways."""

import math
import re
import unicodedata
from collections.abc import Mapping

MOST_VALUES = 5000
"""A column with more holds ids or free text, and is not searched."""
_SHORTEST_WORD = 5  # Iran is no slip for Iraq
_VOWELS, _ALIKE = "aeiouy", ("ck", "cs", "sz", "dt", "bv")
_KEYS = {
    key: (row, place + row / 2)
    for row, keys in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for place, key in enumerate(keys)
}


def variants(counts: Mapping[str, int]) -> dict[str, str]:
    """Each rarer spelling, and the usual one. `counts` are rows, or all 0 where not known."""
    usual: dict[str, str] = {}
    rows: dict[str, int] = {}
    for value in sorted(counts, key=lambda v: (-counts[v], v != v.strip(), not v.istitle(), v)):
        usual.setdefault(plain := _plain(value), value)
        rows[plain] = rows.get(plain, 0) + counts[value]
    meant = _slips(rows)
    found = {value: usual[meant.get(_plain(value), _plain(value))] for value in counts}
    return {value: other for value, other in found.items() if value != other}


def _plain(text: str) -> str:
    """Without case, Latin accents, or punctuation between words. A+ and A- stay apart."""
    text = re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text.casefold()))
    text = re.sub(r"(?<=[^\W\d])[-_.,'’\s]+(?=[^\W\d])", " ", text)
    return " ".join(text.split()).rstrip(".") or text


def _slips(rows: Mapping[str, int]) -> dict[str, str]:
    """Texts one slip apart are the same with a letter dropped, so few pairs need trying."""
    meant, commoner = {}, dict[str, list[str]]()
    for text in sorted((text for text in rows if len(text) <= 60), key=lambda text: -rows[text]):
        shorter = {
            text,
            *(text[:at] + text[at + 1 :] for at, c in enumerate(text) if not c.isdigit()),
        }
        near = {other for short in shorter for other in commoner.get(short, ())}
        fitting = [o for o in near if 0 < rows[text] * _rarity(text, o) <= rows[o]]
        if fitting:
            meant[text] = max(fitting, key=lambda other: (rows[other], other))
        else:
            for short in shorter:
                commoner.setdefault(short, []).append(text)
    return meant


def _rarity(text: str, other: str) -> int:
    """How many times commoner `other` must be for `text` to be a slip for it. 0: never."""
    if text.replace(" ", "") == other.replace(" ", ""):
        return 1
    words = [(a, b) for a, b in zip(text.split(), other.split(), strict=False) if a != b]
    if len(words) != 1 or text.count(" ") != other.count(" "):
        return 0
    ((typed, word),) = words
    if len(word) < _SHORTEST_WORD or typed[0] != word[0] or not (typed + word).isalpha():
        return 0
    if len(typed) != len(word):
        short, long = sorted((typed, word), key=len)
        return 0 if long[:-1] == short and long[-1] in _VOWELS else 3  # Daniel, Daniela
    wrong = [at for at in range(len(word)) if typed[at] != word[at]]
    if len(wrong) == 1:
        (at,) = wrong
        return 10 * _is_easily_swapped(typed[at], word[at], is_last=at == len(word) - 1)
    return int(wrong[1:] == [wrong[0] + 1] and sorted(typed) == sorted(word))


def _is_easily_swapped(one: str, other: str, is_last: bool) -> bool:
    """By the finger or the ear. Iceland is no slip for Ireland, nor Mario for Maria."""
    if one not in _KEYS or other not in _KEYS:
        return not is_last
    if one in _VOWELS and other in _VOWELS:
        return not is_last
    return math.dist(_KEYS[one], _KEYS[other]) < 1.2 or "".join(sorted(one + other)) in _ALIKE
