"""What the agent can do to a plan. It can weaken one, but not unseen."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...core.command import Call
from ...core.errors import SuiteError, UsageError
from ...core.words import shortened
from ...host import sender, terminal
from ...host.effects import real_path
from ...host.workspace import ensure_readable
from . import states
from .checks import valid_check
from .plan import DROPPED, Box, Plan, Terms, valid_globs, valid_id
from .sketch import Sketch
from .states import DONE, FAILED, TODO, Standing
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
    title = shortened(title, LONGEST_TITLE)
    return Plan(
        0, call.conversation, title, folder, time.time(), tag, {}, sender.chat(), remote, only_boxes
    )


def draw(store: Store, blank: Plan, old: Standing | None, sketches: Sequence[Sketch]) -> Plan:
    """A redraw if it has the old plan's root and any of its boxes, and else a new plan."""
    names = [valid_id(sketch.id) for sketch in sketches]
    if not names:
        raise UsageError("A plan needs at least one box.")
    if twice := next((name for at, name in enumerate(names) if name in names[:at]), None):
        raise UsageError(f"Two boxes have the id {twice!r}. Give each its own.")
    same_place = old is not None and (old.plan.root, old.plan.remote) == (blank.root, blank.remote)
    redraw = old is not None and same_place and not old.verdicts.keys().isdisjoint(names)
    plan = old.plan._replace(title=blank.title or old.plan.title) if old and redraw else blank
    drawn = [_sketched(plan, sketch) for sketch in sketches]
    left_out = _left_out(old, names, redraw, same_place) if old else []
    plan = plan._replace(boxes={}).having(*drawn, *left_out)
    plan = plan.having(
        *(b._replace(after=[n for n in b.after if n in plan.boxes]) for b in left_out)
    )
    plan.in_order()
    if redraw:
        store.save(plan)
    else:
        if old:
            store.close(old.plan)
        plan = store.add(plan._replace(title=plan.title or drawn[0].title))
    store.log(plan, "agent", "", "redrew the plan" if redraw else "drew the plan")
    for box in plan.boxes.values():
        _log_edit(store, plan, old.plan.boxes.get(box.id) if old and redraw else None, box)
    return plan


def update(store: Store, now: Standing, name: str, state: str, fields: Mapping[str, Any]) -> Plan:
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
    box = revised(plan, box, fields)
    if state:
        box = box._replace(hold=DROPPED * (state == DROPPED), started=state == "doing")
    plan = plan.having(box)
    plan.in_order()
    store.save(plan)
    _log_edit(store, plan, now.plan.boxes.get(name), box)
    if state in (DONE, FAILED):
        _say(store, plan, name, state)
    elif state in (TODO, "doing"):
        store.forget_claims(plan, name)
    return plan


def revised(plan: Plan, box: Box, fields: Mapping[str, Any]) -> Box:
    valid: dict[str, Callable[[Any], Any]] = {
        "title": lambda text: shortened(text, LONGEST_TITLE),
        "answer": lambda text: shortened(text, LONGEST_TEXT),
        "files": lambda globs: valid_globs(plan, globs),
        "check": valid_check,
        "after": lambda names: tuple(dict.fromkeys(names)),
    }
    box = box._replace(**{name: valid[name](value) for name, value in fields.items()})
    if not box.agreed.check:  # until it has a check, there is nothing to weaken
        return box._replace(agreed=box.terms)
    files, after = (
        tuple(dict.fromkeys((*a, *b))) for a, b in zip(box.agreed[1:], box.terms[1:], strict=True)
    )
    return box._replace(agreed=Terms(box.agreed.check, files, after))


def _say(store: Store, plan: Plan, name: str, state: str) -> None:
    verdict = states.recorded(store, plan).verdicts[name]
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


def _sketched(plan: Plan, sketch: Sketch) -> Box:
    box = plan.boxes.get(sketch.id) or Box(sketch.id, sketch.id, sketch.kind or "work")
    if box.is_held_by_user:
        return box
    given = {"title": sketch.title or box.title, "check": sketch.check or ""}
    fields = given | {"files": sketch.files or (), "after": sketch.after or ()}
    own = {name: value for name, value in fields.items() if name not in box.by_user}
    return revised(plan, box._replace(hold=""), own)


def _left_out(old: Standing, names: Sequence[str], redraw: bool, same_place: bool) -> list[Box]:
    """What a drawing cannot make go away: the user's word, and checks that have not passed."""
    kept = []
    for box, state, *_ in (v for name, v in old.verdicts.items() if name not in names):
        if not same_place:
            box = box._replace(files=())
        if same_place and (box.is_held_by_user or ("id" in box.by_user and state != DONE)):
            kept.append(box)
        elif state == DONE:
            kept += [box] * redraw
        elif (box.agreed.check or state in states.BEGUN) and (redraw or not box.hold):
            kept.append(box._replace(hold=DROPPED, files=box.files if redraw else ()))
    return kept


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
