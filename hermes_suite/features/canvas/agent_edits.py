"""What the agent can do to a plan. It can weaken one, but not unseen."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...core.command import Call
from ...core.errors import SuiteError, UsageError
from ...core.text import truncate
from ...host.auth import sender
from ...host.shell.steps import real_path
from ...host.tools import terminal
from ...host.tools.workspace import ensure_readable
from . import states
from .check_match import tests_named, valid_check
from .plan import DROPPED, MOST_BOXES, Box, Plan, Terms, valid_globs, valid_id
from .settings import BoxSpec
from .states import DONE, FAILED, TODO, PlanStatus
from .store import Run, Store

LONGEST_TITLE, LONGEST_TEXT = 200, 2000


def blank_plan(call: Call, title: str, root: str) -> Plan:
    remote = "" if terminal.kind() == "local" else terminal.kind()
    folder = Path(root or ".") if remote else real_path(terminal.folder(call, {}), root or ".")
    if not remote:
        if not folder.is_dir():
            raise SuiteError(f"{folder} is not a folder. Create it first, or give another root.")
        ensure_readable(call, folder)
    of_hermes = (call.profile.home.resolve(), call.profile.root.resolve())
    only_boxes = Path.home().resolve().is_relative_to(folder) or folder in of_hermes
    tag = os.urandom(3).hex()
    title = truncate(title, LONGEST_TITLE)
    return Plan(
        0, call.conversation, title, folder, time.time(), tag, {}, sender.chat(), remote, only_boxes
    )


def draw(store: Store, blank: Plan, old: PlanStatus | None, sketches: Sequence[BoxSpec]) -> Plan:
    """A redraw if it has the old plan's root and any of its boxes, and else a new plan."""
    names = [valid_id(sketch.id) for sketch in sketches]
    if not names:
        raise UsageError("A plan needs at least one box.")
    if twice := next((name for at, name in enumerate(names) if name in names[:at]), None):
        raise UsageError(f"Two boxes have the id {twice!r}. Give each its own.")
    same_place = old is not None and (old.plan.root, old.plan.remote) == (blank.root, blank.remote)
    redraw = old is not None and same_place and goes_on_with(old, names)
    plan = old.plan._replace(title=blank.title or old.plan.title) if old and redraw else blank
    drawn = [_sketched(plan, sketch) for sketch in sketches]
    plan = plan._replace(boxes={}, finished=False).having(*drawn)
    if old:
        plan = _with_the_rest(plan, old, redraw, same_place)
    plan.in_order()
    if redraw:
        store.save(plan)
    else:
        plan = store.add(plan._replace(title=plan.title or drawn[0].title))
    if old and not redraw:
        store.pass_notes_on(old.plan, plan)
        store.close(old.plan)
    store.log(plan, "agent", "", "redrew the plan" if redraw else "drew the plan")
    for box in plan.boxes.values():
        _log_edit(store, plan, old.plan.boxes.get(box.id) if old and redraw else None, box)
    return plan


def goes_on_with(old: PlanStatus, names: Sequence[str]) -> bool:
    """After a plan is over, a shared id such as `tests` is more likely chance."""
    if old.is_over:
        return all(verdict.box.id in names for verdict in old.having(DONE))
    return not old.verdicts.keys().isdisjoint(names)


def update(store: Store, now: PlanStatus, name: str, state: str, fields: Mapping[str, Any]) -> Plan:
    plan = now.plan
    if state == "new":
        if name in plan.boxes:
            raise SuiteError(f"There already is a box {name!r}. Leave out the state to change it.")
        plan = plan.having(Box(valid_id(name), name))
    if not (state or fields):
        raise UsageError("Nothing to change. Give a state, title, files, check, after or answer.")
    box = plan.box(name)
    if box.is_held_by_user:
        raise SuiteError(f"The user has {box.hold} {name}, and only they can resume it.")
    if "answer" in fields and box.kind != "question":
        raise SuiteError(f"{name} is not a question, so it takes no answer.")
    if clash := next((f for f in fields if f in box.by_user), None):
        raise SuiteError(f"The user has set the {clash} of {name}. Ask them to change it.")
    if state == DROPPED and "id" in box.by_user:
        raise SuiteError(f"The user added {name}, and only they can skip it.")
    box = revise_box(plan, box, fields)
    if state:
        box = box._replace(
            hold=DROPPED if state == DROPPED else "", accepted=False, started=state == "doing"
        )
    plan = plan.having(box)._replace(finished=False)
    plan.in_order()
    store.save(plan)
    _log_edit(store, plan, now.plan.boxes.get(name), box)
    if state in (DONE, FAILED):
        _say(store, plan, name, state)
    elif state in (TODO, "doing"):
        store.forget_claims(plan, name)
    return plan


