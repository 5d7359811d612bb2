"""Declares the canvas feature."""

from collections.abc import Iterable

from ...core import events
from ...core.feature import ChatAlias, Doctor, Feature
from . import commands
from .settings import NAME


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
    summary="Call a plan done only on evidence.",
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
    prompt="For work on files that takes three or more steps, first call canvas_draw.",
    chat_aliases=(
        ChatAlias(
            r"/steer\s+canvas\s+(.+)",
            r"steer \1",
            steer="I have changed the plan. Follow its note.",
        ),
    ),
)
