"""Declares the audit feature."""

from collections.abc import Iterable

from ...core import events
from ...core.command import Call
from ...core.feature import Doctor, Feature
from . import commands, settings


def _handlers() -> Iterable[events.Handler]:
    from . import handlers

    return (
        events.TurnStarted.handler(handlers.offer_for_message),
        events.AnswerReady.handler(handlers.offer_for_answer),
    )


def _doctor() -> Doctor:
    from . import doctor

    return Doctor(doctor.status, {"sandbox": doctor.check_sandbox})


def _run_audit(call: Call, *arguments: str) -> str:
    from . import job

    return job.carry_out(call, *arguments)


FEATURE = Feature(
    name="audit",
    summary="Test a paper's claims in a sandbox, and recompute its statistics.",
    on_by_default=True,
    commands=(
        commands.stats,
        commands.quick,
        commands.run,
        commands.status,
        commands.cancel,
        commands.resume,
        commands.judge,
        commands.improve,
        commands.verify,
        commands.report,
        commands.forget,
        commands.audit,
    ),
    settings=(
        settings.CALLS,
        settings.TOKENS,
        settings.MINUTES,
        settings.SCRIPT_SECONDS,
        settings.MEMORY_MB,
        settings.HOST_EXEC,
    ),
    handlers=_handlers,
    doctor=_doctor,
    jobs={"run": _run_audit},
    requires=settings.REQUIRES,
)
