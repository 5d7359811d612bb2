"""Declares the focus feature."""

from ...core.events import (
    AnswerReady,
    ModelAnswered,
    ModelRequested,
    ToolRequested,
    TurnEnded,
    TurnStarted,
)
from ...core.feature import Feature
from . import commands, handlers, settings

FOCUS = Feature(
    name="focus",
    summary="Keep to the week's goals, and park side quests for later.",
    on_by_default=False,
    commands=(
        *(commands.goals, commands.tie, commands.status, commands.log, commands.fix),
        *(commands.snooze, commands.park, commands.queue, commands.show, commands.done),
        *(commands.schedule, commands.report, commands.forget, commands.focus),
    ),
    settings=(
        *(settings.MODEL, settings.DAILY_TOKENS, settings.NUDGES),
        *(settings.QUEUE_ITEMS, settings.QUEUE_TOKENS),
    ),
    handlers={
        TurnStarted: handlers.at_turn_start,
        ToolRequested: handlers.before_tool,
        ModelRequested: handlers.before_request,
        ModelAnswered: handlers.after_request,
        AnswerReady: handlers.at_answer,
        TurnEnded: handlers.at_turn_end,
    },
    checks={"queue": handlers.check_queue, "pictures": handlers.check_pictures},
    status=handlers.status,
    prompt="To park a side quest for later, or for the user's weekly goals, use the focus tool.",
)
