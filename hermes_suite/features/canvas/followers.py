"""The plans that this process follows. Each costs a thread, an inotify queue and a connection."""

import time
from threading import Lock

from ...core.command import Call
from ...core.profile import Profile
from .following import Follower
from .settings import database_of
from .store import opened

_MOST_RESTING = 2

_followers: dict[tuple[Profile, str], Follower] = {}
_lock = Lock()


def follower_of(call: Call, trusting: bool = False) -> Follower | None:
    """Of the conversation's open plan, whose watch starts here if this process has none.

    `trusting` takes a live watch's word for it, which can be half a second old.
    """
    follower = _followers.get((call.profile, call.conversation))
    if not (trusting and follower and not follower.watch.stopped):
        follower = _checked(call) if database_of(call.profile).exists() else None
    if follower:
        follower.is_in_a_turn, follower.watch.wanted = True, time.monotonic()
    return follower


def followers_in(profile: Profile) -> dict[str, Follower]:
    """By conversation."""
    every = list(_followers.items())
    return {key[1]: each for key, each in every if key[0] == profile and not each.watch.stopped}


def rest(follower: Follower) -> None:
    """After a turn, only the latest few stay. Another starts with a scan when it is next needed."""
    follower.is_in_a_turn = False
    with _lock:
        watches = (each.watch for each in _followers.values() if not each.is_in_a_turn)
        idle = [w for w in watches if not (w.stopped or w.is_busy or w.writers.subagents)]
        for watch in sorted(idle, key=lambda watch: -watch.wanted)[_MOST_RESTING:]:
            watch.stop()
        _drop_stopped()


def _checked(call: Call) -> Follower | None:
    with _lock, opened(call.profile) as store:
        _drop_stopped()
        key, number = (call.profile, call.conversation), store.number_in(call.conversation)
        if number is None:
            _followers.pop(key, None)
        elif key not in _followers or not _followers[key].watch.holds(store, number):
            _followers[key] = Follower(call, store.plan(number))
        return _followers.get(key)


def _drop_stopped() -> None:
    for key in [key for key, follower in _followers.items() if follower.watch.stopped]:
        del _followers[key]
