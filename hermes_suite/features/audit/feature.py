"""Declares the audit feature."""

from ...core.events import AnswerReady, TurnStarted
from ...core.feature import Feature
from . import commands, handlers, settings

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
    handlers={TurnStarted: handlers.offer_for_message, AnswerReady: handlers.offer_for_answer},
    checks={"sandbox": handlers.check_sandbox},
    jobs={"run": handlers.job},
    status=handlers.status,
    requires=settings.REQUIRES,
)