def revise_box(plan: Plan, box: Box, fields: Mapping[str, Any]) -> Box:
    valid: dict[str, Callable[[Any], Any]] = {
        "title": lambda text: truncate(text, LONGEST_TITLE),
        "answer": lambda text: truncate(text, LONGEST_TEXT),
        "files": lambda globs: valid_globs(plan, globs),
        "check": valid_check,
        "after": lambda names: tuple(dict.fromkeys(names)),
    }
    before, box = box, box._replace(**{name: valid[name](value) for name, value in fields.items()})
    if box.check and box.kind != "work":
        raise UsageError(f"{box.id} is a {box.kind}, which takes no check. Leave out one of them.")
    if box.terms != before.terms:
        named = () if plan.remote else map(plan.relative, tests_named(box.check, plan.root))
        box = box._replace(tests=[path for path in named if path and path != "."], accepted=False)
    if not box.agreed.check:  # until it has a check, there is nothing to weaken
        return box._replace(agreed=box.terms)
    files = tuple(dict.fromkeys((*box.agreed.files, *box.files)))
    after = tuple(dict.fromkeys((*box.agreed.after, *box.after)))
    return box._replace(agreed=Terms(box.agreed.check, files, after))


def _say(store: Store, plan: Plan, name: str, state: str) -> None:
    verdict = states.record_status(store, plan).verdicts[name]
    box = verdict.box
    if verdict.state == state:
        return
    if plan.remote:
        raise SuiteError(
            f"The terminal runs in {plan.remote}, so nothing can be seen to be {state}."
        )
    if box.kind != "work":
        raise SuiteError(f"{name} is a {box.kind}, so it has no state to set.")
    if state == DONE and box.check:
        raise SuiteError(
            f"{name} is done only when its check passes. Run, in {plan.root}: {box.check}"
        )
    if state == DONE and box.agreed.check:
        raise SuiteError(f"{name} had the check `{box.agreed.check}`. Put it back, and run it.")
    store.add_run(plan, Run(name, verdict.fingerprint, int(state == FAILED), time.time()))
    store.log(plan, "agent", name, f"called it {state}")


def _sketched(plan: Plan, sketch: BoxSpec) -> Box:
    box = plan.boxes.get(sketch.id) or Box(sketch.id, sketch.id, sketch.kind or "work")
    if box.is_held_by_user:
        return box
    given = {"title": sketch.title or box.title, "check": sketch.check or ""}
    fields = given | {"files": sketch.files or (), "after": sketch.after or ()}
    own = {name: value for name, value in fields.items() if name not in box.by_user}
    return revise_box(plan, box._replace(hold=""), own)


def _with_the_rest(plan: Plan, old: PlanStatus, redraw: bool, same_place: bool) -> Plan:
    """A drawing cannot make the user's word go away, or unproven work without a trace."""
    kept, left_out = list[Box](), [] if old.is_over else list(old.plan.left_out)
    for box, state, *_ in (v for name, v in old.verdicts.items() if name not in plan.boxes):
        is_users = box.is_held_by_user or ("id" in box.by_user and state != DONE)
        if (same_place and is_users) or (redraw and state == DONE):
            kept.append(box)
        elif old.is_over or box.accepted or box.is_held_by_user or state in (DONE, states.NOTE):
            continue
        elif redraw and (box.agreed.check or state in states.BEGUN):
            kept.append(box._replace(hold=DROPPED))
        elif box.agreed.check:
            kept.append(box._replace(hold=DROPPED, files=(), tests=()))
        else:
            left_out.append(box.id)
    names = {*plan.boxes, *(box.id for box in kept)}
    kept = [box._replace(after=[name for name in box.after if name in names]) for box in kept]
    gone = [name for name in dict.fromkeys(left_out) if name not in names]
    return plan._replace(left_out=gone[-MOST_BOXES:]).having(*kept)


def _log_edit(store: Store, plan: Plan, old: Box | None, new: Box) -> None:
    if not old:
        store.log(plan, "agent", new.id, "added it", new.state)
        return
    for field in ("title", "check", "files", "after", "answer"):
        before, after = (_written(getattr(box, field)) for box in (old, new))
        if before != after:
            store.log(plan, "agent", new.id, f"changed its {field} from {before} to {after}")


def _written(value: str | Sequence[str]) -> str:
    return f"`{value if isinstance(value, str) else ', '.join(value)}`" if value else "none"
