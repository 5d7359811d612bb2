"""Whether two conversations are about the same thing, however each was worded."""

from collections.abc import Sequence
from functools import lru_cache

from ....host.history.user_messages import Exchange
from ....similarity.words import stem, words
from ..habit import LONGEST, Habit, apart, conflict, stems
from ..store import PROPOSED_AT, Known
from .remarks import pushes_back
from .sightings import CHOSEN, Sighting
from .things import is_distinctive

_TOPIC_MESSAGES = 8
_BRIEF = 22
"""Words. Longer sentences share some by chance."""


@lru_cache(maxsize=8192)
def distinctive(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(text) if is_distinctive(word))


def topic_of(seen: Sighting, earlier: Sequence[Exchange]) -> frozenset[str]:
    """Those of its words that the user had brought up already, and so would say again anyway."""
    if seen.kind == "preference" or pushes_back(seen.quote.lower()):
        return frozenset()
    every = (distinctive(exchange.said[:LONGEST]) for exchange in earlier[-_TOPIC_MESSAGES:])
    return frozenset().union(*every) & distinctive(seen.quote)


def is_emerging(known: Known) -> bool:
    return not known.decision and known.strength < PROPOSED_AT


def recurs(known: Known, seen: Sighting, topic: frozenset[str]) -> bool:
    """Whether what one of them is about comes up in the other."""
    habit, emerging = known.habit, is_emerging(known)
    longest = max(len(seen.quote.split()), len(habit.statement.split()))
    if seen.kind == "choice" or longest > _BRIEF or _are_at_odds(habit, seen):
        return False
    if emerging or seen.kind != "preference":
        said = distinctive(seen.quote) - topic
        if _is_among(habit.use, said) or _is_among(habit.avoid, said):
            return True
    said = distinctive(habit.statement) - topic
    return emerging and not _was_chosen(habit) and any(_is_among(s, said) for s in seen.sides[:2])


def bears_out(habit: Habit, mention: Sighting, topic: frozenset[str]) -> bool:
    """A request bears out a choice, and a reply bears out a correction."""
    pairs = ((habit.use, mention.sides.use), (habit.avoid, mention.sides.avoid))
    named = any(_is_among(side, stems(said) - topic) for side, said in pairs)
    return named and _was_chosen(habit) == (mention.kind == "choice")


def _are_at_odds(habit: Habit, seen: Sighting) -> bool:
    use, avoid = stems(seen.sides.use), stems(seen.sides.avoid)
    crossed = stems(habit.use) & avoid or stems(habit.avoid) & use
    aligned = stems(habit.use) & use or stems(habit.avoid) & avoid
    return bool(crossed and not aligned) or conflict(habit, seen.sides) or apart(habit, seen.sides)


def _is_among(side: str, said: frozenset[str]) -> bool:
    """Most of it: "single quotes" is not among the words of "curly quotes"."""
    named = distinctive(side)
    return 2 * len(named & said) > len(named)


def _was_chosen(habit: Habit) -> bool:
    return habit.statement.startswith(CHOSEN)
