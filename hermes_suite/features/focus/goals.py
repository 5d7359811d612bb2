"""The owner's goals: one record, so that two machines never merge them into a plan of neither."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import SuiteError, UsageError
from ...core.paths import typed_path
from ...core.profile import Profile
from ...core.records import Records
from ...core.text import printable

RECORDS, _NAME = Records("goals"), "current"
COLORS = ("#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
"""From Okabe and Ito's palette, which people with colour blindness can tell apart."""
MOST_GOALS = len(COLORS)
_MOST_TIES, _SAME_GOAL = 30, 0.6


class Goal(NamedTuple):
    id: str
    text: str
    share: int
    """Of the week, in percent."""
    since: float = 0.0
    words: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    color: str = ""

    @property
    def with_ties(self) -> str:
        return ", ".join((self.text, *self.words))

    def holds(self, path: Path) -> bool:
        for name in self.folders:
            with suppress(RuntimeError):  # a loop of links
                if path.is_relative_to(typed_path(Path(), name).resolve()):
                    return True
        return False


def current(profile: Profile) -> list[Goal]:
    return from_json((RECORDS.get(profile, _NAME) or {}).get("goals"))


def from_json(stored: object) -> list[Goal]:
    """A record can come from anywhere, so what is not a goal is left out."""
    found = map(_goal, stored[:MOST_GOALS] if isinstance(stored, list) else ())
    return _colored([goal for goal in found if goal])


def _colored(goals: Sequence[Goal]) -> list[Goal]:
    """Each keeps the colour that it has."""
    free = [color for color in COLORS if all(goal.color != color for goal in goals)]
    return [goal if goal.color in COLORS else goal._replace(color=free.pop(0)) for goal in goals]


def _goal(stored: Any) -> Goal | None:
    match stored:
        case {
            "id": str(name),
            "text": str(text),
            "share": int(share),
            "since": int(since) | float(since),
        } if 0 <= share <= 100 and 0 <= since < 1e11:
            words, folders = _texts(stored, "words"), _texts(stored, "folders")
            return Goal(
                printable(name),
                printable(text),
                share,
                since,
                words,
                folders,
                str(stored.get("color")),
            )
    return None


def _texts(stored: Mapping[str, Any], key: str) -> tuple[str, ...]:
    texts = stored[key][:_MOST_TIES] if isinstance(stored.get(key), list) else ()
    return tuple(
        text for text in texts if isinstance(text, str) and text.strip() and text.isprintable()
    )


def save(profile: Profile, goals: Sequence[Goal]) -> None:
    RECORDS.put(profile, _NAME, {"goals": [goal._asdict() for goal in goals]})


def replace(profile: Profile, planned: Sequence[tuple[str, int]]) -> list[Goal]:
    """A goal that is only reworded keeps its past, its ties and its colour."""
    from ...similarity.ranking import likeness

    old, kept = current(profile), dict[int, Goal]()
    pairs = [
        (2 if goal.text == text else likeness(goal.text, text), place, goal)
        for goal in old
        for place, (text, _) in enumerate(planned)
    ]
    for score, place, goal in sorted(pairs, reverse=True):
        if score >= _SAME_GOAL and place not in kept and goal not in kept.values():
            kept[place] = goal
    goals = _colored(
        [
            kept.get(n, _new())._replace(text=text, share=share)
            for n, (text, share) in enumerate(planned)
        ]
    )
    save(profile, goals)
    return goals


def _new() -> Goal:
    return Goal(f"g{os.urandom(4).hex()}", "", 0, time.time())


def tied(goal: Goal, words: Sequence[str], folders: Sequence[Path]) -> Goal:
    """With these ties as well or, if there are none, without any."""
    if not words and not folders:
        return goal._replace(words=(), folders=())
    all_words = tuple(dict.fromkeys((*goal.words, *words)))
    all_folders = tuple(dict.fromkeys((*goal.folders, *map(_portable, folders))))
    if len(all_words + all_folders) > _MOST_TIES or any(len(word) > 60 for word in words):
        raise UsageError(f"A goal can have {_MOST_TIES} ties, each word of 60 characters at most.")
    return goal._replace(words=all_words, folders=all_folders)


def _portable(folder: Path) -> str:
    """Another machine has another home folder."""
    real, home = folder.resolve(), Path.home().resolve()
    if not real.is_dir():
        raise SuiteError(f"There is no folder {folder}. Give one that exists.")
    return ("~" / real.relative_to(home) if real.is_relative_to(home) else real).as_posix()


def named(goals: Sequence[Goal], typed: str) -> Goal:
    """By its number, its id, or words of its text."""
    if not goals:
        raise SuiteError('There are no goals yet. Set them with: hermes suite focus goals "TEXT"')
    wanted = typed.strip().casefold()
    found = [goal for number, goal in enumerate(goals, 1) if wanted in (str(number), goal.id)]
    if not found and not wanted.isdigit():
        found = [goal for goal in goals if wanted in goal.text.casefold()]
    if len(found) != 1:
        choices = "; ".join(f"{number} {goal.text}" for number, goal in enumerate(goals, 1))
        raise UsageError(f"{typed!r} does not name one goal. Give its number: {choices}.")
    return found[0]
