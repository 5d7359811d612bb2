"""Picks the routines that save the most requests beyond what others already save."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ....host.past_calls import PastCall
from ..checks import Check, all_checks
from ..definition import Kata
from ..rules import Rules
from .describing import kata_of
from .growing import Grower, History, Routine, conversations
from .replay import Run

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

    def add(self, runs: Iterable[Run]) -> None:
        for run in runs:
            if run.succeeded and self.gain(run) > 0:
                self._owners |= dict.fromkeys(run.calls, (id(run.calls[0]), len(run.saved)))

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
    history: History, rules: Rules, coverage: Coverage, routines: Sequence[Routine] | None = None
) -> Iterator[Finding]:
    """The best first, with those that fail a check among them."""
    grown = Grower(history, rules).routines() if routines is None else routines
    queue = []
    for number, routine in enumerate(grown):
        routine = routine._replace(runs=[run for run in routine.runs if run.succeeded])
        whole = sum(len(run.saved) for run in routine.runs)
        # Of two that save as much: the shorter, then the one that asks for less.
        queue.append((-whole, len(routine.steps), len(routine.inputs), number, whole, routine))
    heapq.heapify(queue)
    declined = Coverage()
    for _ in range(_MOST_DECLINED):
        while routine_found := _best(queue, coverage, rules):
            kata = kata_of(routine_found, history.tracks)
            runs = history.runs_of(kata)
            finding = Finding(kata, runs, all_checks(kata, runs, rules))
            if not finding.passes:
                if any(declined.gain(run) > 0 for run in routine_found.runs):
                    declined.add(routine_found.runs)
                    yield finding
                break
            coverage.add(runs)
            yield finding


def _best(
    queue: list[tuple[int, int, int, int, int, Routine]], coverage: Coverage, rules: Rules
) -> Routine | None:
    """A gain only shrinks, so it is worked out again just for the one that leads."""
    while queue:
        claimed, *order, whole, routine = heapq.heappop(queue)
        gains = [(run, gain) for run in routine.runs if (gain := coverage.gain(run)) > 0]
        total = sum(gain for _, gain in gains)
        shared = conversations(run.track for run, _ in gains) >= rules.conversations
        if shared and total >= _NEW_SHARE * whole:
            if total >= -claimed:
                return routine
            heapq.heappush(queue, (-total, order[0], order[1], order[2], whole, routine))
    return None
