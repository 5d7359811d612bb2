"""Figures in running text, such as a web page, whose only label is the sentence around them."""

from collections.abc import Sequence
from typing import NamedTuple

from .quantities import Quantity, quantities_in
from .statements import Statement
from .tables import Table
from .words import CHANGE, CUES, FILLER, content, cues_in


class Quote(NamedTuple):
    source: str
    sentence: str
    agrees: bool
    is_bound: bool
    """Whether it says the same thing in enough of the same words."""


class Prose:
    def __init__(self, tables: Sequence[Table]) -> None:
        self._sentences = [
            (table.source, str(text), str(text).lower().replace(",", "").replace(".", ""))
            for table in tables
            for text, *_ in table.rows
        ]
        self._read: dict[str, tuple[frozenset[str], list[Quantity]]] = {}

    def find(self, it: Statement) -> Quote | None:
        """A sentence that has the number, or else one that says the same with another number."""
        quantity = it.quantity
        near = (*it.sentence[:60], *it.after)
        words = {word for token in near if not token.quantity for word in content(token.text)}
        words -= {token.stem for token in near if token.lower in CUES} | FILLER
        # Reading a sentence is slow, and most have neither its first digits nor its words.
        digits = f"{quantity.value:f}".replace(".", "").lstrip("0")[
            : 2 if quantity.blur < 0.01 else 1
        ]
        quotes = []
        for source, sentence, bare in self._sentences:
            if digits not in bare and sum(word in bare for word in words) < 2:
                continue
            if sentence not in self._read:
                self._read[sentence] = frozenset(content(sentence)), quantities_in(sentence)
            theirs, numbers = self._read[sentence]
            alike = [n for n in numbers if (n.unit == "percent") == (quantity.unit == "percent")]
            shared = len(words & theirs)
            fractions = [n.value * 100 for n in numbers if n.value < 1 and quantity.value % 1]
            if any(map(quantity.admits, [*fractions, *(number.value for number in alike)])):
                quotes.append(
                    Quote(source, sentence, True, shared >= (1 if quantity.is_precise else 2))
                )
            elif shared >= max(2, len(words) * 0.6) and self._is_rival(it, sentence, alike):
                quotes.append(Quote(source, sentence, False, True))
        return max(quotes, key=lambda quote: (quote.agrees, quote.is_bound), default=None)

    @staticmethod
    def _is_rival(it: Statement, sentence: str, numbers: Sequence[Quantity]) -> bool:
        """Whether just one of the sentence's numbers has this one's unit."""
        same = [n for n in numbers if n.unit == it.quantity.unit and not n.is_like_a_year]
        if it.quantity.unit == "plain" and it.noun:
            same = [n for n in same if it.noun[0] in content(sentence[n.end : n.end + 30])]
        derived = "per" in it.cues or ("change" in it.cues and not cues_in(sentence) & CHANGE)
        return len(same) == 1 and not derived
