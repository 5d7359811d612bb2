"""What focus does unasked. Each imports its work as it runs, to keep Hermes's start quick."""

import time

from ...core.command import Call, Caller
from ...core.events import (
    AnswerReady,
    ModelAnswered,
    ModelRequested,
    ToolRequested,
    TurnEnded,
    TurnStarted,
)
from ...core.exchange import Answer
from ...host import sender


def at_turn_start(event: TurnStarted) -> str | None:
    from ...host.chats import own_words
    from . import following
    from .queue import running

    if not event.attended:
        running.of(event.call, event.message)
        return None
    private = sender.caller(event.call.profile) is Caller.OWNER and not sender.in_group()
    message = own_words(event.message)
    return following.begin(event.call, message, time.time()) if private and message else None


def before_tool(event: ToolRequested) -> str | None:
    from ...host.effects import named_paths
    from . import following
    from .queue import running

    if run := running.of(event.call):
        return run.objection(event.tool)
    if (turn := following.in_progress(event.call)) and any(goal.folders for goal in turn.goals):
        turn.places += named_paths(event.call, event.arguments)
    return None


def before_request(event: ModelRequested) -> Answer | None:
    from .queue import running

    run = running.of(event.call)
    return run.ending() if run else None


def after_request(event: ModelAnswered) -> None:
    from . import following
    from .queue import running

    tokens = event.usage.sent + event.usage.received
    if run := running.of(event.call):
        run.tokens += tokens
        run.requests += 1
        offered = {tool.name for tool in event.request.tools}
        for tool_call in event.answer.tool_calls:
            if tool_call.name not in offered:  # Hermes refuses it before any hook
                run.note_attempt(tool_call.name)
    elif turn := following.in_progress(event.call):
        turn.tokens += tokens


def at_answer(event: AnswerReady) -> str | None:
    from . import following
    from .queue import running

    if run := running.of(event.call):
        return running.last_message(run)
    return following.footer(event.call, event.answer, time.time())


def at_turn_end(event: TurnEnded) -> None:
    from . import following
    from .queue import running

    running.end(event.call)
    following.end(event.call, time.time())


def status(call: Call) -> str:
    from ...core.words import counted
    from .goals import current
    from .queue import items

    goals, waiting = current(call.profile), items.waiting(call.profile, time.time())
    needs = sum(item["state"] == items.NEEDS_YOU for item in waiting)
    return (
        (counted(len(goals), "goal") if goals else "idle until `focus goals TEXT`")
        + f", {len(waiting) - needs} parked" * (len(waiting) > needs)
        + f", {needs} for you" * bool(needs)
    )


def check_queue(call: Call) -> str:
    from .queue.schedule import check

    return check(call)


def check_pictures(call: Call) -> str:
    from ...charts.chart import REQUIRES
    from ...core.requirements import require

    require(REQUIRES)
    return "the report can be drawn"
