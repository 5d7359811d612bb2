"""Declares the sync feature."""

from collections.abc import Iterable

from ...core import events
from ...core.command import Call
from ...core.feature import Doctor, Feature
from ...core.inbox import Approvals
from . import commands, settings


def _handlers() -> Iterable[events.Handler]:
    from . import handlers

    return (
        events.AnswerReady.handler(handlers.tell_of_failure),
        events.TurnStarted.handler(handlers.at_turn_start),
        events.TurnEnded.handler(handlers.start_soon),
        events.VaultDamaged.handler(handlers.heal),
        events.Forgotten.handler(handlers.forget),
    )


def _doctor() -> Doctor:
    from . import doctor

    return Doctor(doctor.status, {"remote": doctor.check_remote})


def _approvals() -> Approvals:
    from . import approvals

    return Approvals(approvals.preview, approvals.approve, approvals.reject)


def _sync_in_background(call: Call) -> str:
    from . import handlers

    return handlers.auto(call)


FEATURE = Feature(
    name="sync",
    summary="Keep the agent the same on every machine, encrypted.",
    on_by_default=True,
    commands=(
        commands.init,
        commands.now,
        commands.push,
        commands.pull,
        commands.diff,
        commands.undo,
        commands.status,
        commands.devices,
        commands.passphrase,
        commands.prune,
        commands.recover,
        commands.search,
        commands.sync,
    ),
    settings=(settings.AUTO, settings.BACKUP, settings.EXCLUDE),
    handlers=_handlers,
    doctor=_doctor,
    approvals=_approvals,
    jobs={"auto": _sync_in_background},
    requires=("cryptography", "psutil"),
)
