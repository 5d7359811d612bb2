"""The work of the agent's three tools, and their compact replies."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...core.command import Call, Caller, Result
from ...core.errors import SuiteError
from ...core.text import printable
from ...host.auth import sender
from ...host.tools import terminal
from . import agent_edits, messages, states, subagents
from .plan import Plan, number_of
from .settings import BoxSpec, database_of
from .states import DONE, BoxStatus, PlanStatus
from .store import open_store
from .tracker import Tracker, tracker_of
from .workspace.index import USER, Change

_MOST_PATHS, _MOST_READY = 50, 8
_DRAW_WAITS, _GET_WAITS = 0.25, 5
_RULES = (
    "A box is done when you run its check with the terminal tool, exactly and in root, and it "
    "passes. Notes that start with [canvas {tag}] come from the user or this plan; follow them."
)


def draw(call: Call, sketches: Sequence[BoxSpec], title: str, root: str) -> Result:
    earlier = tracker_of(call)
    old = earlier.standing(_DRAW_WAITS) if earlier else None
    kept = old and not root and agent_edits.goes_on_with(old, [sketch.id for sketch in sketches])
    blank = agent_edits.blank_plan(call, title, str(old.plan.root) if old and kept else root)
    with open_store(call.profile, writing=True) as store:
        current = old and states.record_status(store, store.plan(old.plan.number))
        plan = agent_edits.draw(store, blank, current, sketches)
    tracker = _tracker(call)
    tracker.watch.follow(plan)
    tracker.watch.knows_all.wait(_DRAW_WAITS)  # a small workspace is known before the first write
    return _about(plan) | _reply(tracker, tracker.standing(patience=0))


def update(call: Call, name: str, state: str, fields: Mapping[str, Any]) -> Result:
    tracker = _tracker(call)
    tracker.watch.knows_boxes.wait(_GET_WAITS if state == DONE else 0)
    tracker.standing(patience=0)  # by itself, so that what it sees outlasts a refusal
    with tracker.watch.looking(at_files=False) as store:
        now = states.record_status(store, store.plan(tracker.watch.number))
        tracker.watch.follow(agent_edits.update(store, now, name, state, fields))
    return _reply(tracker, tracker.standing(_DRAW_WAITS))


def get(call: Call, resumed: str) -> Result:
    if resumed:
        _resume(call, resumed)
    elif not tracker_of(call):
        others = [{"plan": plan.id, "title": plan.title} for plan in _resumable(call)]
        hint = " To go on with one of these, give its id as plan." * bool(others)
        return {"boxes": [], "note": f"No plan is drawn.{hint}"} | _given(open_plans=others)
    tracker = _tracker(call)
    tracker.watch.knows_all.wait(_DRAW_WAITS)
    standing = tracker.standing(_GET_WAITS)
    ready = [
        {"id": b.id, "goal": printable(subagents.goal(standing.plan, b))}
        for b in standing.ready[:_MOST_READY]
    ]
    reply = _about(standing.plan) | _reply(tracker, standing, in_full=True) | _given(ready=ready)
    if not tracker.watch.knows_boxes.is_set():
        reply |= {"status": "partial", "note": "The workspace is still being read. Ask again."}
    return reply


def _tracker(call: Call) -> Tracker:
    if not (tracker := tracker_of(call)):
        raise SuiteError("This conversation has no plan. Draw one with canvas_draw.")
    return tracker


def _resumable(call: Call) -> list[Plan]:
    """The open plans of this project, but not those of another chat."""
    if not database_of(call.profile).exists():
        return []
    here, chat = terminal.folder(call, {}), sender.chat()
    by_owner = sender.caller(call.profile) is Caller.OWNER
    with open_store(call.profile) as store:
        plans = [plan for plan in store.plans() if plan.open and (by_owner or plan.chat == chat)]
    return [p for p in plans if here.is_relative_to(p.root) or p.root.is_relative_to(here)]


def _resume(call: Call, name: str) -> None:
    found = next((plan for plan in _resumable(call) if plan.number == number_of(name)), None)
    if not found:
        raise SuiteError(f"No open plan of this project is {name}. Call canvas_get without one.")
    with open_store(call.profile, writing=True) as store:
        if (own := store.number_in(call.conversation)) not in (None, found.number):
            raise SuiteError(f"This conversation already has the plan p{own}. Go on with that.")
        if own is None:
            plan = store.plan(found.number)
            store.save(plan._replace(conversation=call.conversation, chat=sender.chat()))
            store.log(plan, "agent", "", "took the plan up in another conversation")


def _about(plan: Plan) -> Result:
    about = {
        "plan": plan.id,
        "root": printable(str(plan.root)),
        "rules": _RULES.format(tag=plan.tag),
    }
    if plan.remote:
        about["rules"] = messages.explain_remote(plan)
    elif plan.only_boxes:
        about["rules"] += " Only the boxes' files are watched, as root is so wide."
    return about


def _reply(tracker: Tracker, standing: PlanStatus, in_full: bool = False) -> Result:
    tracker.notifier.shown(standing)
    boxes = [_box(verdict, in_full) for verdict in standing.verdicts.values()]
    outside = standing.outside
    return {"boxes": boxes} | _given(unplanned=_agents(outside), user_changed=_users(outside))


def _box(verdict: BoxStatus, in_full: bool) -> Result:
    box, state, changes = verdict.box, verdict.state, verdict.changes
    short = {"id": box.id, "state": state, "changed": _agents(changes)}
    short |= _given(
        user_changed=_users(changes), warnings=messages.warnings_for(verdict), answer=box.answer
    )
    if not in_full or state == DONE:
        return short
    terms = {"files": box.files, "check": box.check, "after": box.after}
    return short | _given(title=box.title, **terms, user_comments=box.comments[-3:])


def _agents(changes: Iterable[Change]) -> list[str]:
    return _paths([change for change in changes if change.by_agent])


def _users(changes: Iterable[Change]) -> list[str]:
    return _paths([change for change in changes if USER in change.writers])


def _paths(changes: Sequence[Change]) -> list[str]:
    more = [f"and {len(changes) - _MOST_PATHS:,} more"] * (len(changes) > _MOST_PATHS)
    return [printable(path) for path in sorted(c.path for c in changes)[:_MOST_PATHS]] + more


def _given(**fields: Any) -> Result:
    return {name: value for name, value in fields.items() if value}
