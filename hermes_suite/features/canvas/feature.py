"""Declares the canvas feature."""

from collections.abc import Callable
from typing import Any

from ...core import events, inotify
from ...core.command import Call
from ...core.dependencies import require
from ...core.feature import Feature
from ...core.lazy import on_first_use
from ...core.text import join_items, pluralize
from . import commands, tools
from .settings import NAME, database_of


def _once_drawn(name: str) -> Callable[[Any], str | None]:
    """Until a plan has been drawn, a handler costs one look for a file."""
    handler = on_first_use(__package__)(f"handlers.{name}")
    return lambda event: handler(event) if database_of(event.call.profile).exists() else None


def _check_watcher(call: Call) -> str:
    """Not among the requirements, since the canvas works without it, only more slowly."""
    if not inotify.AVAILABLE:
        return "files are scanned"
    require({"inotify_simple": "inotify-simple>=2.0,<3"})
    return "inotify"


def _status(call: Call) -> str:
    if not database_of(call.profile).exists():
        return "no open plan"
    from .store import opened

    with opened(call.profile) as store:
        titles = [plan.title for plan in store.plans() if plan.open]
    return (
        f"{pluralize(len(titles), 'open plan')}: {join_items(titles, 2)}"
        if titles
        else "no open plan"
    )


CANVAS = Feature(
    name=NAME,
    summary="Call a plan done only on evidence.",
    on_by_default=True,
    commands=(
        *(commands.show, commands.list_, commands.diff, commands.history, commands.steer),
        *(commands.undo, commands.export, commands.close, tools.draw, tools.update, tools.get),
    ),
    handlers={
        events.TurnStarted: _once_drawn("at_turn_start"),
        events.ToolRequested: _once_drawn("keep_off_held_boxes"),
        events.ToolStarting: _once_drawn("before_tool"),
        events.ToolFinished: _once_drawn("after_tool"),
        events.Finishing: _once_drawn("send_back"),
        events.AnswerReady: _once_drawn("footer"),
        events.TurnEnded: _once_drawn("at_turn_end"),
    },
    checks={"watcher": _check_watcher},
    status=_status,
    prompt="For work on files that takes three or more steps, first call canvas_draw.",
)
