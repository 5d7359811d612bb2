"""Questions as requests in Jev's form, each within a limit of bytes."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..questions import Question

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
        return len(encoded(self.body)) + _ENVELOPE <= MOST_BYTES


def encoded(body: Mapping[str, Any]) -> bytes:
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
