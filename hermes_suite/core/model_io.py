"""A request to the model and its answer, in terms that belong to no provider."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class ToolCall(NamedTuple):
    name: str
    arguments: Mapping[str, Any]
    id: str = ""


class Message(NamedTuple):
    role: str
    """system, user, assistant or tool."""
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    answers: str = ""
    """In a tool's message, the id of the call."""
    images: int = 0
    """Parts that are not text: pictures, sound or documents."""


class OfferedTool(NamedTuple):
    name: str
    description: str
    parameters: Mapping[str, Any]


class Request(NamedTuple):
    model: str
    messages: tuple[Message, ...]
    tools: tuple[OfferedTool, ...]
    most_tokens: int = 0
    """What the answer may take. 0 if the request leaves that to the provider."""
    turn: str = ""
    """The same in all requests that follow one message of the user."""
    step: int = 1
    """1 in a turn's first request. A retry keeps its number."""
    attended: bool = True
    """False in a cron run or a subagent."""


class Answer(NamedTuple):
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()


class Changes(NamedTuple):
    """To this request alone: Hermes's history stays as it is."""

    model: str = ""
    """Another model of the same provider."""
    most_tokens: int = 0
    """A lower limit for that model's answer."""
    results: Mapping[str, str] = {}
    """For the id of a tool's call, a text to send in place of its result."""


class Usage(NamedTuple):
    """In tokens, as the provider counted them. All 0 if it gave no count."""

    sent: int = 0
    received: int = 0
    cached: int = 0
    """The part of `sent` that the provider's cache held."""
