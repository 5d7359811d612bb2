"""Declares the kata feature."""

from collections.abc import Mapping
from typing import Any

from ...core.command import Call, Result
from ...core.events import ToolFinished, TurnEnded, TurnStarted
from ...core.feature import Feature
from ...core.inbox import Approvals, Preview
from . import commands, handlers, settings


def _preview(call: Call, request: Mapping[str, Any]) -> Preview:
    from . import deciding

    return deciding.preview(call, request["digest"])


def _approve(call: Call, request: Mapping[str, Any], digest: str) -> Result:
    from . import deciding

    return deciding.approve(call, digest)


def _reject(call: Call, request: Mapping[str, Any]) -> None:
    from . import deciding

    deciding.reject(call, request["digest"])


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
    approvals=Approvals(_preview, _approve, _reject, handlers.take_arrivals),
    jobs={"mine": handlers.mine, "arrivals": handlers.take_arrivals},
    status=handlers.status,
)
