"""A box's state is no event but a fact: what has been seen to pass on the content as it is."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from .plan import PAUSED, Box, Plan
from .store import Run, Store
from .workspace.index import EVERYTHING, OUTSIDE, Change, Tally

TODO, DOING, DONE, FAILED, STALE = "todo", "doing", "done", "failed", "stale"
ASKING, NOTE, UNOBSERVED = "asking", "note", "unobserved"
BEGUN = (DOING, FAILED, STALE)
UNPROVEN = (TODO, *BEGUN, UNOBSERVED)


class BoxStatus(NamedTuple):
    box: Box
    state: str
    fingerprint: str
    """Of its check, its files and those of all the boxes that it depends on."""
    changes: Sequence[Change]
    run: Run | None
    """On the content as it is."""


class PlanStatus(NamedTuple):
    plan: Plan
    verdicts: dict[str, BoxStatus]
    outside: Sequence[Change]
    """The changes that belong to no box."""

    def having(self, *states: str) -> list[BoxStatus]:
        return [verdict for verdict in self.verdicts.values() if verdict.state in states]

    @property
    def progress(self) -> tuple[int, int]:
        """How many boxes are done, and how many there are to do."""
        return len(self.having(DONE)), len(self.having(DONE, *UNPROVEN, ASKING, PAUSED))

    @property
    def ready(self) -> list[Box]:
        """Not begun, and waiting for no other box."""
        waiting = {v.box.id for v in self.having(*UNPROVEN, ASKING, PAUSED)}
        return [v.box for v in self.having(TODO) if waiting.isdisjoint(v.box.after)]

    @property
    def is_over(self) -> bool:
        """The user has been told that it is done, and it still is. Later work is other work."""
        return self.plan.finished and not self.having(*UNPROVEN)


def derive_status(plan: Plan, tally: Tally, runs: Sequence[Run]) -> PlanStatus:
    runs_of: dict[str, list[Run]] = {}
    for each in runs:
        runs_of.setdefault(each.box, []).append(each)
    contents, verdicts, order = dict[str, str](), dict[str, BoxStatus](), plan.in_order()
    for box in order:
        own = tally.sums[EVERYTHING if box.checks_everything else box.id]
        contents[box.id] = _digest(sorted(box.files), own, sorted(contents[n] for n in box.after))
        fingerprint = _digest(box.check, contents[box.id])
        changes = list(tally.changes[box.id].values())
        past = runs_of.get(box.id, ())
        run = next((run for run in past if run.fingerprint == fingerprint), None)
        verdicts[box.id] = BoxStatus(
            box, _state(plan, box, changes, run, past), fingerprint, changes, run
        )
    for later in order:
        for earlier in (verdicts[name] for name in later.after):
            if _is_carried_on(earlier, later, tally):
                verdicts[earlier.box.id] = earlier._replace(state=DONE)
    outside = list(tally.changes[OUTSIDE].values())
    return PlanStatus(plan, {name: verdicts[name] for name in plan.boxes}, outside)


def record_status(store: Store, plan: Plan) -> PlanStatus:
    """By the index, with each change of state written to the history."""
    standing = derive_status(plan, store.tally(plan), store.runs(plan))
    verdicts = standing.verdicts.values()
    moved = [v.box._replace(state=v.state) for v in verdicts if v.state != v.box.state]
    for box in moved:
        store.log(plan, "suite", box.id, f"is now {box.state}", box.state)
    if moved:
        store.save(plan := plan.having(*moved))
    return standing._replace(plan=plan)


def _state(
    plan: Plan, box: Box, changes: Sequence[Change], run: Run | None, past: Sequence[Run]
) -> str:
    if box.hold:
        return box.hold
    if box.kind != "work":
        return NOTE if box.kind == "note" else DONE if box.answer else ASKING
    if plan.remote:
        return UNOBSERVED
    has_passed = any(earlier.code == 0 for earlier in past)
    begun = box.started or box.delegated or any(change.by_agent for change in changes)
    if run and run.code == 0:
        return DONE
    is_baseline = run and run.command and box.files and not (changes or begun or has_passed)
    if run and not is_baseline:
        return FAILED
    return STALE if has_passed else DOING if begun else TODO


def _is_carried_on(earlier: BoxStatus, later: Box, tally: Tally) -> bool:
    """A step with no check is not undone by the next step's work on the same files."""
    if earlier.state != STALE or earlier.box.agreed.check or not earlier.changes:
        return False
    return not tally.changes[earlier.box.id].keys().isdisjoint(tally.changes[later.id])


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
