"""Declares the kata feature."""

from collections.abc import Iterable

from ...core import events
from ...core.command import Call
from ...core.feature import Doctor, Feature
from ...core.inbox import Approvals
from . import commands, settings


def _handlers() -> Iterable[events.Handler]:
    from . import handlers

    return (
        events.TurnStarted.handler(handlers.offer_fitting),
        events.ToolFinished.handler(handlers.count_call),
        events.TurnEnded.handler(handlers.mine_when_due),
    )


def _doctor() -> Doctor:
    from . import doctor

    return Doctor(doctor.status, {"store": doctor.check_store})


def _approvals() -> Approvals:
    from . import approvals

    return Approvals(approvals.preview, approvals.approve, approvals.reject)


def _mine(call: Call) -> str:
    from . import handlers

    return handlers.mine(call)


def _take_arrivals(call: Call) -> str:
    from . import handlers

    return handlers.take_arrivals(call)


FEATURE = Feature(
    name="kata",
    summary="Run the routines that the agent repeats as one call.",
    on_by_default=True,
    commands=(
        commands.mine,
        commands.save,
        commands.run,
        commands.schedule,
        commands.list_,
        commands.show,
        commands.runs,
        commands.log,
        commands.disable,
        commands.enable,
        commands.rename,
        commands.rollback,
        commands.remove,
        commands.export,
        commands.import_,
        commands.run_as_tool,
    ),
    settings=settings.ALL,
    handlers=_handlers,
    doctor=_doctor,
    approvals=_approvals,
    fill_inbox=_take_arrivals,
    jobs={"mine": _mine, "arrivals": _take_arrivals},
)
