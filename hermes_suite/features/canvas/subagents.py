"""A subagent's time with a box."""

import re
import time

from . import states
from .plan import Box, Plan
from .store import Run
from .workspace.watcher import Watcher

_GIVEN_BOX = re.compile(r"\[canvas:([\w.-]+)\]")


def goal(plan: Plan, box: Box) -> str:
    files = f" Change only: {', '.join(box.files)}." if box.files else ""
    check = f" Then run exactly `{box.check}`, until it passes." if box.check else ""
    said = "".join(f" The user says: {comment}" for comment in box.comments[-3:])
    return f"[canvas:{box.id}] In {plan.root}: {box.title}.{files}{check}{said}"


def hand_over(watch: Watcher, session: str, message: str) -> str:
    """Returns the box that the subagent's goal names, if any."""
    with watch.looking() as store:
        plan, given = store.plan(watch.number), _GIVEN_BOX.search(message)
        box = plan.boxes.get(given[1]) if given else None
        watch.writers.subagents[session] = box.id if box else ""
        if box:
            store.save(plan := plan.having(box._replace(delegated=True)))
            store.log(plan, "agent", box.id, "gave it to a subagent")
            states.record_status(store, plan)
        return watch.writers.subagents[session]


def take_back(watch: Watcher, session: str, answered: bool) -> None:
    """An answer is enough for a box with no check, if something was written."""
    if not (name := watch.writers.subagents.pop(session, "")):
        return
    with watch.looking() as store:
        plan, verdicts, _ = states.record_status(store, store.plan(watch.number))
        if verdict := verdicts.get(name):
            box = verdict.box
            is_enough = not box.agreed.check and (verdict.changes or not box.files)
            if answered and is_enough and verdict.state == states.DOING:
                store.add_run(plan, Run(name, verdict.fingerprint, 0, time.time()))
            store.save(plan := plan.having(box._replace(delegated=False)))
            store.log(plan, "agent", name, "the subagent has stopped")
            states.record_status(store, plan)
