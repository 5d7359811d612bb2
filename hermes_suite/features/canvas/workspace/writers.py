"""Who made a change, by what was running at the time."""

import math
import time
from collections import deque
from collections.abc import Collection
from typing import NamedTuple

from .index import AGENT, BACKGROUND, OTHER_AGENT, USER, Writer

_CLOCK_LAG = 0.01  # a file's time can be a tick behind


class Span(NamedTuple):
    """A tool call that can write."""

    session: str
    label: str
    start: float
    by: str
    end: float = math.inf


class Writers:
    def __init__(self) -> None:
        self.running: list[Span] = []
        self.background: dict[str, str] = {}
        """For each of the agent's live processes, the call that started it."""
        self.subagents: dict[str, str] = {}
        """For each one's session, the box that it was given, if any."""
        self._ended: deque[Span] = deque(maxlen=500)

    def begin(self, session: str, label: str, own: bool) -> Span:
        span = Span(session, label, time.time(), AGENT if own else OTHER_AGENT)
        self.running.append(span)
        return span

    def end(self, span: Span) -> None:
        self.running.remove(span)
        self._ended.append(span._replace(end=time.time()))

    def now(self, boxes: Collection[str]) -> Writer:
        """Of a change since the last look, in a file of these boxes."""
        if self.running:
            return self._among(self.running, boxes)
        if self.background:
            return Writer(BACKGROUND, " or ".join(self.background.values()))
        return Writer(USER)

    def at(self, moment: float, boxes: Collection[str]) -> Writer:
        """Of a change that was found late. A deletion has no time, and goes to the last call."""
        spans = [*self._ended, *self.running]
        then = (
            [s for s in spans if s.start - _CLOCK_LAG <= moment <= s.end] if moment else spans[-1:]
        )
        if then:
            return self._among(then, boxes)
        return Writer(USER) if self.running else self.now(boxes)

    def _among(self, spans: list[Span], boxes: Collection[str]) -> Writer:
        """The box's own subagent if it is one of them, and each session's innermost call."""
        own = [span for span in spans if self.subagents.get(span.session) in boxes]
        innermost = {span.session: span.label for span in own or spans}
        by = AGENT if any(span.by == AGENT for span in spans) else OTHER_AGENT
        return Writer(by, " or ".join(innermost.values()))
