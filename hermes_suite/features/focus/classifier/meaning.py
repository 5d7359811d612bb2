"""What a message's meaning says for each way to sort it, by the optional embedding model."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from ....core.command import Call
from ....core.profile import Profile
from ....similarity.embeddings import Embedder, LocalModel
from ....similarity.stop_words import ENGLISH, STOP_WORDS
from ....similarity.words import words
from ..settings import MEANING, MEANING_FOLDER
from .labels import DETOUR, FOLLOW_UP, NEUTRAL, History
from .signals import Signals, examples_of

if TYPE_CHECKING:
    from ....similarity.embeddings import Vectors

_MODEL = LocalModel(
    "focus",
    "With a small local model, focus sorts more messages by itself, and asks your model less.",
    MEANING_FOLDER,
)
setup = _MODEL.setup
_ENGLISH = frozenset((*ENGLISH.split(), "a", "i"))
_SPREAD = 5
"""Brings a cosine to the size of the other signals, since fitting holds all weights back alike."""


def embedder(profile: Profile) -> Embedder | None:
    return _MODEL.of(profile) if profile.get(MEANING) else None


def check(call: Call) -> str:
    """To do without it is no fault."""
    if not call.profile.get(MEANING):
        return "not used"
    if call.profile.get(MEANING_FOLDER) or _MODEL.is_present(call.profile):
        return _MODEL.check(call)
    return f"not installed, so words alone sort. To fetch it: {_MODEL.command}"


def is_english(text: str, context: History) -> bool:
    """To the model, any two texts in another language are alike. A terse one shows no language,
    so those around it speak for it.
    """
    said = words(text)
    foreign = sum(
        not word.isascii() or (word in STOP_WORDS) for word in said if word not in _ENGLISH
    )
    said_lately = said + [word for one in context.examples[:10] for word in words(one.text)]
    english = _ENGLISH.__contains__
    return (
        foreign <= sum(map(english, said))
        and sum(map(english, said_lately)) >= len(said_lately) / 5
    )


def from_meaning(text: str, context: History, model: Embedder) -> dict[str, Signals]:
    vector = _vector(model, text)

    def nearest(others: Iterable[str]) -> float:
        return _SPREAD * max((float(vector @ _vector(model, one)) for one in others), default=0)

    def near_all(*others: str) -> float:
        middle = sum((_vector(model, one) for one in others), vector * 0)
        return _SPREAD * float(vector @ middle / (middle @ middle) ** 0.5)

    # Small talk, follow-ups and pastimes each lie in a direction of their own.
    place = {f"axis {axis}": value for axis, value in enumerate(vector.tolist())}
    found = {
        NEUTRAL: place,
        DETOUR: place | {"near an earlier one": nearest(examples_of(DETOUR, context))},
    }
    for goal in context.goals:
        own = goal.with_ties
        found[goal.id] = {
            "near the goal": nearest([own]),
            "near all of it": near_all(own, own, *examples_of(goal.id, context)),
        }
    if context.thread:
        found[FOLLOW_UP] = place | {"near the subject": nearest(context.thread.text.splitlines())}
    return found


@lru_cache(maxsize=1024)
def _vector(model: Embedder, text: str) -> "Vectors":
    return model.vector(text)
