"""Declares the sync feature."""

from ...core.events import AnswerReady, Forgotten, TurnEnded, TurnStarted, VaultDamaged
from ...core.feature import Feature
from ...core.inbox import Approvals
from ...core.lazy import on_first_use
from . import commands, handlers, settings

_from = on_first_use(__package__)

SYNC = Feature(
    name="sync",
    summary="Keep the agent the same on every machine, encrypted.",
    on_by_default=True,
    commands=(
        *(commands.init, commands.now, commands.push, commands.pull, commands.diff, commands.undo),
        *(commands.status, commands.devices, commands.passphrase, commands.prune),
        *(commands.recover, commands.search, commands.sync),
    ),
    settings=(settings.AUTO, settings.BACKUP, settings.EXCLUDE),
    handlers={
        AnswerReady: handlers.tell_of_failure,
        TurnStarted: handlers.at_turn_start,
        TurnEnded: handlers.start_soon,
        VaultDamaged: handlers.heal,
        Forgotten: handlers.forget,
    },
    checks={"remote": handlers.check_remote},
    approvals=Approvals(
        *map(_from, ("decisions.preview", "decisions.approve", "decisions.reject"))
    ),
    jobs={"auto": handlers.auto},
    status=handlers.status,
    requires={"cryptography": "cryptography>=44,<60", "psutil": "psutil>=5.9,<8"},
)
