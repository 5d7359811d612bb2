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
        events.TurnStarted.handler(handlers.at_turn_start),
        events.ToolStarting.handler(handlers.around_a_tool),
        events.ToolFinished.handler(handlers.around_a_tool),
        events.TurnEnded.handler(handlers.at_turn_end),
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
    summary="Keep the agent the same on every machine, and safe if one is lost.",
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
        commands.rename,
        commands.remove,
        commands.passphrase,
        commands.prune,
        commands.continue_,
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
