"""Texts ranked against a query by the words that they share, rare words weighing most."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from .words import terms

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Match(Generic[Key]):
    key: Key
    score: float
    """The cosine of their TF-IDF vectors: 1 for the same words, near 0 for few in common."""
    shared: frozenset[str]
    """The stems that both hold."""


class Index(Generic[Key]):
    """Build it once for many queries: a query visits only the texts that share a word with it."""

    def __init__(self, texts: Mapping[Key, str]) -> None:
        counted = {key: Counter(terms(text)) for key, text in texts.items()}
        self._size = len(counted)
        self._holders = Counter(term for counts in counted.values() for term in counts)
        self._postings: dict[str, list[tuple[Key, float]]] = defaultdict(list)
        for key, counts in counted.items():
            for term, weight in self._vector(counts).items():
                self._postings[term].append((key, weight))

    def rank(self, query: str) -> list[Match[Key]]:
        """The texts that share a word with the query, best first."""
        parts: dict[Key, dict[str, float]] = defaultdict(dict)
        for term, weight in self._vector(Counter(terms(query))).items():
            for key, theirs in self._postings.get(term, ()):
                parts[key][term] = weight * theirs
        matches = [Match(key, sum(by.values()), frozenset(by)) for key, by in parts.items()]
        return sorted(matches, key=lambda match: -match.score)

    def _vector(self, counts: Counter[str]) -> dict[str, float]:
        weights = {
            term: (1 + math.log(count)) * math.log(1 + self._size / max(1, self._holders[term]))
            for term, count in counts.items()
        }
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items() if length}


def likeness(one: str, other: str) -> float:
    """How alike two texts are by their words alone, from 0 to 1."""
    ours, theirs = set(terms(one)), set(terms(other))
    return len(ours & theirs) / math.sqrt(len(ours) * len(theirs)) if ours and theirs else 0.0
