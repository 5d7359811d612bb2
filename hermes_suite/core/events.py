"""What happens in a conversation, as features see it, and what a handler may reply."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from .command import Call
from .model_io import Answer, Changes, Request, Usage

Reply = TypeVar("Reply")


class _Text(str):
    """An empty one, which None makes too, is no reply."""

    def __new__(cls, text: str | None) -> Self:
        return super().__new__(cls, text or "")


class Context(_Text):
    """Text for the model, added to the user's message or to a tool's result."""


class Block(_Text):
    """Stops a tool call, and becomes its result."""


class Replace(_Text):
    """Stands in place of a tool's result or of the answer. The first one wins."""


class Continue(_Text):
    """Sends the agent back to work, with this reason."""


class Footer(_Text):
    """Text for the user, under an answer or a command's report."""


class Correction(Footer):
    """A footer that the agent must hear too. It gets the note with the user's next message."""

    note: str

    def __new__(cls, text: str | None, note: str) -> Self:
        footer = super().__new__(cls, text)
        footer.note = note
        return footer


class Handler(NamedTuple):
    event: type
    function: Callable[[Any], Any]
    guards: Callable[[Any], bool] | None = None
    """Which calls are blocked if the function fails."""


@dataclass(eq=False, repr=False)
class Event(Generic[Reply]):
    call: Call
    is_about_stores: ClassVar[bool] = False
    """Whether the ledger and the features that read it get it even while they are off."""

    @classmethod
    def handler(cls, function: Callable[[Self], Reply | None]) -> Handler:
        return Handler(cls, function)


Running = tuple[tuple[str, str], ...]
"""The conversation and name of each other tool that this process is running in the profile."""


class Turn(NamedTuple):
    questions: tuple[str, ...] = ()
    """The user's latest messages, ending with this turn's."""
    started: float = 0.0
    previous_started: float = 0.0
    """0 if this process did not see that turn."""
    with_owner: bool = False
    model: str = ""
    sent_back: int = 0
    """How often the agent has been sent back in it, by features and by Hermes's own gate."""


@dataclass(eq=False, repr=False)
class TurnStarted(Event[Context]):
    message: str
    running: Running = ()
    attended: bool = True
    """False in a cron run or a subagent."""
    is_subagent: bool = False


@dataclass(eq=False, repr=False)
class ToolEvent(Event[Reply]):
    """All events of one tool call share its `call.tool_call_id`."""

    tool: str
    arguments: Mapping[str, Any]


class ToolRequested(ToolEvent[Block]):
    @classmethod
    def guard(
        cls, function: Callable[[Self], Block | None], covers: Callable[[Self], bool]
    ) -> Handler:
        """A handler that protects something: if it fails, the calls that it covers are blocked."""
        return Handler(cls, function, covers)


@dataclass(eq=False, repr=False)
class ToolStarting(ToolEvent[Context]):
    """The tool waits for the handlers."""

    running: Running = ()


@dataclass(eq=False, repr=False)
class ToolReturned(ToolEvent[Replace]):
    """Comes before `ToolFinished`, which sees any replacement."""

    result: str


@dataclass(eq=False, repr=False)
class ToolFinished(ToolEvent[Context]):
    result: str = ""
    """Empty if the tool raised."""


@dataclass(eq=False, repr=False)
class Finishing(Event[Continue]):
    """Hermes asks only after its file tools changed a file, and the host twice a turn at most.

    So a feature that can send the agent back must also handle `AnswerReady`.
    """

    attempt: int
    """How often the agent has been sent back in this turn."""
    answer: str = ""
    turn: Turn = Turn()  # noqa: RUF009


@dataclass(eq=False, repr=False)
class AnswerReady(Event[Footer | Replace]):
    answer: str
    turn: Turn


@dataclass(eq=False, repr=False)
class TurnEnded(Event[None]):
    """Also after an interruption."""

    running: Running = ()


@dataclass(eq=False, repr=False)
class VaultDamaged(Event[Footer]):
    """A repair has found damage, and looks again after this."""

    packs: Collection[str]
    records: Collection[str]


@dataclass(eq=False, repr=False)
class Forgotten(Event[Footer]):
    """The owner has purged these from the vault. A reply says where they still are."""

    paths: Collection[str]
    spellings: Collection[bytes]
    conversation: str = ""
    is_about_stores = True


@dataclass(eq=False, repr=False)
class ModelRequested(Event[Answer | Changes]):
    """The first answer stands in for the model's. Without one, the first changes are made."""

    request: Request


@dataclass(eq=False, repr=False)
class ModelAnswered(Event[None]):
    """Comes before Hermes acts on the answer."""

    request: Request
    answer: Answer
    usage: Usage
    model: str
    """The one that was asked, after any reroute. Empty if a feature answered."""
    seconds: float


@dataclass(eq=False, repr=False)
class RerouteFailed(Event[None]):
    """The other model gave an error, and Hermes is about to try again."""

    request: Request
    model: str
