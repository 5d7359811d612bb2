"""Logistic curves, which `python -m bench.decisions_fit` fits to model-labelled examples."""

import json
import math
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ....similarity.embeddings import Vectors

FILE = Path(__file__).with_name("curves.json")


class Curve(NamedTuple):
    bias: float
    cues: dict[str, float]
    meaning: list[float]
    """A weight for each number of an embedding. Empty in a curve that needs no model."""

    def odds(self, vector: "Vectors | None" = None, cues: Iterable[str] = ()) -> float:
        """Their logarithm: 0 is an even chance."""
        meant = 0.0 if vector is None else float(vector @ self.meaning)
        return self.bias + meant + sum(self.cues.get(cue, 0.0) for cue in cues)

    def odds_by_degree(self, cues: Mapping[str, float]) -> float:
        """For cues that hold more or less."""
        return self.bias + sum(self.cues[cue] * degree for cue, degree in cues.items())


@cache
def curve(name: str) -> Curve:
    return Curve(**json.loads(FILE.read_bytes())[name])


def chance(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))
