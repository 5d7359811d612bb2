"""Declares the decisions feature."""

from ...core import events
from ...core.command import Call
from ...core.feature import Feature
from ...core.lazy import on_first_use
from . import commands, settings

_from = on_first_use(__package__)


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
        events.TurnStarted: _from("following.turns.started"),
        events.ModelRequested: _from("following.requests.requested"),
        events.ModelAnswered: _from("following.requests.answered"),
        events.RerouteFailed: _from("following.requests.failed"),
        events.ToolRequested: _from("following.steps.requested"),
        events.ToolReturned: _from("following.results.returned"),
        events.ToolFinished: _from("following.steps.finished"),
    },
    checks={"model": _from("local.model.check"), "back end": _check_backend},
    status=_from("reporting.status"),
    setup=_from("local.model.setup"),
)
