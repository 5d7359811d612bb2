"""A restore from start to end: preview, safety checkpoint, locks, and the way to undo it."""

from collections.abc import Mapping
from typing import Any

from ..core import inbox
from ..core.command import Call, Result
from ..core.errors import SuiteError
from ..core.text import join_items
from ..host.home import brain
from . import diff, loss_alarm, timeline
from .create import live_tree, take
from .journal import apply, open_vault
from .restore_plan import RestoreRequest, plan_restore
from .views import change_lines


def preview(call: Call, request: Mapping[str, Any]) -> inbox.Preview:
    with open_vault(call.profile) as vault:
        planned = plan_restore(
            vault, call.profile, RestoreRequest(**request), live_tree(vault, call.profile)
        )
        return inbox.Preview(planned.preview(vault), planned.digest)


def resolve_request(call: Call, request: RestoreRequest) -> dict[str, Any]:
    """`latest` may mean another checkpoint by the time that the request is carried out."""
    with open_vault(call.profile) as vault:
        return request._replace(checkpoint=timeline.find(vault, request.checkpoint).id)._asdict()


def last_restore(call: Call) -> RestoreRequest:
    with open_vault(call.profile) as vault:
        for checkpoint in timeline.newest_first(vault):
            if checkpoint.restore:
                return RestoreRequest(checkpoint.id, undo=True)
    raise SuiteError(
        "There is no restore to undo. To take back another change, find it with "
        "`hermes suite checkpoints log`, and restore the checkpoint before it."
    )


def propose(call: Call, request: RestoreRequest) -> Result:
    fixed = resolve_request(call, request)
    shown = preview(call, fixed)
    what = "one memory entry" if request.entry else join_items(request.paths, 3) or "everything"
    summary = f"The agent proposes to restore {what} from checkpoint {fixed['checkpoint']}."
    item = inbox.add(call.profile, "checkpoints", summary, fixed, shown.digest)
    note = f"Only the owner can restore. They can approve this with: /suite approve {item}"
    return {"status": "pending", "id": item, "would": shown.text, "note": note}


def ask_and_restore(call: Call, request: RestoreRequest, yes: bool) -> Result:
    fixed = resolve_request(call, request)
    if yes:
        return restore(call, fixed, "")
    with open_vault(call.profile) as vault:
        planned = plan_restore(
            vault, call.profile, RestoreRequest(**fixed), live_tree(vault, call.profile)
        )
        shown = planned.preview(vault)
    if planned.changes or planned.conversation:
        call.confirm(shown, yes)
    return restore(call, fixed, planned.digest)


def restore(call: Call, fields: Mapping[str, Any], digest: str) -> Result:
    """With a `digest`, only if the plan is still the one that was shown."""
    profile, request = call.profile, RestoreRequest(**fields)
    with open_vault(profile) as vault:
        planned = plan_restore(vault, profile, request, live := live_tree(vault, profile))
        saved: dict[str, Any] = {}
        if planned.conversation:
            from . import conversation_restore

            saved = conversation_restore.save_first(vault, call, planned.conversation)
        paths = [*brain.MEMORY_LIMITS, brain.JOBS, *(change.path for change in planned.changes)]
        with vault.publishing(), brain.locks_on(profile.home, paths, planned.links):
            safety = take(vault, profile, watched=False, **saved).checkpoint
            if safety.tree != live:
                planned = plan_restore(vault, profile, request, safety.tree)
            if digest and planned.digest != digest:
                raise SuiteError(
                    "Files have changed since the preview, so nothing was restored. Try again."
                )
            outcome, notes = safety, []
            if planned.conversation:
                notes += conversation_restore.restore(
                    vault, call, planned, safety if saved else None
                )
            if planned.changes or planned.conversation:
                cause = timeline.UNDO if request.undo else f"restore of {planned.source.id}"
                undo = {"before": safety.id, "conversation": planned.conversation * bool(saved)}
                record = {"cause": cause, "restore": undo}
                outcome, more = apply(vault, profile, planned.changes, record, planned.links)
                notes += more
        loss_alarm.drop_moot_items(vault, profile, outcome.tree)
        items = diff.summarise(vault, planned.changes)
        done = (
            f"Restored from {planned.source.id}. To take that back: hermes suite checkpoints undo"
        )
        if outcome is safety:
            done = f"Nothing differs from {planned.source.id}, so nothing was changed."
        return {
            "status": "partial" if planned.skipped else "ok",
            "id": outcome.id,
            "bytes_added": vault.bytes_added,
            "safety": safety.id,
            "changes": items,
            "summary": "\n".join(
                [done, *change_lines(items), *planned.notes, *notes, *planned.skipped]
            ),
        }
