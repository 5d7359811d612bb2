"""A sync from start to end."""

import time

from ...core.command import Call, Result
from ...core.errors import SuiteError, Unconfirmed
from . import approvals, plan, report
from .plan import make_plan
from .settings import BACKUP, write_status
from .transfer import Sender, visit


def sync(call: Call, *, send: bool, take: bool, yes: bool, automatic: bool = False) -> Result:
    with visit(call) as (replica, transfer):
        waiting = transfer.waiting
        planned = make_plan(replica, take_back=not send)
        if take and planned.incoming and not yes:
            preview = report.preview(replica, planned)
            if not call.ask(preview):
                replica.save()
                raise Unconfirmed(preview)
        result = report.report(replica, planned)
        plan.commit(replica, planned)
        call.progress("Sending", None)
        sent = Sender(replica, transfer).send() if send else 0
        notes = plan.write_incoming(replica, planned) if take and planned.incoming else []
        result["conflicts"] = approvals.offer(replica, planned, again=take and not automatic)
        replica.save()
        if send and call.profile.get(BACKUP):
            from . import backup

            sent += backup.send(replica, transfer)
        waits = {
            "waiting_for": waiting,
            "to_apply": 0 if take else len(planned.incoming),
            "held": result["held"],
            "conflicts": result["conflicts"],
        }
        known = {"url": replica.state.url, "devices": report.devices(replica), **waits}
        write_status(call.profile, last_success=time.time(), failure="", told=False, **known)
        status = "partial" if waiting or planned.misfits else "ok"
        done = {"status": status, "sent": send, "applied": take, "bytes_sent": sent, "notes": notes}
        return result | waits | done


def preview(call: Call) -> Result:
    with visit(call) as (replica, transfer):
        waiting = transfer.waiting
        planned = make_plan(replica)
        replica.save()
        summary = {"summary": report.preview(replica, planned), "waiting_for": waiting}
        return summary | report.report(replica, planned)


def prune(call: Call) -> Result:
    with visit(call) as (replica, transfer):
        waiting = transfer.waiting
        if waiting:
            raise SuiteError(f"Files from {waiting[0]} are still on their way. Try again later.")
        before = len(transfer.names)
        Sender(replica, transfer).send(prune=True)
        replica.save()
        why = transfer.remote.drop_history()
        result = {"files_before": before, "files_after": len(transfer.remote.names())}
        return result | ({"status": "partial", "note": why} if why else {})
