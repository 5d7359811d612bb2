"""Who made a change, by what was running at the time. No system says who wrote a file."""

import math
import time
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .globs import fold, split

AGENT, BACKGROUND, USER, OTHER_AGENT = "agent", "background", "user", "other"
PRESUMED = "presumed"
"""Probably the agent, but the user may have saved the file during its call."""

_CLOCK_LAG = 0.01  # a file's time can be a tick behind
_LONG_SECONDS = 1


class Writer(NamedTuple):
    by: str
    call: str = ""
    boxes: tuple[str, ...] = ()
    """Those that the agent may have been working on, the likeliest first."""

    @property
    def shown(self) -> str:
        return {OTHER_AGENT: AGENT, PRESUMED: "unknown"}.get(self.by, self.by)


class CallSpan(NamedTuple):
    """A tool call that can write."""

    session: str
    label: str
    start: float
    by: str
    names: Collection[str]
    """Of the files that it evidently writes. Their folders are less certain."""
    paths: Collection[str]
    """Those of them that seem to be in the workspace, by their paths there."""
    writes_no_other: bool
    end: float = math.inf


class Writers:
    def __init__(self) -> None:
        self.running: list[CallSpan] = []
        self.background: dict[str, str] = {}
        """For each of the agent's live processes, the call that started it."""
        self.subagents: dict[str, str] = {}
        """For each one's session, the box that it was given, if any."""
        self.doubtful: set[str] = set()
        """Files that the user may have saved during a running call, although it names them."""
        self._ended: deque[CallSpan] = deque(maxlen=500)

    def begin(
        self,
        session: str,
        label: str,
        own: bool,
        paths: Iterable[str],
        inside: Collection[str],
        only: bool,
    ) -> CallSpan:
        """`only` if the call can write nothing but those paths."""
        names = frozenset(map(_name, paths))
        by = AGENT if own else OTHER_AGENT
        self.running.append(span := CallSpan(session, label, time.time(), by, names, inside, only))
        return span

    def doubt_late_writes(self, span: CallSpan, root: Path) -> None:
        """A call that failed or was refused may never have come to any but its first steps."""
        for path in span.paths:
            with suppress(OSError):
                if (root / path).lstat().st_mtime > span.start + _LONG_SECONDS:
                    self.doubtful.add(path)

    def end(self, span: CallSpan) -> None:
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
            spans = _able_to_write(spans, path)[-1:]
        return self._among(spans, path, boxes) or self._between_calls()

    def _between_calls(self) -> Writer:
        if self.background:
            return Writer(BACKGROUND, " or ".join(self.background.values()))
        return Writer(USER)

    def _among(self, spans: list[CallSpan], path: str, boxes: Collection[str]) -> Writer | None:
        """The box's own subagent if it is one of them, and each session's innermost call."""
        if not (spans := _able_to_write(spans, path)):
            return None
        own = [span for span in spans if self.subagents.get(span.session) in boxes]
        label = " or ".join({span.session: span.label for span in own or spans}.values())
        if not (agents := [span for span in spans if span.by == AGENT]):
            return Writer(OTHER_AGENT, label)
        named = any(fold(path) in map(fold, span.paths) for span in agents)
        brief = any(min(span.end, time.time()) - span.start < _LONG_SECONDS for span in agents)
        certain = brief or (named and path not in self.doubtful)
        given = tuple(dict.fromkeys(self.subagents[span.session] for span in own))
        return Writer(AGENT if certain else PRESUMED, label, given)


def _able_to_write(spans: list[CallSpan], path: str) -> list[CallSpan]:
    return [span for span in spans if not span.writes_no_other or _name(path) in span.names]


def _name(path: str) -> str:
    return fold(split(path)[1])
