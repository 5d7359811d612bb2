"""The groups that results speak of, such as South or 2024, and where a text names them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ....core.text import join_items, truncate
from ..notation import MONTHS
from .language import stem

YEAR, QUARTER, MONTH, DAY = "year", "quarter", "month", "day"
TIME = (YEAR, QUARTER, MONTH, DAY)

_WORD = re.compile(r"[^\W_]+")
_LONGEST = 8
_HALVES = {"H1": ("Q1", "Q2"), "H2": ("Q3", "Q4")}
_TOO_COMMON = {"yes", "no", "true", "false", "other", "total", "all", "none", "unknown", "a", "i"}


class Label(NamedTuple):
    dimension: str
    name: str

    @property
    def is_a_name(self) -> bool:
        return bool(re.search(r"[^\W\d]|\d[-–]\d", self.name))


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    label: Label


def month(number: int) -> Label:
    return Label(MONTH, MONTHS[number - 1])


def when(labels: Iterable[Label]) -> tuple[int, ...]:
    """Sorts periods from early to late."""
    names = {label.dimension: label.name for label in labels}
    months = MONTHS.index(names[MONTH]) if MONTH in names else 0
    return int(names.get(YEAR, 0)), int(names.get(QUARTER, "Q0")[1]), months, int(names.get(DAY, 0))


def agrees(labels: frozenset[Label], subject: frozenset[Label]) -> bool:
    """False if the two name different groups of one kind."""
    if not subject or subject <= labels:
        return True
    unmet = {label.dimension for label in subject} - {label.dimension for label in labels & subject}
    return not any(label.dimension in unmet for label in labels)


def besides(labels: frozenset[Label], one: Label) -> frozenset[Label]:
    """Those of other kinds than `one`."""
    return frozenset(label for label in labels if label.dimension != one.dimension)


def filled_in(first: frozenset[Label], second: frozenset[Label]) -> frozenset[Label]:
    """`second` adds only the dimensions that `first` leaves open."""
    if not second:
        return first
    dimensions = {label.dimension for label in first}
    return first | {label for label in second if label.dimension not in dimensions}


def names(labels: Iterable[Label]) -> str:
    every = sorted(labels)
    if any(label.dimension == MONTH for label in every):
        every = [label for label in every if label.dimension != QUARTER]
    return join_items((truncate(label.name, 40) for label in every), 4)


class Vocabulary:
    def __init__(self) -> None:
        self._labels: dict[tuple[str, ...], Label] = {}
        self._known: dict[tuple[str, str], frozenset[Label]] = {}
        self._lengths: set[int] = {1}

    def of(self, dimension: str, value: object) -> frozenset[Label]:
        """The labels that a value gives its row. A text keeps its first dimension."""
        key = dimension, str(value)
        if key not in self._known:
            self._known[key] = frozenset(self._read(dimension.lower(), str(value).strip()))
        return self._known[key]

    def dimension_of(self, values: Iterable[object], default: str) -> str:
        """The same groups may stand under another column name in another query."""
        known = (self._labels.get(_key(value)) for value in values if isinstance(value, str))
        return next((label.dimension for label in known if label), default)

    def _read(self, dimension: str, text: str) -> list[Label]:
        if date := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d)(?: .*)?)?", text):
            year, number = Label(YEAR, date[1]), int(date[2])
            quarter = Label(QUARTER, f"Q{(number + 2) // 3}")
            if "year" in dimension or "quarter" in dimension:
                return [year] if "year" in dimension else [year, quarter]
            return [
                year,
                quarter,
                month(number),
                *([Label(DAY, date[3])] if date[3] not in (None, "01") else []),
            ]
        if re.fullmatch(r"[1-9]|0[1-9]|1[0-2]", text) and dimension in ("month", "mon", "mo", "m"):
            return [month(int(text))]
        if re.fullmatch("[1-4]", text) and dimension in ("quarter", "qtr", "q"):
            return [Label(QUARTER, f"Q{text}")]
        if re.fullmatch(r"\d{4}", text) and dimension == YEAR:
            return [Label(YEAR, text)]
        words, key = _WORD.findall(text), _key(text)
        if words and all(map(_period, words)):
            return [label for label in map(_period, words) if label]
        if (
            not key
            or len(key) > _LONGEST
            or re.fullmatch(r"(?i)\(?(?:grand )?(?:all|total|overall)\)?", text)
        ):
            return []
        if text.isdecimal():  # alone, it could be any number
            key, text = _key(f"{dimension} {text}"), f"{dimension} {text}"
        if compound := re.fullmatch(r"(?i)(north|south)(east|west)", text):  # as in North-East
            self._lengths.add(2)
            self._labels.setdefault(_key(" ".join(compound.groups())), Label(dimension, text))
        self._lengths.add(len(key))
        kind = f"named {dimension}" if dimension in TIME else dimension  # "Spring" cannot be sorted
        return [self._labels.setdefault(key, Label(kind, text))]

    def _starts_a_name(self, text: str, word: re.Match[str]) -> bool:
        """South Korea is not South."""
        following = re.match(r" ([A-Z][a-z]+) [a-z]", text[word.end() : word.end() + 30])
        return bool(
            following
            and not _period(following[1])
            and _key(following[1]) not in self._labels
            and word[0].istitle()
        )

    def find(self, text: str) -> list[Mention]:
        words = list(_WORD.finditer(text))
        stems = [stem(word[0]) for word in words]
        lengths, mentions, at = sorted(self._lengths, reverse=True), [], 0
        while at < len(words):
            word, length = words[at], 1
            for size in lengths:
                label = (
                    self._labels.get(tuple(stems[at : at + size]))
                    if at + size <= len(words)
                    else None
                )
                if label and (
                    size > 1
                    or (_stands_out(word[0], label) and not self._starts_a_name(text, word))
                ):
                    mentions.append(Mention(word.start(), words[at + size - 1].end(), label))
                    length = size
                    break
            else:
                around = text[max(0, word.start() - 2) : word.end() + 2]
                if (period := _period(word[0])) and not re.search(r"[$€£]|\d[.,]\d", around):
                    mentions.append(Mention(word.start(), word.end(), period))
                    if numbered := re.match(
                        r"-(0[1-9]|1[0-2])\b", text[word.end() : word.end() + 4]
                    ):
                        mentions.append(
                            Mention(word.start(), word.end() + 3, month(int(numbered[1])))
                        )
                for quarter in _HALVES.get(word[0], ()):
                    mentions.append(Mention(word.start(), word.end(), Label(QUARTER, quarter)))
            at += length
        return sorted([*mentions, *_months_between(text, mentions)], key=lambda m: m.start)


def _months_between(text: str, mentions: list[Mention]) -> Iterator[Mention]:
    """ "January through March" names February too."""
    months = [mention for mention in mentions if mention.label.dimension == MONTH]
    for first, last in pairwise(months):
        if re.fullmatch(r" ?(?:to|through|until|[-–]) ?", text[first.end : last.start]):
            numbers = range(MONTHS.index(first.label.name) + 2, MONTHS.index(last.label.name) + 1)
            yield from (Mention(last.start, last.end, month(number)) for number in numbers)


def _key(text: str) -> tuple[str, ...]:
    return tuple(map(stem, _WORD.findall(text)))


def _stands_out(word: str, label: Label) -> bool:
    return word.lower() not in _TOO_COMMON and (len(word) > 2 or word == label.name)


def _period(word: str) -> Label | None:
    if found := re.fullmatch(r"(?:FY|fy|y)?((?:19|20)\d\d)|(Q[1-4])", word):
        return Label(YEAR, found[1]) if found[1] else Label(QUARTER, found[2])
    return _MONTHS.get(word)


_MONTHS = {form: Label(MONTH, name) for name in MONTHS for form in (name, name[:3])}
