"""A feature is a plain value. Declaring one imports nothing heavy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .command import Call, Command
from .events import Event
from .settings import Setting


@dataclass(frozen=True)
class Feature:
    name: str
    summary: str
    on_by_default: bool
    commands: tuple[Command, ...] = ()
    settings: tuple[Setting[Any], ...] = ()
    handlers: Mapping[type[Event], Callable[[Any], str | None]] = field(default_factory=dict)
    checks: Mapping[str, Callable[[Call], str]] = field(default_factory=dict)
    """For `doctor`: each tries something and says what it found, or raises with the fix."""
    status: Callable[[Call], str] = lambda call: ""
    requires: Mapping[str, str] = field(default_factory=dict)
    """Importable module, and the requirement that installs it."""
    prompt: str = ""
    """One line for the system prompt, where Hermes hides tools behind a search."""

    @cached_property
    def toggle(self) -> Setting[bool]:
        return Setting(self.name, self.on_by_default, self.summary)
