"""Declares the focus feature."""

from collections.abc import Iterable

from ...core import events
from ...core.feature import ChatAlias, Doctor, Feature
from . import commands, settings

# Telegram sends a command when it is tapped, but only its first word.
_TAPPED = ChatAlias(r"/suite_focus_(park|snooze)(?:@\w+)?", r"\1")


def _handlers() -> Iterable[events.Handler]:
    from . import handlers

    return (
        events.TurnStarted.handler(handlers.at_turn_start),
        events.ToolRequested.guard(handlers.before_tool, covers=handlers.is_in_queue_run),
        events.ModelRequested.handler(handlers.before_request),
        events.ModelAnswered.handler(handlers.after_request),
        events.AnswerReady.handler(handlers.at_answer),
        events.TurnEnded.handler(handlers.at_turn_end),
    )


def _doctor() -> Doctor:
    from . import doctor

    return Doctor(
        doctor.status,
        {
            "queue": doctor.check_queue,
            "pictures": doctor.check_pictures,
            "meaning": doctor.check_model,
        },
        doctor.setup,
    )


FEATURE = Feature(
    name="focus",
    summary="Keep to the week's goals, and park side quests for later.",
    on_by_default=False,
    commands=(
        commands.goals,
        commands.tie,
        commands.status,
        commands.log,
        commands.fix,
        commands.snooze,
        commands.park,
        commands.queue,
        commands.show,
        commands.done,
        commands.reopen,
        commands.schedule,
        commands.report,
        commands.eval_,
        commands.forget,
        commands.focus,
    ),
    settings=(
        settings.MODEL,
        settings.DAILY_TOKENS,
        settings.NUDGES,
        settings.QUEUE_ITEMS,
        settings.QUEUE_TOKENS,
        settings.MEANING,
        settings.MEANING_FOLDER,
    ),
    handlers=_handlers,
    doctor=_doctor,
    prompt="To park a side quest for later, or for the user's weekly goals, use the focus tool.",
    chat_aliases=(_TAPPED,),
    toolset=settings.TOOLSET,
)
