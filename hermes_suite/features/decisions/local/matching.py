"""Which of some options is nearest in meaning to a text, if any clearly is."""

from collections.abc import Mapping

from ....similarity.embeddings import Embedder
from ..questions import Verdict
from .model import NEEDED

FOREIGN = Verdict(why="the local model knows only English")


def is_readable(text: str) -> bool:
    """Whether it is mostly in the Latin script. The model has next to no words of the others."""
    letters = [letter for letter in text[:1500] if letter.isalpha()]
    return sum(letter.isascii() for letter in letters) >= 0.8 * len(letters)


def nearest(
    model: Embedder | None, text: str, options: Mapping[str, str], floor: float, lead: float
) -> Verdict:
    """`options` maps a name to its meaning. The best must reach `floor` and be `lead` ahead."""
    if not model:
        return NEEDED
    if not is_readable(text):
        return FOREIGN
    cosines = (model.vectors(options.values()) @ model.vector(text)).tolist()
    (best, name), *rest = sorted(zip(cosines, options, strict=True), reverse=True)
    if best < floor or (rest and best - rest[0][0] < lead):
        return Verdict(why="no option stands out")
    return Verdict(name, "the nearest in meaning")
