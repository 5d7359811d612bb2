"""Which skills fit a request, if any."""

import math
import re

from ....core.profile import Profile
from ....similarity.embeddings import Embedder
from ....similarity.ranking import Index
from ..local.curves import curve
from ..local.matching import is_readable
from ..local.model import model_of
from ..questions import Question, Verdict
from .shelf import Shelf, shelf_of, summary

_NONE = "(no skill)"
_MOST_SUGGESTED = 3
_SHORTLIST = 20
_SHORTLIST_BY_WORDS = 90
_FLOOR = 0.16
_WORD_FLOOR = 0.2
_CLOSE_BEHIND = 0.2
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


def _by_meaning(model: Embedder, shelf: Shelf, request: str) -> tuple[list[str], Verdict]:
    """Nearness counts for more if the request is a task, and less if there is much to be near."""
    assert shelf.vectors is not None
    vector = model.vector(_SUBJECT_OF_FUN.sub(r"\1", request))
    cosines = (shelf.vectors @ vector).tolist()
    ranked = sorted(zip(cosines, shelf.descriptions, strict=True), reverse=True)[:_SHORTLIST]
    best = ranked[0][0]
    crowd = 0.012 * math.log(max(len(cosines), 40) / 40)
    fits = best + 0.08 * min(curve("task").odds(vector), 1) - crowd >= _FLOOR
    close = [name for cosine, name in ranked if fits and cosine >= best - _CLOSE_BEHIND]
    return [name for _, name in ranked], _verdict(close, "local")


def _by_words(shelf: Shelf, request: str) -> tuple[list[str], Verdict]:
    index = Index({name: summary(name, text) for name, text in shelf.descriptions.items()})
    matches = index.rank(request[:5000])
    ranked = dict.fromkeys([*(match.key for match in matches), *shelf.descriptions])
    close = [match.key for match in matches if match.score >= _WORD_FLOOR]
    return list(ranked)[:_SHORTLIST_BY_WORDS], _verdict(close, "words")


def _verdict(names: list[str], source: str) -> Verdict:
    best, *others = names or [_NONE]
    return Verdict(best, runners_up=tuple(others[: _MOST_SUGGESTED - 1]), source=source)
