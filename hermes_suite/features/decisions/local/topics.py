"""Some hundreds of common tasks, each as a vector of the ways in which people ask for it.

A skill says "troubleshoot pods", and its user says "CrashLoopBackOff". The topics bridge the two.
`python -m bench.decisions_fit` makes them from model-labelled examples.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ....similarity.embeddings import Vectors

FILE = Path(__file__).with_name("topics.npy")
_SHARPNESS = 20


@cache
def vectors() -> "Vectors":
    import numpy as np

    stored: Vectors = np.load(FILE)
    return stored.astype(np.float32)


def widened(skills: "Vectors", topics: "Vectors") -> "Vectors":
    """Each skill, moved halfway to the topics that are nearest to it."""
    import numpy as np

    weights = np.exp(_SHARPNESS * skills @ topics.T)
    moved = skills + weights / weights.sum(axis=1, keepdims=True) @ topics
    unit: Vectors = moved / np.linalg.norm(moved, axis=1, keepdims=True)
    return unit
