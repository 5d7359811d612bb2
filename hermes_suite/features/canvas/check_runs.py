"""Turns a terminal command that ran a check into evidence, or into the reason why it is none."""

import time
from collections.abc import Mapping
from typing import NamedTuple

from ...core.redaction import redact
from ...core.text import join_items, printable, truncate
from . import states
from .check_match import Reading
from .plan import Plan
from .states import DONE, BoxStatus, PlanStatus
from .store import Run, Store
from .workspace.index import Change

_OUTPUT_KEPT = 4000


class Attempt(NamedTuple):
    command: str
    label: str
    reading: Reading
    start: PlanStatus | None
    """The plan as the command started, if all the boxes' files were known by then."""
    shell: str
    """What earlier commands had changed in the shell."""


def conclude(store: Store, plan: Plan, attempt: Attempt, code: int, output: str) -> list[str]:
    """Returns what the agent must hear."""
    end = states.record_status(store, plan)
    plan, remarks = end.plan, []
    command = truncate(redact(printable(attempt.command)), 200)
    output = redact(printable(output[-_OUTPUT_KEPT:]))
    held = (*attempt.reading.counted, *attempt.reading.uncounted)
    for verdict in (v for v in end.verdicts.values() if v.box.check in held and not v.box.hold):
        box, uncounted = verdict.box, ""
        if reason := _objection(attempt, verdict, end, code):
            uncounted = f"`{command}` gave exit {code}, and did not count: {reason}"
            advice = f"Run in {plan.root}: `{box.check}`."
            remarks.append(f"{box.id}: that did not count, as {reason}. {advice}")
        else:
            run = Run(
                box.id, verdict.fingerprint, code, time.time(), command, output, attempt.shell
            )
            store.add_run(plan, run)
            is_news = attempt.shell and (not verdict.run or verdict.run.shell != attempt.shell)
            box = box._replace(accepted=False) if is_news else box
        store.log(plan, "agent", box.id, uncounted or f"ran `{command}`: exit {code}")
        casts_doubt = code or verdict.state != DONE
        plan = plan.having(box._replace(uncounted=uncounted if casts_doubt else ""))
    store.save(plan)
    states.record_status(store, plan)
    return remarks


def _objection(attempt: Attempt, verdict: BoxStatus, end: PlanStatus, code: int) -> str:
    if reason := attempt.reading.uncounted.get(verdict.box.check):
        return reason
    if code and not attempt.reading.alone:
        return "it is not known which part failed"
    if not attempt.start or not (before := attempt.start.verdicts.get(verdict.box.id)):
        return "the box's files were not yet known"
    if before.fingerprint == verdict.fingerprint:
        return ""
    old, new = (_changes(standing, verdict) for standing in (attempt.start, end))
    moved = {path for path, _ in _digests(old) ^ _digests(new)}
    if not moved:
        return "the plan changed while it ran"
    foreign = [p for p in sorted(moved) if not _is_own_output(attempt, old.get(p), new.get(p))]
    return f"{join_items(foreign, 3)} changed while it ran" if foreign else ""


def _changes(standing: PlanStatus, verdict: BoxStatus) -> dict[str, Change]:
    groups = [other.changes for other in standing.verdicts.values()]
    groups += [standing.outside] if verdict.box.checks_everything else []
    return {change.path: change for group in groups for change in group}


def _digests(changes: Mapping[str, Change]) -> set[tuple[str, str]]:
    return {(path, change.digest) for path, change in changes.items()}


def _is_own_output(attempt: Attempt, old: Change | None, new: Change | None) -> bool:
    """A report or a build, which the plan did not start with and only this check has written."""
    stages = [change for change in (old, new) if change]
    return attempt.reading.alone and all(not c.before and c.call == attempt.label for c in stages)
