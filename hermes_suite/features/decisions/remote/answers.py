"""Reads an answer in Jev's form, and believes none that does not fit its question."""

from typing import Any

from ..questions import Question, Verdict

_SURE_ENOUGH = 0.5
_RUNNER_UP = 0.15


def verdict_from(question: Question, answer: Any, source: str) -> Verdict | None:
    try:
        if question.kind == "yes_no":
            chance = _within(answer["noul"], 1)
            return Verdict(chance >= 0.5, probability=chance, source=source)
        if question.kind == "score":
            return Verdict(_within(answer["score"], len(question.options) - 1), source=source)
        return _choice(question, answer)._replace(source=source)
    except (LookupError, TypeError, ValueError, AttributeError):
        return None


def _choice(question: Question, answer: Any) -> Verdict:
    chances = {option: _within(chance, 1) for option, chance in answer["probabilities"].items()}
    chance = chances[chosen := answer["choice"]]
    rounding = 0.01 + 0.005 * len(chances)
    if chances.keys() - question.options.keys() or chance < max(chances.values()):
        raise ValueError("not the likeliest of the options")
    if abs(sum(chances.values()) - 1) > min(rounding, 0.1):
        raise ValueError("not probabilities")
    others = sorted((o for o in chances if o != chosen), key=lambda option: -chances[option])
    runners_up = tuple(option for option in others if chances[option] >= _RUNNER_UP)
    if chance < _SURE_ENOUGH:
        return Verdict(None, "no option stands out", chance, (chosen, *runners_up))
    return Verdict(chosen, "", chance, runners_up)


def _within(number: Any, most: int) -> float:
    if isinstance(number, bool) or not 0 <= number <= most:
        raise ValueError("out of range")
    return float(number)
