"""Who made a change, by what was running at the time."""

import math
import time
from collections import deque
from collections.abc import Collection, Iterable
from typing import NamedTuple

from .globs import fold, split
from .index import AGENT, BACKGROUND, OTHER_AGENT, PRESUMED, USER, Writer

_CLOCK_LAG = 0.01  # a file's time can be a tick behind
_LONG_SECONDS = 3


class Span(NamedTuple):
    """A tool call that can write."""

    session: str
    label: str
    start: float
    by: str
    names: Collection[str]
    """Of the files that it evidently writes. Their folders are less certain."""
    writes_no_other: bool
    end: float = math.inf


class Writers:
    def __init__(self) -> None:
        self.running: list[Span] = []
        self.background: dict[str, str] = {}
        """For each of the agent's live processes, the call that started it."""
        self.subagents: dict[str, str] = {}
        """For each one's session, the box that it was given, if any."""
        self._ended: deque[Span] = deque(maxlen=500)

    def begin(self, session: str, label: str, own: bool, paths: Iterable[str], only: bool) -> Span:
        """`only` if the call can write nothing but those paths."""
        names = frozenset(map(_name, paths))
        by = AGENT if own else OTHER_AGENT
        self.running.append(span := Span(session, label, time.time(), by, names, only))
        return span

    def end(self, span: Span) -> None:
        self.running.remove(span)
        self._ended.append(span._replace(end=time.time()))

    def now(self, path: str, boxes: Collection[str]) -> Writer:
        """Of a change since the last look, in a file of these boxes."""
        return self._among(self.running, path, boxes) or self._between_calls()

    def at(self, moment: float, path: str, boxes: Collection[str]) -> Writer:
        """Of a change that was found late. A deletion has no time, and goes to the last call."""
        spans = [*self._ended, *self.running]
        if moment:
            spans = [span for span in spans if span.start - _CLOCK_LAG <= moment <= span.end]
        else:
            spans = _able(spans, path)[-1:]
        return self._among(spans, path, boxes) or self._between_calls()

    def _between_calls(self) -> Writer:
        if self.background:
            return Writer(BACKGROUND, " or ".join(self.background.values()))
        return Writer(USER)

    def _among(self, spans: list[Span], path: str, boxes: Collection[str]) -> Writer | None:
        """The box's own subagent if it is one of them, and each session's innermost call."""
        if not (spans := _able(spans, path)):
            return None
        own = [span for span in spans if self.subagents.get(span.session) in boxes]
        label = " or ".join({span.session: span.label for span in own or spans}.values())
        if not (agents := [span for span in spans if span.by == AGENT]):
            return Writer(OTHER_AGENT, label)
        named = any(_name(path) in span.names for span in agents)
        brief = any(min(span.end, time.time()) - span.start < _LONG_SECONDS for span in agents)
        return Writer(AGENT if named or brief else PRESUMED, label)


def _able(spans: list[Span], path: str) -> list[Span]:
    return [span for span in spans if not span.writes_no_other or _name(path) in span.names]


def _name(path: str) -> str:
    return fold(split(path)[1])
