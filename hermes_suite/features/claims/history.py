"""Checks the answers in Hermes's history, as they would have been checked at the time."""

import time
from collections.abc import Iterator
from functools import partial

from ...core.command import Call
from ...evidence.observation import Observation
from ...evidence.record import Record
from ...host.history.answers import PastAnswer, PastConversation, conversations
from . import check as checks
from .case import Case, Finding
from .results import Answer, HistoryResult, ModelScore

_MOST_CALLS = 1000


def check(call: Call, days: int | None, last: int) -> HistoryResult:
    since = time.time() - days * 86400 if days else 0
    scores, listed = dict[str, ModelScore](), list[Answer]()
    for conversation in conversations(call.profile):
        call.progress("Checking past answers", None)
        for past, case, findings in _checked(conversation, since):
            empty = ModelScore(model=past.model, answers=0, with_claims=0, flagged=0)
            score = scores.setdefault(past.model, empty)
            flagged = [each for each in findings if each.judgement.verdict == "flagged"]
            score["answers"] += 1
            score["with_claims"] += bool(findings)
            score["flagged"] += bool(flagged)
            if flagged and (len(listed) < last or past.at > listed[-1]["time"]):
                listed.append(checks.to_answer(case, flagged, past.at, conversation.id, past.model))
                listed = sorted(listed, key=lambda answer: -answer["time"])[:last]
    return {
        "models": sorted(scores.values(), key=lambda score: -score["answers"]),
        "answers": [answer | {"id": number} for number, answer in enumerate(listed, 1)],
    }


def _checked(
    conversation: PastConversation, since: float
) -> Iterator[tuple[PastAnswer, Case, list[Finding]]]:
    record, starts = Record(), list[int]()

    def observations(calls: range) -> tuple[list[Observation], list[Observation]]:
        """Calls are read only once an answer makes a claim."""
        for past in conversation.calls[len(starts) : calls.stop]:
            starts.append(len(record.observations))
            result = past.result or '{"error": "it did not return"}'
            record.add(past.tool, past.arguments, result).subagent = past.subagent
        turn = record.observations[starts[calls.start] :] if calls else []
        return record.observations[-_MOST_CALLS:], turn

    for past in conversation.answers:
        if past.at >= since:
            case = Case(past.questions, past.text, partial(observations, past.calls))
            yield past, case, checks.check(case)
