"""Declares the habits feature."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from ...core import events
from ...core.command import Call
from ...core.feature import Feature
from ...core.inbox import Approvals
from . import commands, handlers, settings


def _deciding(step: str) -> Any:
    """An item is a habit, or a kind of task that the local model asks for."""

    def decide(call: Call, request: Mapping[str, Any], *digest: str) -> Any:
        module = import_module(".proposing" if "habit" in request else ".local.routes", __package__)
        return getattr(module, step)(call, request, *digest)

    return decide


def _gather(call: Call) -> None:
    from .proposing import gather

    gather(call.profile)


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
        events.TurnStarted: handlers.open_turn,
        events.ModelRequested: handlers.route,
        events.ModelAnswered: handlers.note_commands,
        events.ToolRequested: handlers.check_command,
        events.AnswerReady: handlers.read_answer,
        events.TurnEnded: handlers.close_turn,
    },
    checks={"trainer": handlers.check_trainer},
    approvals=Approvals(_deciding("preview"), _deciding("approve"), _deciding("reject"), _gather),
    jobs={"train": handlers.train},
    status=handlers.status,
)
