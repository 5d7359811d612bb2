"""Sync's inbox items: one for each kind of held change, and one for each conflict."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from ...core import inbox, jobs, settings
from ...core.command import Call, Result
from ...core.errors import SuiteError
from ...core.profile import Profile
from ...core.text import format_bytes, join_items, pluralize
from ...host.home import brain
from ...snapshots.settings import vault_folder
from ...vault import trees
from ...vault.trees import Change, Entry, folders_of
from . import conflicts, forget, holds, plan, report
from .conflicts import Conflict, find_conflicts
from .merge import settled_mark
from .plan import Plan, digest, make_plan
from .portable import display_name
from .replica import Replica, open_replica
from .settings import AUTO, BACKUP, read_status, write_status
from .transfer import Sender, Transfer

_MOST_OFFERED = 20  # the inbox is shared, and more follow as these are decided
_CHANGED = "Things have changed since the preview, so nothing was done. Try again."
_SETTLED = "Another device has settled that conflict already, so nothing was changed."
_AUTOMATIC = {
    AUTO: "It syncs in the background as you work, at most once a minute.",
    BACKUP: "It sends an encrypted copy of your checkpoints and conversations ({size}).",
}


def offer(replica: Replica, planned: Plan, again: bool = False) -> list[dict[str, str]]:
    """Makes the inbox agree with the plan, and lists the conflicts. `again`: also if rejected."""
    profile, offered = replica.profile, replica.state.offered
    found, asked = find_conflicts(replica.vault, planned.shared), set()
    held = {kind: changes for kind, changes in planned.by_kind().items() if changes}
    digests = {kind: digest(changes) for kind, changes in held.items()}
    for kind in [kind for kind in offered if offered[kind] != digests.get(kind)]:
        del offered[kind]
    for item in (item for item in inbox.items(profile) if item.feature == "sync"):
        if (name := item.request.get("conflict")) in found:
            asked.add(name)
        elif name or ("held" in item.request and item.request["held"] not in offered):
            inbox.remove(profile, item)
    with suppress(SuiteError):  # the inbox is full
        for kind in (kind for kind in held if again or kind not in offered):
            names = join_items((display_name(change.path) for change in held[kind]), 3)
            summary = f"Sync holds {pluralize(len(held[kind]), 'change')} ({kind}): {names}."
            if held[kind].keys() & planned.held_out.keys():  # beside an item that undoes the loss
                summary = f"Delete on all your devices what was lost here? {summary}"
            inbox.add(profile, "sync", summary, {"held": kind}, digests[kind])
            offered[kind] = digests[kind]
        for name in [name for name in found if name not in asked][
            : max(0, _MOST_OFFERED - len(asked))
        ]:
            summary = conflicts.summarise(replica, found[name])
            inbox.add(profile, "sync", summary, {"conflict": name}, digest(found[name].changes))
    return [{"path": display_name(conflict.file)} for conflict in found.values()]


def offer_automatic(profile: Profile) -> None:
    """Once, to whoever joined while automatic sync and the off-site copy were off by default."""
    if read_status(profile).get("manual") == "unasked":
        with suppress(SuiteError):  # the inbox is full
            if _to_turn_on(profile):
                summary = "Sync can now keep this device safe by itself. Approve to turn that on."
                inbox.add(profile, "sync", summary, {"automatic": True}, "automatic")
            write_status(profile, manual="asked")


def _to_turn_on(profile: Profile) -> list[str]:
    """Not what the owner has set in config.yaml."""
    given = settings.stored(profile.config)
    return [text for setting, text in _AUTOMATIC.items() if given.get(setting.key) is None]


def preview(call: Call, request: Mapping[str, Any]) -> inbox.Preview:
    if "forget" in request:
        return forget.preview(call, request["forget"])
    if "automatic" in request:
        size = sum(p.stat().st_size for p in vault_folder(call.profile).glob("packs/*.pack"))
        text = "\n".join(_to_turn_on(call.profile)).format(size=format_bytes(size))
        return inbox.Preview(text, "automatic")
    with open_replica(call.profile) as replica:
        plan.resume(replica)
        planned = make_plan(replica)
        replica.save()  # or each preview would read again every file that has arrived
        if name := request.get("conflict"):
            conflict = _conflict(replica, planned, name)
            lines = [f"  DELETE {display_name(c.path)}" for c in conflict.changes if not c.after]
            lines += report.side_effects(replica, planned.home, conflict.changes)
            lines += report.diff(replica, [change for change in conflict.changes if change.after])
            return inbox.Preview("\n".join(lines), digest(conflict.changes))
        held = planned.by_kind()[request["held"]]
        text = report.held_preview(replica, planned, held) or "Nothing is held any more."
        return inbox.Preview(text, digest(held))


def approve(call: Call, request: Mapping[str, Any], shown_digest: str) -> Result:
    if "forget" in request:
        return forget.approve(call, request["forget"])
    if "automatic" in request:
        write_status(call.profile, manual="")
        jobs.start(call.profile, "sync", "auto")
        return {"summary": "It is on, and the first sync has begun."}
    name = request.get("conflict")
    with _decision(call, fetch=bool(name)) as (replica, planned, transfer):
        if name:
            conflict = _conflict(replica, planned, name)
            if digest(conflict.changes) != shown_digest:
                raise SuiteError(_CHANGED)
            _settle(replica, planned, conflict, conflict.changes)
            planned, paths = make_plan(replica), {change.path for change in conflict.changes}
            released = {c for c in (*planned.incoming, *planned.held_in) if c.path in paths}
        else:
            released = set(planned.by_kind()[request["held"]])
            if digest(released) != shown_digest:
                raise SuiteError(_CHANGED)
            if not released.isdisjoint(planned.held_out):
                replica.state.before_deletion = replica.state.base
                planned = make_plan(replica, released)
                plan.take_checkpoint(call, watched=False)  # the owner has agreed to this loss
        is_for_others = bool(name or released.difference(planned.held_in))
        planned, lines = planned.taking(released), []
        plan.commit(replica, planned)
        if planned.incoming:
            notes = plan.write_incoming(replica, planned)
            count = pluralize(len(planned.incoming), "item")
            lines += [f"Changed {count} here. To undo: hermes suite sync undo", *notes]
        if is_for_others:
            lines.append(_pass_on(replica, transfer))
        _note_what_waits(replica, planned)
        return {"summary": "\n".join(lines) or "Nothing was left to do."}


def reject(call: Call, request: Mapping[str, Any]) -> None:
    """What another device has deleted is put back for all. Other changes just stay held."""
    name, kind = request.get("conflict"), request.get("held", "")
    if not (name or kind):
        return
    with _decision(call, fetch=kind != "code") as (replica, planned, transfer):
        if name:
            conflict = _conflict(replica, planned, name)
            conflicts.note_kept(replica, conflict)
            _settle(replica, planned, conflict, [])
        elif losses := _incoming_losses(planned, kind):
            _commit_edits(replica, planned, {c.path: _before_loss(replica, c) for c in losses})
        else:
            return
        _pass_on(replica, transfer)
        _note_what_waits(replica, make_plan(replica))


@contextmanager
def _decision(call: Call, fetch: bool) -> Iterator[tuple[Replica, Plan, Transfer | None]]:
    """With `fetch`, against the other devices' latest decisions, if the remote can be reached."""
    with open_replica(call.profile) as replica:
        plan.resume(replica)
        transfer = None
        if fetch:
            with suppress(SuiteError, OSError):
                (reached := Transfer(replica)).fetch()
                transfer = reached
        yield replica, make_plan(replica), transfer


