"""What a message can be sorted as."""

from enum import StrEnum
from typing import NamedTuple

DETOUR, NEUTRAL, UNSORTED = "detour", "neutral", "unsorted"
NO_GOAL = (DETOUR, NEUTRAL, UNSORTED)
"""Every other label is a goal's id."""


class Source(StrEnum):
    """What decided."""

    WORDS = "words"
    TOPIC = "topic"
    FOLLOW_UP = "follow-up"
    EXAMPLE = "example"
    GUESS = "guess"
    FOLDER = "folder"
    MODEL = "model"
    OWNER = "owner"


class Verdict(NamedTuple):
    label: str
    source: str = ""
    theme: str = ""
    """What a detour is about."""


class Example(NamedTuple):
    text: str
    verdict: Verdict


class Thread(NamedTuple):
    """The subject that a conversation is on."""

    first: int
    """The message that began it."""
    text: str
    """That message, and the latest."""
    verdict: Verdict
    answer: str = ""
    """The agent's last."""
