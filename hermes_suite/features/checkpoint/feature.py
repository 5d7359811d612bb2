"""Declares the checkpoints feature."""

from ...core.events import ToolFinished, ToolStarting, TurnEnded, TurnStarted
from ...core.feature import Feature
from ...core.inbox import Approvals
from ...core.lazy import on_first_use
from ...snapshots.settings import EXCLUDE
from . import commands, condition, handlers, settings

_from = on_first_use(__package__)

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
    approvals=Approvals(
        _from("..snapshots.restoring.preview"), _from("..snapshots.restoring.restore")
    ),
    jobs={"upkeep": handlers.upkeep},
    status=condition.status,
    requires={"cryptography": "cryptography>=44,<60", "psutil": "psutil>=5.9,<8"},
    prompt="For earlier versions of your memory and skills, use the checkpoint tool.",
)
