"""Puts questions to the back end that the owner has chosen."""

from collections.abc import Mapping

from ....core.command import Call, Result
from ....core.text import pluralize
from ..conversations import conversation
from ..questions import Judgment, Judgments, Occasion, Question
from ..settings import MODES, backend_of, mode_of


def ask(call: Call, questions: Mapping[str, Question], occasion: Occasion = "asked") -> Judgments:
    judged = Judgments({}, {})
    if questions and is_sent_away(call, occasion):
        from .remote import judge

        judged = judge(call, questions, unasked=occasion != "asked")
    verdicts = {
        name: judged.verdicts.get(name) or _fallback(question, judged.unjudged.get(name, ""))
        for name, question in questions.items()
    }
    return Judgments(verdicts, judged.unjudged)


def is_sent_away(call: Call, occasion: Occasion) -> bool:
    """The uses share one request a turn, which one in shadow must not take from a live one."""
    if backend_of(call.profile) == "local":
        return False
    if occasion == "asked":
        return True
    live = (mode_of(call.profile, use) == "live" for use in MODES if use != "supervision")
    return not conversation(call).turn.requests["unasked"] and (occasion == "live" or not any(live))


def completeness(judged: Judgments) -> Result:
    """The part of a command's result that says what went unjudged."""
    if not judged.unjudged:
        return {}
    reasons = "; ".join(dict.fromkeys(judged.unjudged.values()))
    return {
        "status": "partial",
        "error": f"{pluralize(len(judged.unjudged), 'question')} went unjudged: {reasons}.",
        "unjudged": [{"id": name, "why": why} for name, why in judged.unjudged.items()],
    }


def _fallback(question: Question, failure: str) -> Judgment:
    return question.locally() if question.locally else Judgment(why=failure, source="none")
