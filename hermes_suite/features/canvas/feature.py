"""Declares the canvas feature."""

import sys

from ...core import events
from ...core.command import Call
from ...core.feature import Feature
from ...core.requirements import require
from ...core.words import counted, listed
from . import commands, handlers, tools
from .settings import NAME, database_of


def _check_watcher(call: Call) -> str:
    """Not among the requirements, since the canvas works without it, only more slowly."""
    if sys.platform != "linux":
        return "files are scanned"
    require({"inotify_simple": "inotify-simple>=2.0,<3"})
    return "inotify"


def _status(call: Call) -> str:
    if not database_of(call.profile).exists():
        return "no open plan"
    from .store import opened

    with opened(call.profile) as store:
        titles = [plan.title for plan in store.plans() if plan.open]
    return f"{counted(len(titles), 'open plan')}: {listed(titles, 2)}" if titles else "no open plan"


CANVAS = Feature(
    name=NAME,
    summary="Call a plan done only on evidence.",
    on_by_default=True,
    commands=(
        *(commands.show, commands.list_, commands.diff, commands.history, commands.steer),
        *(commands.undo, commands.export, commands.close, tools.draw, tools.update, tools.get),
    ),
    handlers={
        events.TurnStarted: handlers.at_turn_start,
        events.ToolRequested: handlers.keep_off_held_boxes,
        events.ToolStarting: handlers.before_tool,
        events.ToolFinished: handlers.after_tool,
        events.Finishing: handlers.send_back,
        events.AnswerReady: handlers.footer,
        events.TurnEnded: handlers.at_turn_end,
    },
    checks={"watcher": _check_watcher},
    status=_status,
    requires={"pathspec": "pathspec>=0.12,<2"},
    prompt="For work on files that takes three or more steps, first call canvas_draw.",
)
