"""Declares the kata feature."""

from ...core.events import ToolFinished, TurnEnded, TurnStarted
from ...core.feature import Feature
from ...core.inbox import Approvals
from ...core.lazy import on_first_use
from . import commands, handlers, settings

_from = on_first_use(__package__)

KATA = Feature(
    name="kata",
    summary="Run the routines that the agent repeats as one call.",
    on_by_default=True,
    commands=(
        *(commands.mine, commands.list_, commands.show, commands.runs, commands.log),
        *(commands.disable, commands.enable, commands.rename, commands.rollback, commands.remove),
        *(commands.export, commands.import_, commands.run),
    ),
    settings=settings.ALL,
    handlers={
        TurnStarted: handlers.offer_fitting,
        ToolFinished: handlers.count_call,
        TurnEnded: handlers.mine_when_due,
    },
    checks={"store": handlers.check_store},
    approvals=Approvals(
        _from("deciding.preview"),
        _from("deciding.approve"),
        _from("deciding.reject"),
        handlers.take_arrivals,
    ),
    jobs={"mine": handlers.mine, "arrivals": handlers.take_arrivals},
    status=handlers.status,
)
