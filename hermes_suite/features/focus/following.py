"""Follows the owner's turns. On the turn it only takes notes; `background` does the rest."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

from ...core.command import Call
from ...core.profile import Profile
from ...host import launch
from ...host.past.history import speaker_of
from . import background, nudging, store
from .goals import Goal, current
from .sorting.labels import Source, Verdict
from .wording import RAN, speech

_CONVERSATIONS_KEPT = 256
# The time that a person takes over a message counts too, but a break does not.
_THINKING_SECONDS, _LONGEST_TURN = (15, 600), 30 * 60
_UNTOLD = "a run is untold"
_AFTER_A_NUDGE = (
    "[Focus: a note under your last answer offered to park the side topic “{}”. If the user now "
    "agrees, call the focus tool with action park and a self-contained text; if they want no such "
    "notes, with action snooze. Otherwise ignore this.]"
)


@dataclass
class Turn:
    profile: Profile
    conversation: str
    speaker: str
    started: float
    thinking: float
    places: list[Path]
    """The working folder, then the files that the agent names."""
    number: int = 0
    """Of its message, once that is entered."""
    tokens: int = 0
    answer: str = ""
    ended: float = 0.0
    used_tools: bool = False
    about_focus: bool = False
    nudge: nudging.Nudge | None = None
    nudged: nudging.Drift | None = None
    news: str = ""
    goals: list[Goal] = field(default_factory=list)


_turns: dict[tuple[Profile, str], Turn] = {}
"""Each conversation's latest."""
_lock = threading.Lock()


def begin(call: Call, message: str, now: float) -> str | None:
    """Returns what the model must know to make sense of a reply to a nudge."""
    profile, key = call.profile, (call.profile, call.conversation)
    least, most = _THINKING_SECONDS
    with _lock:
        before = _turns.pop(key, None)
        gap = now - before.ended if before else least
        thinking = gap if least < gap < most else least
        speaker = speaker_of(profile, call.session)
        turn = _turns[key] = Turn(profile, call.conversation, speaker, now, thinking, [call.cwd])
        if len(_turns) > _CONVERSATIONS_KEPT:
            del _turns[next(iter(_turns))]
    nudged = before.nudged if before else nudging.unanswered(profile, call.conversation, now)
    answer = before.answer if before else ""
    background.LOCAL.add(profile, lambda: _sort(turn, message, answer))
    return _AFTER_A_NUDGE.format(nudged.theme) if nudged else None


def in_progress(call: Call) -> Turn | None:
    """The owner's turn that this call, or this call's subagent, works for."""
    turn = _turns.get((call.profile, call.conversation))
    return turn if turn and not turn.ended else None


def footer(call: Call, answer: str, now: float) -> str | None:
    """Whatever is ready. A nudge that is not comes under the next answer, if it is still due."""
    if not (turn := _own(call)):
        return None
    turn.answer, lines, profile = answer, [], call.profile
    if (nudge := turn.nudge) and not turn.about_focus and nudging.allowed(profile, now):
        turn.nudged = drift = nudge.drift
        background.LOCAL.add(
            profile, lambda: nudging.record(profile, turn.conversation, drift, now)
        )
        lines.append(nudge.line)
    if turn.news:
        background.LOCAL.add(profile, lambda: store.set_mark(profile, _UNTOLD, ""))
        lines.append(turn.news)
    return "\n".join(lines) or None


def end(call: Call, now: float) -> None:
    if turn := _own(call):
        turn.ended = now
        background.LOCAL.add(call.profile, lambda: _weigh(turn))
        if launch.is_one_shot():
            background.finish()


def tell_of_run(profile: Profile) -> None:
    """Under the owner's next answer, for a run whose message goes to no chat."""
    store.set_mark(profile, _UNTOLD, "yes")


def _own(call: Call) -> Turn | None:
    turn = in_progress(call)
    return turn if turn and turn.speaker == speaker_of(call.profile, call.session) else None


def _sort(turn: Turn, message: str, answer: str) -> None:
    from .sorting import ledger

    profile, now = turn.profile, turn.started
    turn.news = speech(profile)(RAN) if store.mark(profile, _UNTOLD) else ""
    turn.goals = current(profile)
    if turn.goals:
        turn.number = ledger.enter(profile, turn.conversation, message, turn.goals, now, answer)
        turn.nudge = nudging.due(profile, turn.conversation, turn.goals, now)
        background.MODEL.add(profile, lambda: _ask(turn))


def _ask(turn: Turn) -> None:
    """At once while the answer could lead to a nudge. Else several share one question."""
    from .sorting import ledger

    at_least = 1 if nudging.allowed(turn.profile, turn.started) else ledger.BATCH
    if ledger.settle(turn.profile, turn.goals, turn.started, at_least):
        background.LOCAL.add(turn.profile, lambda: _reconsider(turn))


def _reconsider(asked_in: Turn) -> None:
    turn = _turns.get((asked_in.profile, asked_in.conversation), asked_in)
    if turn.number:
        turn.nudge = nudging.due(turn.profile, turn.conversation, turn.goals, turn.started)


def _weigh(turn: Turn) -> None:
    """What the turn took, and what it showed about its message."""
    from .sorting import ledger

    if not turn.number:
        return
    seconds = turn.thinking + min(turn.ended - turn.started, _LONGEST_TURN)
    places = [place.resolve() for place in reversed(turn.places)]
    worked_on = next((goal for place in places for goal in turn.goals if goal.holds(place)), None)
    with store.transaction(turn.profile) as db:
        query = "UPDATE messages SET seconds = ?, tokens = ? WHERE id = ?"
        db.execute(query, (seconds, turn.tokens, turn.number))
        if turn.about_focus:
            ledger.excuse(db, turn.number)
            return
        if turn.used_tools:
            ledger.count_as_go_ahead(db, turn.number, turn.goals)
        if worked_on:
            ledger.fill_in(db, turn.number, Verdict(worked_on.id, Source.FOLDER))
