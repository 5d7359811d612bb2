"""Puts questions to the back end that the owner has chosen."""

from collections.abc import Mapping

from ...core.command import Call, Result
from ...core.words import counted
from .questions import Judged, Question, Verdict
from .settings import backend_of


def ask(call: Call, questions: Mapping[str, Question], *, unasked: bool = False) -> Judged:
    """`unasked` marks what the suite does of its own accord, which has the smaller budget."""
    judged = Judged({}, {})
    if questions and backend_of(call.profile) != "local":
        from .remote.sending import judge

        judged = judge(call, questions, unasked)
    verdicts = {
        name: judged.verdicts.get(name) or _fallback(question, judged.unjudged.get(name, ""))
        for name, question in questions.items()
    }
    return Judged(verdicts, judged.unjudged)


def completeness(judged: Judged) -> Result:
    """The part of a command's result that says what went unjudged."""
    if not judged.unjudged:
        return {}
    reasons = "; ".join(dict.fromkeys(judged.unjudged.values()))
    return {
        "status": "partial",
        "error": f"{counted(len(judged.unjudged), 'question')} went unjudged: {reasons}.",
        "unjudged": [{"id": name, "why": why} for name, why in judged.unjudged.items()],
    }


def _fallback(question: Question, failure: str) -> Verdict:
    return question.locally() if question.locally else Verdict(why=failure, source="none")
