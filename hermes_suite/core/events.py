"""What happens in a conversation, as features see it.

A handler returns text or None, unless its event says otherwise. Each says what the text does.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from .command import Call
from .model_io import Answer, Request, Usage

Running = tuple[tuple[str, str], ...]
"""The conversation and name of each other tool that this process is running in the profile."""


class Turn(NamedTuple):
    questions: tuple[str, ...] = ()
    """The user's latest messages, ending with this turn's."""
    started: float = 0.0
    previous_started: float = 0.0
    """0 if this process did not see that turn."""
    with_owner: bool = False


class TurnStarted(NamedTuple):
    """Text is added to the user's message, for the model."""

    call: Call
    message: str
    running: Running = ()
    attended: bool = True
    """False in a cron run or a subagent."""


class ToolRequested(NamedTuple):
    """Text blocks the call and becomes its result."""

    call: Call
    tool: str
    arguments: Mapping[str, Any]


class ToolStarting(NamedTuple):
    """The tool waits for the handlers. Text is added to its result."""

    call: Call
    tool: str
    arguments: Mapping[str, Any]
    running: Running = ()


class ToolFinished(NamedTuple):
    """Text is added to the tool's result."""

    call: Call
    tool: str
    arguments: Mapping[str, Any]
    result: str = ""
    """Empty if the tool raised."""


class ToolReturned(NamedTuple):
    """Comes before `ToolFinished`. The first text replaces the tool's result."""

    call: Call
    tool: str
    arguments: Mapping[str, Any]
    result: str


class Finishing(NamedTuple):
    """Text sends the agent back to work. Hermes asks only after its file tools changed a file."""

    call: Call
    attempt: int
    """How often it has been sent back in this turn."""


class AnswerReady(NamedTuple):
    """Text is appended to the answer, for the user."""

    call: Call
    answer: str
    turn: Turn


class TurnEnded(NamedTuple):
    """Also after an interruption. Text is ignored."""

    call: Call
    running: Running = ()


class VaultDamaged(NamedTuple):
    """A repair has found damage, and looks again after this. Text is added to its report."""

    call: Call
    packs: Collection[str]
    records: Collection[str]


class Forgotten(NamedTuple):
    """The owner has purged these from the checkpoints. Text says where they still are."""

    call: Call
    paths: Collection[str]
    spellings: Collection[bytes]


class ModelRequested(NamedTuple):
    """The request waits for the handlers, which return an `Answer`, `Changes` or None.

    The first answer stands in for the model's. Without one, the first changes are made.
    """

    call: Call
    request: Request


class ModelAnswered(NamedTuple):
    """Comes before Hermes acts on the answer. Text is ignored."""

    call: Call
    request: Request
    answer: Answer
    usage: Usage
    model: str
    """The one that was asked, after any reroute. Empty if a feature answered."""
    seconds: float


class RerouteFailed(NamedTuple):
    """The other model gave an error, and Hermes is about to try again. Text is ignored."""

    call: Call
    request: Request
    model: str


Event = (
    TurnStarted
    | ToolRequested
    | ToolStarting
    | ToolReturned
    | ToolFinished
    | Finishing
    | AnswerReady
    | TurnEnded
    | VaultDamaged
    | Forgotten
    | ModelRequested
    | ModelAnswered
    | RerouteFailed
)
