"""The plans that this process follows. It imports little until a conversation has one."""

import time
from threading import Lock
from typing import TYPE_CHECKING

from ...core.command import Call
from ...core.conversation_state import ConversationState
from ...core.profile import Profile
from .schema import DATABASE

if TYPE_CHECKING:
    from .tracker import Tracker

_MOST_RESTING = 2  # each costs a thread, an inotify queue and a connection

_trackers: "dict[tuple[Profile, str], Tracker]" = {}
_planless = ConversationState[bool]()
_lock = Lock()


def tracker_of(call: Call, trusting: bool = False) -> "Tracker | None":
    """Of the conversation's open plan, whose watcher starts here if this process has none.

    `trusting` takes a live watcher's word for it, which can be half a second old.
    """
    if _planless.get(call.profile, call.conversation):
        return None
    tracker = _trackers.get((call.profile, call.conversation))
    if not (trusting and tracker and not tracker.watcher.stopped):
        tracker = _find_tracker(call)
    if tracker:
        tracker.is_in_a_turn, tracker.watcher.wanted = True, time.monotonic()
    return tracker


def refresh_tracker(call: Call) -> "Tracker | None":
    """For the moments at which a conversation can gain a plan."""
    with _lock:
        _planless.pop(call.profile, call.conversation)
    return tracker_of(call)


def trackers_in(profile: Profile) -> "dict[str, Tracker]":
    """By conversation."""
    every = list(_trackers.items())
    return {key[1]: each for key, each in every if key[0] == profile and not each.watcher.stopped}


def rest(tracker: "Tracker") -> None:
    """After a turn, only the latest few stay. Another starts with a scan when it is next needed."""
    tracker.is_in_a_turn = False
    with _lock:
        watchers = (each.watcher for each in _trackers.values() if not each.is_in_a_turn)
        idle = [w for w in watchers if not (w.stopped or w.is_busy or w.writers.subagents)]
        for watcher in sorted(idle, key=lambda watcher: -watcher.wanted)[_MOST_RESTING:]:
            watcher.stop()
        _drop_stopped()


def _find_tracker(call: Call) -> "Tracker | None":
    query = "SELECT number, watcher FROM plans WHERE conversation = ? AND open"
    with _lock:
        _drop_stopped()
        key = call.profile, call.conversation
        if not (rows := DATABASE.select(call.profile, query, call.conversation)):
            _trackers.pop(key, None)
            _planless.put(*key, True)
        elif key not in _trackers or _trackers[key].watcher.claim != tuple(rows[0]):
            from .tracker import Tracker

            _trackers[key] = Tracker(call, rows[0]["number"])
        return _trackers.get(key)


def _drop_stopped() -> None:
    for key in [key for key, tracker in _trackers.items() if tracker.watcher.stopped]:
        del _trackers[key]
