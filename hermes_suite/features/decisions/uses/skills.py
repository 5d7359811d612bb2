"""Which skills fit a request, if any."""

import re
from typing import TYPE_CHECKING

from ....core.profile import Profile
from ....similarity.embeddings import Embedder
from ....similarity.ranking import Index
from ..local import topics
from ..local.curves import curve
from ..local.matching import is_readable
from ..local.model import model_of
from ..questions import Question, Verdict
from .shelf import Shelf, shelf_of, summary

if TYPE_CHECKING:
    from ....similarity.embeddings import Vectors

_NONE = "(no skill)"
_MOST_SUGGESTED = 3
_SHORTLIST = 20
_SHORTLIST_BY_WORDS = 90
_LONGEST = 5000
_WORD_FLOOR = 0.2
_CLOSE_BEHIND = 0.25
_SUBJECT_OF_FUN = re.compile(
    r"\b(joke|pun|riddle|poem|haiku|limerick|sonnet|fun fact)s? (?:about|on) [^.,;?!]*",
    re.IGNORECASE,
)
"""A joke about printers needs no skill for printers."""


def question(profile: Profile, request: str) -> Question | None:
    """None where there are no skills. A remote back end sees only a shortlist."""
    shelf = shelf_of(profile, model := model_of(profile))
    if not shelf.descriptions or not request.strip():
        return None
    if model and is_readable(request):
        ranked, verdict = _by_meaning(model, shelf, request)
    else:
        ranked, verdict = _by_words(shelf, request)
    options = {name: shelf.descriptions[name] for name in ranked}
    return Question(
        "choice",
        "Which skill would help most with the request?",
        {"request": request},
        lambda: verdict,
        options | {_NONE: "None of them is made for this request."},
    )


def picks(verdict: Verdict) -> list[str]:
    names = [name for name in (verdict.value, *verdict.runners_up) if isinstance(name, str)]
    return names[: min([*names, _NONE].index(_NONE), _MOST_SUGGESTED)]


def meaning(model: Embedder, request: str) -> "Vectors":
    return model.vector(_SUBJECT_OF_FUN.sub(r"\1", request[:_LONGEST]))


def signs_of_a_fit(request: "Vectors", cosine: float, known: "Vectors") -> dict[str, float]:
    """A skill must be nearer to count if the request is small talk, or plainly another task."""
    return {
        "near the skill": cosine,
        "near any topic": float((known @ request).max()),
        "a task": min(curve("task").odds(request), 1),
    }


def _by_meaning(model: Embedder, shelf: Shelf, request: str) -> tuple[list[str], Verdict]:
    assert shelf.vectors is not None
    cosines = (shelf.vectors @ (vector := meaning(model, request))).tolist()
    ranked = sorted(zip(cosines, shelf.descriptions, strict=True), reverse=True)[:_SHORTLIST]
    best = ranked[0][0]
    fits = curve("skill fits").odds_by_degree(signs_of_a_fit(vector, best, topics.vectors())) > 0
    close = [name for cosine, name in ranked if fits and cosine >= best - _CLOSE_BEHIND]
    return [name for _, name in ranked], _verdict(close, "local")


def _by_words(shelf: Shelf, request: str) -> tuple[list[str], Verdict]:
    index = Index({name: summary(name, text) for name, text in shelf.descriptions.items()})
    matches = index.rank(request[:_LONGEST])
    ranked = dict.fromkeys([*(match.key for match in matches), *shelf.descriptions])
    close = [match.key for match in matches if match.score >= _WORD_FLOOR]
    return list(ranked)[:_SHORTLIST_BY_WORDS], _verdict(close, "words")


def _verdict(names: list[str], source: str) -> Verdict:
    best, *others = names or [_NONE]
    return Verdict(best, runners_up=tuple(others[: _MOST_SUGGESTED - 1]), source=source)
