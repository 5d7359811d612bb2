"""Sends the agent back once for a claim that does not hold, and tells the user of what stands."""

import time

from ...core.conversation_state import ConversationState
from ...core.events import AnswerReady, Continue, Correction, Finishing, Footer, Forgotten
from ...evidence import ledger
from ...evidence.observation import Observation
from . import check, store, views
from .case import Case, Finding

_sent_back = ConversationState[float]()
"""When the turn began in which each session was last sent back."""


def send_back(event: Finishing) -> Continue | None:
    call = event.call
    if _sent_back.get(call.profile, call.session) == event.turn.started:
        return None
    case = _case(event)
    if not (flagged := check.flagged(case, findings := check.check(case))):
        return None
    _sent_back.put(call.profile, call.session, event.turn.started)
    _log(event, case, findings)
    return Continue(views.reason_to_go_back(flagged))


def add_footer(event: AnswerReady) -> Footer | None:
    case = _case(event)
    if findings := check.check(case):
        _log(event, case, findings)
    if not (flagged := check.flagged(case, findings)):
        return None
    return Correction(views.footer(flagged), views.note_for_next_turn(flagged))


def forget(event: Forgotten) -> None:
    texts = [spelling.decode(errors="replace") for spelling in event.spellings]
    store.forget(event.call.profile, [*texts, *event.paths], event.conversation)


def _case(event: Finishing | AnswerReady) -> Case:
    def record() -> tuple[list[Observation], list[Observation]]:
        return ledger.of_conversation(event.call), ledger.of_turn(event.call)

    data_is_on = event.call.profile.get(event.call.suite.feature("data").toggle)
    return Case(event.turn.questions, event.answer, record, leaves_analyses=data_is_on)


def _log(event: Finishing | AnswerReady, case: Case, findings: list[Finding]) -> None:
    call, now = event.call, time.time()

    def save() -> None:
        answer = check.to_answer(case, findings, now, call.conversation, event.turn.model)
        store.add(call.profile, answer | {"sent_back": isinstance(event, Finishing)})

    ledger.save_later(call.profile, save)
