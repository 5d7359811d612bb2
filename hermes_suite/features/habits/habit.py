"""What a habit is, and how it relates to another one, a folder and a command."""

import hashlib
import json
import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ...similarity.words import stem, terms, words

LONGEST = 600
_ALIKE = 0.7


class Sided(Protocol):
    @property
    def use(self) -> str: ...
    @property
    def avoid(self) -> str: ...
    @property
    def condition(self) -> str: ...


class Habit(NamedTuple):
    """As it travels in a record. Its evidence and its approval stay on one machine."""

    statement: str
    use: str = ""
    avoid: str = ""
    condition: str = ""
    project: str = ""
    """The name of its folder. Empty for everywhere."""
    cues: str = ""
    """Words of the requests that were corrected."""

    @property
    def digest(self) -> str:
        """Cues are left out: they grow with the evidence, and only say when it is sent."""
        return fingerprint(*self._replace(cues=""))

    @property
    def scope(self) -> str:
        return f"in {self.project}" if self.project else "everywhere"


def from_record(record: Mapping[str, Any] | None) -> Habit | None:
    fields = [(record or {}).get(name, "") for name in Habit._fields]
    sound = all(isinstance(f, str) and len(f) <= LONGEST and f.isprintable() for f in fields)
    return Habit(*fields) if sound and fields[0].strip() else None


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


@lru_cache(maxsize=8192)
def stems(phrase: str) -> frozenset[str]:
    """`make` and `just` are programs, although they say nothing as words."""
    return frozenset(terms(phrase) or map(stem, words(phrase)))


def agree(one: Sided, other: Sided) -> bool:
    shared = _alike(one.use, other.use) or _alike(one.avoid, other.avoid)
    return shared and not apart(one, other) and not conflict(one, other)


def conflict(one: Sided, other: Sided) -> bool:
    opposed = _alike(one.use, other.avoid) or _alike(one.avoid, other.use)
    rivals = one.use and other.use and stems(one.use).isdisjoint(stems(other.use))
    same_occasion = bool(one.condition) == bool(other.condition) and not apart(one, other)
    return same_occasion and bool(opposed or (rivals and _alike(one.avoid, other.avoid)))


def is_kept(habit: Habit, command: str) -> bool | None:
    """Whether a command goes by the habit. None if it has nothing to do with it."""
    given = {word.removesuffix(".exe").removesuffix(".cmd") for word in command.lower().split()}
    if habit.use and set(habit.use.split()) <= given:
        return True
    return False if habit.avoid and set(habit.avoid.split()) <= given else None


def repository_of(folder: Path) -> str:
    """Its name, which unlike its path is the same on every machine."""
    home = Path.home()  # some keep their dotfiles in git
    places = (place for place in (folder, *folder.parents) if place != home)
    # Unlike Path's, this does not raise for an old session's folder that is now out of reach.
    found = (place for place in places if os.path.exists(place / ".git"))  # noqa: PTH110
    return next(found, Path()).name


def holds_in(project: str, folder: Path) -> bool:
    repository = project and repository_of(folder)
    return not project or (project == repository if repository else project in folder.parts)


def _alike(one: str, other: str) -> bool:
    ours, theirs = stems(one), stems(other)
    return len(ours & theirs) ** 2 > _ALIKE**2 * len(ours) * len(theirs)


def apart(one: Sided, other: Sided) -> bool:
    """As "in Go" and "in Python" are."""
    ours, theirs = stems(one.condition), stems(other.condition)
    return bool(ours and theirs) and ours.isdisjoint(theirs)
