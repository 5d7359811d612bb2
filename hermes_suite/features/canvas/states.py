"""A box's state is no event but a fact: what has been seen to pass on the content as it is."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...core.words import listed
from .checks import cannot_fail
from .plan import DROPPED, PAUSED, Box, Plan
from .store import Run, Store
from .workspace.index import Change, Index

TODO, DOING, DONE, FAILED, STALE = "todo", "doing", "done", "failed", "stale"
ASKING, NOTE, UNOBSERVED = "asking", "note", "unobserved"
BEGUN = (DOING, FAILED, STALE)
UNPROVEN = (TODO, *BEGUN, UNOBSERVED)


class Verdict(NamedTuple):
    box: Box
    state: str
    fingerprint: str
    """Of its check, its files and those of all the boxes that it depends on."""
    changes: Sequence[Change]

    @property
    def warnings(self) -> list[str]:
        """What the user should know before they trust the state."""
        box, agreed, found = self.box, self.box.agreed, list[str]()
        if box.is_held_by_user:
            paths = listed((change.path for change in self.changes if change.by_agent), 5)
            return [f"{box.hold}, with the agent's changes to {paths} in place"] * bool(paths)
        if box.hold == DROPPED:
            return [f"dropped by the agent with its check `{agreed.check}`"] * bool(agreed.check)
        if agreed.check and box.check != agreed.check:
            now = f"swapped for `{box.check}`" if box.check else "dropped"
            found.append(f"its check `{agreed.check}` was {now}")
        for lost, of in (
            (set(agreed.files) - set(box.files), "covers"),
            (set(agreed.after) - set(box.after), "depends on"),
        ):
            found += [f"no longer {of} {', '.join(sorted(lost))}"] * bool(lost and agreed.check)
        if cannot_fail(box.check):
            found.append(f"its check `{box.check}` cannot fail")
        if box.uncounted and self.state != DONE:
            found.append(box.uncounted)
        if self.state == DONE and box.files and not box.check and not self.changes:
            found.append("called done with nothing written")
        return found


class Standing(NamedTuple):
    plan: Plan
    verdicts: dict[str, Verdict]
    outside: list[Change]
    """The changes that belong to no box."""

    def having(self, *states: str) -> list[Verdict]:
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


def judge(plan: Plan, changes: Mapping[str, Change], runs: Sequence[Run]) -> Standing:
    """The files that have not changed since the plan was drawn need no part in a fingerprint."""
    own: dict[str, list[Change]] = {name: [] for name in plan.boxes}
    outside, owners = list[Change](), plan.globs.owners
    for path in sorted(changes):
        for group in [own[name] for name in owners(path)] or [outside]:
            group.append(changes[path])
    runs_of: dict[str, list[Run]] = {}
    for run in runs:
        runs_of.setdefault(run.box, []).append(run)
    contents, verdicts = dict[str, str](), dict[str, Verdict]()
    for box in plan.in_order():
        files = [(change.path, change.digest) for change in own[box.id]]
        contents[box.id] = _digest(sorted(box.files), files, sorted(contents[n] for n in box.after))
        fingerprint = _digest(box.check, contents[box.id])
        state = _state(plan, box, fingerprint, own[box.id], runs_of.get(box.id, ()))
        verdicts[box.id] = Verdict(box, state, fingerprint, own[box.id])
    return Standing(plan, {name: verdicts[name] for name in plan.boxes}, outside)


def recorded(store: Store, plan: Plan) -> Standing:
    """By the index, with each change of state written to the history."""
    standing = judge(plan, Index(store.db, plan).changes(), store.runs(plan))
    moved = [
        v.box._replace(state=v.state) for v in standing.verdicts.values() if v.state != v.box.state
    ]
    for box in moved:
        store.log(plan, "suite", box.id, f"is now {box.state}", box.state)
    if moved:
        store.save(plan := plan.having(*moved))
    return standing._replace(plan=plan)


def _state(
    plan: Plan, box: Box, fingerprint: str, changes: Sequence[Change], runs: Sequence[Run]
) -> str:
    if box.hold:
        return box.hold
    if box.kind != "work":
        return NOTE if box.kind == "note" else DONE if box.answer else ASKING
    if plan.remote:
        return UNOBSERVED
    for run in runs:
        if run.fingerprint == fingerprint:
            return FAILED if run.code else DONE
    if any(run.code == 0 for run in runs):
        return STALE
    return (
        DOING if runs or box.started or box.delegated or any(c.by_agent for c in changes) else TODO
    )


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
