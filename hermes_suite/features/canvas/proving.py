"""Turns a terminal command that ran a check into evidence, or into the reason why it is none."""

import time
from typing import NamedTuple

from ...core.redaction import redacted
from ...core.words import printable, shortened
from . import states
from .checks import Reading
from .plan import Plan
from .states import Verdict
from .store import Run, Store

_OUTPUT_KEPT = 4000


class Attempt(NamedTuple):
    command: str
    reading: Reading
    fingerprints: dict[str, str]
    """Of each box, as the command started."""


def conclude(store: Store, plan: Plan, attempt: Attempt, code: int, output: str) -> list[str]:
    """Returns what the agent must hear."""
    plan, verdicts, _ = states.recorded(store, plan)
    command = shortened(redacted(printable(attempt.command)), 200)
    output, remarks = redacted(printable(output[-_OUTPUT_KEPT:])), []
    held = (*attempt.reading.counted, *attempt.reading.uncounted)
    for verdict in (v for v in verdicts.values() if v.box.check in held and not v.box.hold):
        box, uncounted = verdict.box, ""
        if reason := _objection(attempt, verdict, code):
            uncounted = f"`{command}` did not count: {reason}"
            remarks.append(
                f"{box.id}: that did not count, as {reason}. Run in {plan.root}: `{box.check}`."
            )
        else:
            run = Run(box.id, verdict.fingerprint, code, time.time(), command, output)
            store.add_run(plan, run)
        store.log(plan, "agent", box.id, uncounted or f"ran `{command}`: exit {code}")
        plan = plan.having(box._replace(uncounted=uncounted))
    store.save(plan)
    states.recorded(store, plan)
    return remarks


def _objection(attempt: Attempt, verdict: Verdict, code: int) -> str:
    if reason := attempt.reading.uncounted.get(verdict.box.check):
        return reason
    if code and not attempt.reading.alone:
        return "it is not known which part failed"
    if attempt.fingerprints.get(verdict.box.id) != verdict.fingerprint:
        return "the files changed while it ran"
    return ""
