"""Questions and answers in Jev's JSON form, which both remote back ends use."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..questions import Judgment, Question

MOST_BYTES = 32_000
"""Jev takes 32,000 tokens, and no script needs more than one for a byte."""
_ENVELOPE = 1_000  # for the model's name, or the instructions to a chat model
_TEXT_BYTES = 8_000
_OPTION_BYTES = 240


class Batch(NamedTuple):
    names: list[str]
    """The asker's. They stay here, and the questions go as q0, q1 and so on."""
    body: dict[str, Any]

    @property
    def fits(self) -> bool:
        return len(encode(self.body)) + _ENVELOPE <= MOST_BYTES


def encode(body: Mapping[str, Any]) -> bytes:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def batches(questions: Mapping[str, Question]) -> Iterator[Batch]:
    """Only a batch of one question can fail to fit."""
    batch = Batch([], {"state": {}, "questions": {}})
    for name, question in questions.items():
        grown = _with(batch, name, question)
        if batch.names and not grown.fits:
            yield batch
            grown = _with(Batch([], {"state": {}, "questions": {}}), name, question)
        batch = grown
    if batch.names:
        yield batch


def _with(batch: Batch, name: str, question: Question) -> Batch:
    """A text that several questions are about is sent once."""
    keys = {text: key for key, text in batch.body["state"].items()}
    places = [
        f"The {role} is `{keys.setdefault(_clipped(text, _TEXT_BYTES), f't{len(keys)}')}`."
        for role, text in question.about.items()
    ]
    asked: dict[str, Any] = {
        "type": "noul" if question.kind == "yes_no" else question.kind,
        "instructions": " ".join([*places, _clipped(question.asks, _TEXT_BYTES)]),
    }
    criteria = {o: _clipped(text, _OPTION_BYTES) or None for o, text in question.options.items()}
    if question.kind == "score":
        asked["criteria"] = [text or level for level, text in criteria.items()]
    elif criteria:
        asked["criteria"] = criteria
    body = {
        "state": {key: text for text, key in keys.items()},
        "questions": {**batch.body["questions"], f"q{len(batch.names)}": asked},
    }
    return Batch([*batch.names, name], body)


def _clipped(text: str, most: int) -> str:
    """Its start and its end, where requests and tricks tend to be."""
    data = text.encode(errors="replace")
    if len(data) > most:
        data = data[: most * 2 // 3] + b" [...] " + data[-most // 3 :]
    return data.decode(errors="ignore")


_SURE_ENOUGH = 0.5
_RUNNER_UP = 0.15


def verdict_from(question: Question, answer: Any, source: str) -> Judgment | None:
    try:
        if question.kind == "yes_no":
            chance = _within(answer["noul"], 1)
            return Judgment(chance >= 0.5, probability=chance, source=source)
        if question.kind == "score":
            return Judgment(_within(answer["score"], len(question.options) - 1), source=source)
        return _choice(question, answer)._replace(source=source)
    except (LookupError, TypeError, ValueError, AttributeError):
        return None


def _choice(question: Question, answer: Any) -> Judgment:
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
        return Judgment(None, "no option stands out", chance, (chosen, *runners_up))
    return Judgment(chosen, "", chance, runners_up)


def _within(number: Any, most: int) -> float:
    if isinstance(number, bool) or not 0 <= number <= most:
        raise ValueError("out of range")
    return float(number)
