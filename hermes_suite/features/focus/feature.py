"""Declares the focus feature."""

from ...core import events
from ...core.feature import Feature
from ...core.lazy import on_first_use
from . import commands, settings

_from = on_first_use(__package__)

FOCUS = Feature(
    name="focus",
    summary="Keep to the week's goals, and park side quests for later.",
    on_by_default=False,
    commands=(
        *(commands.goals, commands.tie, commands.status, commands.log, commands.fix),
        *(commands.snooze, commands.park, commands.queue, commands.show, commands.done),
        *(commands.schedule, commands.report, commands.eval_, commands.forget, commands.focus),
    ),
    settings=(
        *(settings.MODEL, settings.DAILY_TOKENS, settings.NUDGES),
        *(settings.QUEUE_ITEMS, settings.QUEUE_TOKENS, settings.MEANING, settings.MEANING_FOLDER),
    ),
    handlers={
        events.TurnStarted: _from("handlers.at_turn_start"),
        events.ToolRequested: _from("handlers.before_tool"),
        events.ModelRequested: _from("handlers.before_request"),
        events.ModelAnswered: _from("handlers.after_request"),
        events.AnswerReady: _from("handlers.at_answer"),
        events.TurnEnded: _from("handlers.at_turn_end"),
    },
    checks={
        "queue": _from("queue.schedule.check"),
        "pictures": _from("health.check_pictures"),
        "meaning": _from("sorting.meaning.check"),
    },
    status=_from("health.status"),
    setup=_from("sorting.meaning.setup"),
    prompt="To park a side quest for later, or for the user's weekly goals, use the focus tool.",
)
