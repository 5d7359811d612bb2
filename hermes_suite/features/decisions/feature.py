"""Declares the decisions feature."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from ...core import events
from ...core.command import Call
from ...core.feature import Feature
from . import commands, settings


def _on_first_use(module: str, function: str) -> Callable[[Any], Any]:
    return lambda given: getattr(import_module(f".{module}", __package__), function)(given)


def _check_backend(call: Call) -> str:
    """Sends nothing."""
    from .remote import jev
    from .uses.routing import candidates

    candidates(call.profile)
    if (backend := settings.backend_of(call.profile)) == "jev":
        jev.check(call.profile)
    return f"judged by: {backend}"


DECISIONS = Feature(
    name="decisions",
    summary="Make a turn's small judgements on this machine.",
    on_by_default=False,
    commands=(
        *(commands.skill, commands.screen, commands.route, commands.ask, commands.log),
        *(commands.report, commands.mode, commands.cheap, commands.backend, commands.setup),
    ),
    settings=settings.ALL,
    handlers={
        events.TurnStarted: _on_first_use("following.turns", "started"),
        events.ModelRequested: _on_first_use("following.requests", "requested"),
        events.ModelAnswered: _on_first_use("following.requests", "answered"),
        events.RerouteFailed: _on_first_use("following.requests", "failed"),
        events.ToolRequested: _on_first_use("following.steps", "requested"),
        events.ToolReturned: _on_first_use("following.results", "returned"),
        events.ToolFinished: _on_first_use("following.steps", "finished"),
    },
    checks={"model": _on_first_use("local.model", "check"), "back end": _check_backend},
    status=_on_first_use("reporting", "status"),
    setup=_on_first_use("local.model", "setup"),
)
