"""A feature is a plain value. What is slow to import sits behind a function that imports it."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from .command import Call, Command
from .inbox import Approvals
from .settings import Setting

if TYPE_CHECKING:
    from .events import Handler


class Setup(NamedTuple):
    """What a feature needs from outside. It happens only once the owner has said yes."""

    offer: str
    carry_out: Callable[[], None]


class Doctor(NamedTuple):
    """What `status`, `doctor` and `on` ask of a feature. It must load with no library installed."""

    status: Callable[[Call], str] = lambda call: ""
    checks: Mapping[str, Callable[[Call], str]] = {}
    """Each tries something and says what it found, or raises with the fix."""
    setup: Callable[[Call], Setup | None] = lambda call: None
    """None when there is nothing left to do."""


class ChatAlias(NamedTuple):
    """A chat message that stands for one of the feature's commands."""

    pattern: str
    command: str
    r"""The words after the feature's name, where `\1` is the pattern's first group."""
    steer: str = ""
    """If set, the command runs at once, even during a turn, and the agent is told this."""


class Feature(NamedTuple):
    name: str
    summary: str
    on_by_default: bool
    commands: tuple[Command, ...] = ()
    settings: tuple[Setting[Any], ...] = ()
    handlers: "Callable[[], Iterable[Handler]]" = tuple
    """Called once, at the first event for which the feature is on."""
    doctor: Callable[[], Doctor] = Doctor
    approvals: Callable[[], Approvals] | None = None
    fill_inbox: Callable[[Call], object] | None = None
    """Adds the items for records that have arrived from elsewhere, before the inbox is listed."""
    jobs: Mapping[str, Callable[..., str]] = {}
    """Each gets a `Call`, then the arguments that it was started with."""
    requires: Iterable[str] = ()
    """Modules of `dependencies.LIBRARIES`, without which none of its commands can work."""
    prompt: str = ""
    """One line for the system prompt, where Hermes hides tools behind a search."""
    skill_folder: str = ""
    """In skills/, where it cannot bear the feature's name."""
    chat_aliases: tuple[ChatAlias, ...] = ()
    toolset: str = ""
    """A toolset with this feature's tools alone, for a scheduled job that must have no others."""
    reads_evidence: bool = False
    """Tool calls are recorded in `evidence.ledger` only while such a feature is on."""

    @property
    def toggle(self) -> Setting[bool]:
        return Setting(self.name, self.on_by_default, self.summary)
