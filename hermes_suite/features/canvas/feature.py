"""Declares the canvas feature."""

from collections.abc import Iterable

from ...core import events
from ...core.feature import ChatAlias, Doctor, Feature
from . import commands
from .schema import NAME


def _handlers() -> Iterable[events.Handler]:
    from . import handlers

    return (
        events.TurnStarted.handler(handlers.at_turn_start),
        events.ToolRequested.guard(
            handlers.keep_off_held_boxes, covers=handlers.could_touch_a_held_box
        ),
        events.ToolStarting.handler(handlers.before_tool),
        events.ToolFinished.handler(handlers.after_tool),
        events.Finishing.handler(handlers.send_back),
        events.AnswerReady.handler(handlers.footer),
        events.TurnEnded.handler(handlers.at_turn_end),
    )


def _doctor() -> Doctor:
    from . import doctor

    return Doctor(doctor.status, {"watcher": doctor.check_watcher})


FEATURE = Feature(
    name=NAME,
    summary="Show the agent's plan or to-do list, and what really happened in each step.",
    on_by_default=True,
    commands=(
        commands.show,
        commands.list_,
        commands.diff,
        commands.history,
        commands.steer,
        commands.undo,
        commands.export,
        commands.close,
        commands.draw,
        commands.update,
        commands.get,
    ),
    handlers=_handlers,
    doctor=_doctor,
    reads_evidence=True,
    prompt="When asked to plan work on files, call canvas_draw.",
    chat_aliases=(
        ChatAlias(
            r"/steer\s+canvas\s+(.+)",
            r"steer \1",
            steer="I have changed the plan. Follow its note.",
        ),
    ),
)
