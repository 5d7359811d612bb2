"""Classifies a turn's message and records its effort, off the turn's thread."""

from . import nudges, store, tracker
from .classifier import llm, message_log
from .classifier.labels import Classification, Source
from .goals import current_goals
from .tracker import UNTOLD, FocusTurn, latest
from .translation import RAN, translator

_LONGEST_TURN = 30 * 60


def classify_message(turn: FocusTurn, message: str, answer: str) -> None:
    profile, now = turn.profile, turn.started
    turn.news = translator(profile)(RAN) if store.mark(profile, UNTOLD) else ""
    turn.goals = current_goals(profile)
    if turn.goals:
        turn.number = message_log.enter(
            profile, turn.conversation, message, turn.goals, now, answer
        )
        turn.nudge = nudges.due_nudge(profile, turn.conversation, turn.goals, now)
        tracker.MODEL.add(profile, lambda: _ask(turn))


def _ask(turn: FocusTurn) -> None:
    """At once while the answer could lead to a nudge. Else several share one question."""
    at_least = 1 if nudges.may_nudge(turn.profile, turn.started) else llm.BATCH
    if message_log.settle(turn.profile, turn.goals, turn.started, at_least):
        tracker.LOCAL.add(turn.profile, lambda: _reconsider(turn))


def _reconsider(asked_in: FocusTurn) -> None:
    turn = latest(asked_in.profile, asked_in.conversation) or asked_in
    if turn.number:
        turn.nudge = nudges.due_nudge(turn.profile, turn.conversation, turn.goals, turn.started)


def record_effort(turn: FocusTurn) -> None:
    """What the turn took, and what it showed about its message."""
    if not turn.number:
        return
    seconds = turn.thinking + min(turn.ended - turn.started, _LONGEST_TURN)
    places = [place.resolve() for place in reversed(turn.places)]
    worked_on = next((goal for place in places for goal in turn.goals if goal.holds(place)), None)
    with store.DATABASE.transaction(turn.profile) as db:
        query = "UPDATE messages SET seconds = ?, tokens = ? WHERE id = ?"
        db.execute(query, (seconds, turn.tokens, turn.number))
        if turn.about_focus:
            message_log.excuse(db, turn.number)
            return
        if turn.used_tools:
            message_log.count_as_go_ahead(db, turn.number, turn.goals)
        if worked_on:
            message_log.fill_in(db, turn.number, Classification(worked_on.id, Source.FOLDER))
