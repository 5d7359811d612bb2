"""Declares the decisions feature."""

from collections.abc import Iterable

from ...core import events
from ...core.feature import Doctor, Feature
from . import commands, settings


def _handlers() -> Iterable[events.Handler]:
    from .following import requests, results, steps, turns

    return (
        events.TurnStarted.handler(turns.started),
        events.ModelRequested.handler(requests.requested),
        events.ModelAnswered.handler(requests.answered),
        events.RerouteFailed.handler(requests.failed),
        events.ToolRequested.handler(steps.requested),
        events.ToolReturned.handler(results.returned),
        events.ToolFinished.handler(steps.finished),
    )


def _doctor() -> Doctor:
    from . import doctor, reporting

    return Doctor(
        reporting.status,
        {"model": doctor.check_model, "back end": doctor.check_backend},
        doctor.setup,
    )


FEATURE = Feature(
    name="decisions",
    summary="Make a turn's small judgements on this machine.",
    on_by_default=False,
    commands=(
        commands.skill,
        commands.screen,
        commands.route,
        commands.ask,
        commands.log,
        commands.report,
        commands.mode,
        commands.cheap,
        commands.backend,
        commands.setup,
    ),
    settings=settings.ALL,
    handlers=_handlers,
    doctor=_doctor,
)
