"""How likely each way to sort a message is: a softmax over its weighted signals.

`bench/focus_fitting.py` fits the weights: one set for words alone, and one with meaning.
"""

import json
import math
from functools import cache
from pathlib import Path

from ....similarity.embeddings import Embedder
from .labels import DETOUR, FOLLOW_UP, NEUTRAL, Context
from .meaning import from_meaning
from .signals import Signals, from_words

WEIGHTS = Path(__file__).with_name("weights.json")


@cache
def weights() -> dict[str, dict[str, Signals]]:
    """By source, then by kind of way."""
    found: dict[str, dict[str, Signals]] = json.loads(WEIGHTS.read_bytes())
    return found


def kind(way: str) -> str:
    """All goals share their weights."""
    return way if way in (DETOUR, NEUTRAL, FOLLOW_UP) else "goal"


def signals_of(text: str, context: Context, model: Embedder | None) -> dict[str, Signals]:
    found = from_words(text, context)
    for way, more in from_meaning(text, context, model).items() if model else ():
        found[way] |= more
    return found


def of(signals: dict[str, Signals], source: str) -> dict[str, float]:
    odds = {}
    for way, values in signals.items():
        worth = weights()[source][kind(way)]
        odds[way] = math.exp(sum(value * worth.get(name, 0) for name, value in values.items()))
    return {way: value / sum(odds.values()) for way, value in odds.items()}
