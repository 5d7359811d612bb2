"""Declares the sync feature."""

from collections.abc import Mapping
from typing import Any

from ...core.command import Call, Result
from ...core.events import AnswerReady, TurnEnded, TurnStarted, VaultDamaged
from ...core.feature import Feature
from ...core.inbox import Approvals, Preview
from . import commands, handlers, settings


def _preview(call: Call, request: Mapping[str, Any]) -> Preview:
    from .decisions import preview

    return preview(call, request)


def _approve(call: Call, request: Mapping[str, Any], digest: str) -> Result:
    from .decisions import approve

    return approve(call, request, digest)


def _reject(call: Call, request: Mapping[str, Any]) -> None:
    from .decisions import reject

    reject(call, request)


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
    },
    checks={"remote": handlers.check_remote},
    approvals=Approvals(_preview, _approve, _reject),
    jobs={"auto": handlers.auto},
    status=handlers.status,
    requires={"cryptography": "cryptography>=44,<60", "psutil": "psutil>=5.9,<8"},
)