def _pass_on(replica: Replica, transfer: Transfer | None) -> str:
    if transfer:
        with suppress(SuiteError, OSError):
            Sender(replica, transfer).send()
            return "The decision is sent to the other devices."
    return "Other devices learn of it with the next sync."


def _conflict(replica: Replica, planned: Plan, name: str) -> Conflict:
    if not (conflict := find_conflicts(replica.vault, planned.shared).get(name)):
        _note_what_waits(replica, planned)
        raise SuiteError(_SETTLED)
    return conflict


def _incoming_losses(planned: Plan, kind: str) -> list[Change]:
    held = planned.by_kind()[kind].items()
    return [change for change, why in held if change in planned.held_in and why in holds.LOSSES]


def _before_loss(replica: Replica, loss: Change) -> Entry | None:
    if loss.path in brain.MEMORY_LIMITS:
        return plan.with_lost_entries(replica.vault, loss).after
    return loss.before


def _settle(replica: Replica, planned: Plan, conflict: Conflict, taken: list[Change]) -> None:
    vault = replica.vault
    leaving = {change.path for change in taken if not change.after}
    for path, before, _ in (change for change in taken if change.after):
        above = (trees.lookup(vault, planned.shared, p) for p in folders_of([path]) - leaving)
        if trees.inside(before) or any(entry and not trees.inside(entry) for entry in above):
            raise SuiteError(f"Another file or folder is in the way of {path}. Rename that.")
    marks = dict.fromkeys(conflict.kept, settled_mark(vault))
    _commit_edits(replica, planned, marks | {change.path: change.after for change in taken})


def _commit_edits(replica: Replica, planned: Plan, edits: Mapping[str, Entry | None]) -> None:
    """Changes the shared state directly. The home follows as it does any incoming change."""
    plan.commit(replica, planned)
    if (tree := trees.edited(replica.vault, planned.shared, edits)) != planned.shared:
        replica.state.clock = replica.commits.add(replica.state.device, tree, replica.state.clock)
        replica.save()


def _note_what_waits(replica: Replica, planned: Plan) -> None:
    waiting = offer(replica, planned)
    replica.save()
    write_status(replica.profile, held=report.held(planned), conflicts=waiting)
