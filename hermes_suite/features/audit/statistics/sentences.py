"""The sentence around a place in a text."""

import re
from bisect import bisect_right

_END = re.compile(
    r"(?<!\bvs)(?<!\bal)(?<!\be\.g)(?<!\bi\.e)(?<!\bFig)(?<!\bExp)(?<!\bd\.f)[.!?][)\"”']?\s+"
    r"(?=[A-Z\"“]|\d+ [a-z])"
)
_LONGEST = 1000  # a table has no full stops


class Sentences:
    def __init__(self, text: str) -> None:
        self._starts = [0, *(end.end() for end in _END.finditer(text)), len(text)]

    def around(self, place: int, earlier: int = 0) -> slice:
        """With as many `earlier` sentences before it."""
        index = bisect_right(self._starts, place) - 1
        start, stop = self._starts[max(index - earlier, 0)], self._starts[index + 1]
        return slice(max(start, place - _LONGEST), min(stop, place + _LONGEST))
