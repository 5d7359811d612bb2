"""What happens beside the owner's turns, on the threads of `background`."""

from . import background, nudging, store
from .following import UNTOLD, Turn, latest
from .goals import current
from .sorting import asking, ledger
from .sorting.labels import Source, Verdict
from .wording import RAN, speech

_LONGEST_TURN = 30 * 60


def sort(turn: Turn, message: str, answer: str) -> None:
    profile, now = turn.profile, turn.started
    turn.news = speech(profile)(RAN) if store.mark(profile, UNTOLD) else ""
    turn.goals = current(profile)
    if turn.goals:
        turn.number = ledger.enter(profile, turn.conversation, message, turn.goals, now, answer)
        turn.nudge = nudging.due(profile, turn.conversation, turn.goals, now)
        background.MODEL.add(profile, lambda: _ask(turn))


def _ask(turn: Turn) -> None:
    """At once while the answer could lead to a nudge. Else several share one question."""
    at_least = 1 if nudging.allowed(turn.profile, turn.started) else asking.BATCH
    if ledger.settle(turn.profile, turn.goals, turn.started, at_least):
        background.LOCAL.add(turn.profile, lambda: _reconsider(turn))


def _reconsider(asked_in: Turn) -> None:
    turn = latest(asked_in.profile, asked_in.conversation) or asked_in
    if turn.number:
        turn.nudge = nudging.due(turn.profile, turn.conversation, turn.goals, turn.started)


def weigh(turn: Turn) -> None:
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
            ledger.excuse(db, turn.number)
            return
        if turn.used_tools:
            ledger.count_as_go_ahead(db, turn.number, turn.goals)
        if worked_on:
            ledger.fill_in(db, turn.number, Verdict(worked_on.id, Source.FOLDER))
