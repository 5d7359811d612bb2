"""Picks the routines that save the most requests beyond what others already save."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from ....host.history.tool_calls import PastCall
from ..definition import Kata
from ..rules import Rules
from ..validation import Check, all_checks
from .names import cues_of, kata_of
from .replay import History, Run, conversations
from .sequences import Grower, Routine

_NEW_SHARE = 1 / 3
"""Of its saving, this much must be its own. With less it is a near-duplicate."""
_MOST_DECLINED = 20


class Finding(NamedTuple):
    kata: Kata
    runs: list[Run]
    checks: list[Check]

    @property
    def passes(self) -> bool:
        return all(check.passed for check in self.checks)


class Coverage:
    """Which run of which kata would make each past call."""

    def __init__(self) -> None:
        self._owners: dict[PastCall, tuple[int, int]] = {}
        self._closed: set[PastCall] = set()
        self.inner: set[PastCall] = set()
        """The calls after each run's first."""

    def add(self, runs: Iterable[Run]) -> None:
        for run in runs:
            if run.succeeded and self.gain(run) > 0:
                self._owners |= dict.fromkeys(run.calls, (id(run.calls[0]), len(run.saved)))
                self.inner.update(run.calls[1:])

    def close(self, runs: Iterable[Run]) -> None:
        """The owner said no to these, and so to their parts and to longer forms of them."""
        self._closed.update(call for run in runs if run.exact for call in run.calls)

    def gain(self, run: Run) -> int:
        calls = run.calls
        if not self._closed.isdisjoint(calls):
            return 0
        rivals = {self._owners[call] for call in calls if call in self._owners}
        return len(run.saved) - sum(saved for _, saved in rivals)


def findings(
    history: History, rules: Rules, coverage: Coverage, straight: bool = False
) -> Iterator[Finding]:
    """The best first, with those that fail a check among them. `straight` rules out loops."""
    declined, failures = Coverage(), 0
    for routine in _by_gain(Grower(history, rules, coverage.inner, straight), coverage, rules):
        kata = kata_of(routine)
        runs = history.runs_of(kata)
        kata = replace(kata, cues=cues_of(runs, history.tracks))
        finding = Finding(kata, runs, all_checks(kata, runs, rules))
        if finding.passes:
            coverage.add(runs)
            yield finding
        elif (failures := failures + 1) > _MOST_DECLINED:
            return
        elif any(declined.gain(run) > 0 for run in routine.runs):
            declined.add(routine.runs)
            yield finding


def _by_gain(grower: Grower, coverage: Coverage, rules: Rules) -> Iterator[Routine]:
    """A gain only shrinks, so it is worked out again just for the routine that leads."""
    queue: list[tuple[float, tuple[int, int, int], float, Routine]] = []
    numbers = count()
    while queue or grower.hope:
        if not queue or grower.hope >= -queue[0][0]:
            for routine in grower.more():
                runs = [run for run in routine.runs if run.succeeded]
                whole = routine.weight * sum(len(run.saved) for run in runs)
                # Of two that save as much: the shorter, then the one that asks for less.
                order = len(routine.steps), len(routine.inputs), next(numbers)
                if whole:
                    heapq.heappush(queue, (-whole, order, whole, routine._replace(runs=runs)))
            continue
        claimed, order, whole, routine = heapq.heappop(queue)
        gains = [(run, gain) for run in routine.runs if (gain := coverage.gain(run)) > 0]
        total = routine.weight * sum(gain for _, gain in gains)
        shared = conversations(run.track for run, _ in gains) >= rules.conversations
        if shared and total >= -claimed:
            yield routine
        elif shared and total >= _NEW_SHARE * whole:
            heapq.heappush(queue, (-total, order, whole, routine))
