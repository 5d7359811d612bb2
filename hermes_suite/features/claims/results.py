"""What the commands return, and the store keeps."""

from typing import Literal, NotRequired, TypedDict

from ...core.command import BaseResult


class ShownCall(TypedDict):
    tool: str
    request: str
    output: str
    """Its end."""


class Claim(TypedDict):
    text: str
    start: int
    end: int
    kind: str
    verdict: Literal["flagged", "confirmed", "unchecked"]
    reason: str
    call: NotRequired[ShownCall]


class Answer(TypedDict):
    id: int
    time: float
    conversation: str
    model: str
    question: str
    text: str
    claims: list[Claim]
    sent_back: bool
    """The agent had to answer again, so this was not its last word."""


class CheckResult(BaseResult):
    flagged: list[Claim]
    confirmed: list[Claim]
    unchecked: list[Claim]


class LogResult(BaseResult):
    answers: list[Answer]


class ModelScore(TypedDict):
    model: str
    answers: int
    with_claims: int
    flagged: int


class HistoryResult(LogResult):
    models: list[ModelScore]
