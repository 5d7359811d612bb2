"""Declares the checkpoints feature."""

from collections.abc import Mapping
from typing import Any

from ...core.command import Call, Result
from ...core.events import ToolFinished, ToolStarting, TurnEnded, TurnStarted
from ...core.feature import Feature
from ...core.inbox import Approvals, Preview
from ...snapshots.settings import EXCLUDE
from . import commands, condition, handlers, settings


def _preview(call: Call, request: Mapping[str, Any]) -> Preview:
    from ...snapshots.restoring import preview

    return preview(call, request)


def _restore(call: Call, request: Mapping[str, Any], digest: str) -> Result:
    from ...snapshots.restoring import restore

    return restore(call, request, digest)


CHECKPOINTS = Feature(
    name="checkpoints",
    summary="Undo any change to the agent's memory and skills.",
    on_by_default=True,
    commands=(
        commands.log,
        commands.list_,
        commands.diff,
        commands.show,
        commands.restore,
        commands.undo,
        commands.create,
        commands.pin,
        commands.verify,
        commands.repair,
        commands.prune,
        commands.forget,
        commands.checkpoint,
    ),
    settings=(settings.SIZE_MB, settings.HISTORY, EXCLUDE),
    handlers={
        TurnStarted: handlers.at_turn_start,
        ToolStarting: handlers.before_tool,
        ToolFinished: handlers.after_tool,
        TurnEnded: handlers.at_turn_end,
    },
    checks={"vault": condition.check_vault, "upkeep": condition.check_upkeep},
    approvals=Approvals(_preview, _restore),
    jobs={"upkeep": handlers.upkeep},
    status=condition.status,
    requires={"cryptography": "cryptography>=44,<60", "psutil": "psutil>=5.9,<8"},
    prompt="For earlier versions of your memory and skills, use the checkpoint tool.",
)
