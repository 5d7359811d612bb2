"""What happens in a conversation, as features see it.

A handler returns text or None. What the text does is stated on each event.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .command import Call


@dataclass(frozen=True)
class Turn:
    questions: tuple[str, ...] = ()
    """The user's latest messages, ending with this turn's."""
    started: float = 0.0
    previous_started: float = 0.0
    """0 if this process did not see that turn."""


@dataclass(frozen=True)
class Event:
    call: Call


@dataclass(frozen=True)
class TurnStarted(Event):
    """Text is added to the user's message, for the model."""

    message: str


@dataclass(frozen=True)
class ToolRequested(Event):
    """Text blocks the call and becomes its result."""

    tool: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class AnswerReady(Event):
    """Text is appended to the answer, for the user."""

    answer: str
    turn: Turn
