"""Declares the habits feature."""

from collections.abc import Callable, Mapping
from typing import Any

from ...core import events
from ...core.command import Call
from ...core.feature import Feature
from ...core.inbox import Approvals
from ...core.lazy import on_first_use
from . import commands, settings

_from = on_first_use(__package__)


def _deciding(step: str) -> Callable[..., Any]:
    """An item is a habit, or a kind of task that the local model asks for."""

    def decide(call: Call, request: Mapping[str, Any], *digest: str) -> Any:
        module = "proposing" if "habit" in request else "local.routes"
        return _from(f"{module}.{step}")(call, request, *digest)

    return decide


HABITS = Feature(
    name="habits",
    summary="Learn how you want things done, and forget on request.",
    on_by_default=False,
    commands=(
        *(commands.status, commands.refresh, commands.list_, commands.show, commands.add),
        *(commands.edit, commands.forget, commands.train, commands.versions, commands.diff),
        *(commands.rollback, commands.export, commands.mark),
    ),
    settings=(settings.TOKENS, settings.DAILY, settings.SECONDS),
    handlers={
        events.TurnStarted: _from("handlers.open_turn"),
        events.ModelRequested: _from("handlers.route"),
        events.ModelAnswered: _from("handlers.note_commands"),
        events.ToolRequested: _from("handlers.check_command"),
        events.AnswerReady: _from("handlers.read_answer"),
        events.TurnEnded: _from("handlers.close_turn"),
    },
    checks={"trainer": _from("local.training.check")},
    approvals=Approvals(
        _deciding("preview"), _deciding("approve"), _deciding("reject"), _from("proposing.gather")
    ),
    jobs={"train": _from("local.training.job")},
    status=_from("describing.summary"),
)
