"""Sync's inbox items: one for each kind of held change, and one for each conflict."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from ...core import inbox
from ...core.command import Call, Result
from ...core.errors import SuiteError
from ...core.text import join_items, pluralize
from ...vault import trees
from ...vault.trees import Change, folders_of
from . import plan, report
from .merge import CONFLICTS, DELETED, settled_mark
from .plan import Plan, digest, make_plan
from .portable import display_name
from .replica import Replica, open_replica
from .settings import write_status

_MOST_OFFERED = 20  # the inbox is shared, and more follow as these are decided
_CHANGED = "Things have changed since the preview, so nothing was done. Try again."
_NEXT = "Other devices learn of it with the next sync."


def offer(replica: Replica, planned: Plan, again: bool = False) -> list[dict[str, str]]:
    """Makes the inbox agree with the plan, and lists the conflicts. `again`: also if rejected."""
    profile, offered = replica.profile, replica.state.offered
    conflicts = _conflicts(replica, planned.shared)
    held = {kind: changes for kind, changes in planned.by_kind().items() if changes}
    digests = {kind: digest(changes) for kind, changes in held.items()}
    for kind in [kind for kind in offered if offered[kind] != digests.get(kind)]:
        del offered[kind]
    for item in (item for item in inbox.items(profile) if item.feature == "sync"):
        if (
            item.request.get("conflict") not in conflicts
            and item.request.get("held") not in offered
        ):
            inbox.remove(profile, item)
    with suppress(SuiteError):  # the inbox is full
        for kind in (kind for kind in held if again or kind not in offered):
            names = join_items((display_name(change.path) for change in held[kind]), 3)
            summary = f"Sync holds {pluralize(len(held[kind]), 'change')} ({kind}): {names}."
            inbox.add(profile, "sync", summary, {"held": kind}, digests[kind])
            offered[kind] = digests[kind]
        for name, change in list(conflicts.items())[:_MOST_OFFERED]:
            summary = (
                f"Two devices changed {display_name(change.path)}. Approve to take the version "
                "shown with +, or reject to keep the one shown with -."
                if change.after
                else f"One device deleted {display_name(change.path)}, and another changed it. "
                "Approve to delete it, or reject to keep it."
            )
            inbox.add(profile, "sync", summary, {"conflict": name}, digest([change]))
    return [{"path": display_name(change.path)} for change in conflicts.values()]


def _conflicts(replica: Replica, shared: str) -> dict[str, Change]:
    """By where each is kept, the change from the version in use to the other."""
    vault, found = replica.vault, {}
    folder = trees.inside(trees.lookup(vault, shared, CONFLICTS))
    for name, _, other in trees.file_changes(vault, "", folder or ""):
        kind, _, path = name.partition("/")
        if other != settled_mark(vault):
            in_use = trees.lookup(vault, shared, path)
            found[name] = Change(path, in_use, None if kind.startswith(DELETED) else other)
    return found


@contextmanager
def _planning(call: Call) -> Iterator[tuple[Replica, Plan]]:
    with open_replica(call.profile) as replica:
        plan.resume(replica)
        yield replica, make_plan(replica)


def _conflict(replica: Replica, planned: Plan, name: str) -> Change:
    if not (change := _conflicts(replica, planned.shared).get(name)):
        raise SuiteError("That conflict has been settled. To clear it: hermes suite sync now")
    return change


def preview(call: Call, request: Mapping[str, Any]) -> inbox.Preview:
    with _planning(call) as (replica, planned):
        replica.save()  # or each preview would read again every file that has arrived
        if name := request.get("conflict"):
            change = _conflict(replica, planned, name)
            lines = report.diff(replica, [change]) if change.after else ["It was deleted."]
            return inbox.Preview("\n".join(lines), digest([change]))
        held = planned.by_kind()[request["held"]]
        text = report.held_preview(replica, planned, held) or "Nothing is held any more."
        return inbox.Preview(text, digest(held))


def approve(call: Call, request: Mapping[str, Any], shown_digest: str) -> Result:
    with _planning(call) as (replica, planned):
        name = request.get("conflict")
        released = (
            [_conflict(replica, planned, name)] if name else planned.by_kind()[request["held"]]
        )
        if digest(released) != shown_digest:
            raise SuiteError(_CHANGED)
        if name:
            (taken,) = released
            _settle(replica, planned, name, taken)
            planned = make_plan(replica)
            released = [c for c in (*planned.incoming, *planned.held_in) if c.path == taken.path]
        elif not planned.held_out.keys().isdisjoint(released):
            planned = make_plan(replica, released)
        planned = planned._replace(
            incoming=[c for c in (*planned.incoming, *planned.held_in) if c in released],
            held_in={c: why for c, why in planned.held_in.items() if c not in released},
        )
        plan.commit(replica, planned)
        notes = plan.write_incoming(replica, planned) if planned.incoming else []
        _note_what_waits(replica, planned)
        count = pluralize(len(planned.incoming), "item")
        lines = [f"Changed {count} here. To undo: hermes suite sync undo"] * bool(planned.incoming)
        lines += [_NEXT] * bool(name or planned.outgoing)
        return {"summary": "\n".join(lines + notes) or "Nothing was left to do."}


def reject(call: Call, request: Mapping[str, Any]) -> None:
    """Held changes just stay held, and the owner's next sync offers them again."""
    if name := request.get("conflict"):
        with _planning(call) as (replica, planned):
            _settle(replica, planned, name, None)
            _note_what_waits(replica, make_plan(replica))


def _settle(replica: Replica, planned: Plan, name: str, taken: Change | None) -> None:
    if taken and taken.after:
        above = (trees.lookup(replica.vault, planned.shared, p) for p in folders_of([taken.path]))
        if trees.inside(taken.before) or any(e and not trees.inside(e) for e in above):
            raise SuiteError(f"Another file or folder is in the way of {taken.path}. Rename that.")
    plan.commit(replica, planned)
    edits = {
        f"{CONFLICTS}/{name}": settled_mark(replica.vault),
        **({taken.path: taken.after} if taken else {}),
    }
    if (tree := trees.edited(replica.vault, planned.shared, edits)) != planned.shared:
        replica.state.clock = replica.commits.add(replica.state.device, tree, replica.state.clock)
        replica.save()


def _note_what_waits(replica: Replica, planned: Plan) -> None:
    conflicts = offer(replica, planned)
    replica.save()
    write_status(replica.profile, held=report.held(planned), conflicts=conflicts)
