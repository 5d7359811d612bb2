"""Declares the audit feature."""

from ...core.events import AnswerReady, TurnStarted
from ...core.feature import Feature
from ...core.lazy import on_first_use
from . import commands, settings

_from = on_first_use(__package__)

AUDIT = Feature(
    name="audit",
    summary="Test a paper's claims in a sandbox, and recompute its statistics.",
    on_by_default=True,
    commands=(
        *(commands.stats, commands.quick, commands.run, commands.status, commands.cancel),
        *(commands.resume, commands.judge, commands.improve, commands.verify, commands.report),
        *(commands.forget, commands.audit),
    ),
    settings=(
        *(settings.CALLS, settings.TOKENS, settings.MINUTES),
        *(settings.SCRIPT_SECONDS, settings.MEMORY_MB, settings.HOST_EXEC),
    ),
    handlers={
        TurnStarted: _from("handlers.offer_for_message"),
        AnswerReady: _from("handlers.offer_for_answer"),
    },
    checks={"sandbox": _from("sandbox.choosing.check")},
    jobs={"run": _from("auditing.carry_out")},
    status=_from("handlers.status"),
    requires=settings.REQUIRES,
)
