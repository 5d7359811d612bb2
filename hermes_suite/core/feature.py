"""A feature is a plain value. Declaring one imports nothing heavy."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .command import Call, Command
from .inbox import Approvals
from .settings import Setting


class Setup(NamedTuple):
    """What a feature needs from outside. It happens only once the owner has said yes."""

    offer: str
    carry_out: Callable[[], None]


class Feature(NamedTuple):
    name: str
    summary: str
    on_by_default: bool
    commands: tuple[Command, ...] = ()
    settings: tuple[Setting[Any], ...] = ()
    handlers: Mapping[type, Any] = {}
    """For each type of event, a function from one to text or None."""
    checks: Mapping[str, Callable[[Call], str]] = {}
    """For `doctor`: each tries something and says what it found, or raises with the fix."""
    approvals: Approvals | None = None
    jobs: Mapping[str, Callable[..., str]] = {}
    """Each gets a `Call`, then the arguments that it was started with."""
    status: Callable[[Call], str] = lambda call: ""
    requires: Mapping[str, str] = {}
    """Importable module, and the requirement that installs it."""
    prompt: str = ""
    """One line for the system prompt, where Hermes hides tools behind a search."""
    setup: Callable[[Call], Setup | None] = lambda call: None
    """For `on` to offer. None when there is nothing left to do."""

    @property
    def toggle(self) -> Setting[bool]:
        return Setting(self.name, self.on_by_default, self.summary)
