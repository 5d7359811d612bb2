"""A command is a typed function. Every surface derives its form from the signature."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Union, Unpack, get_args, get_origin, get_type_hints

from .profile import Profile

if TYPE_CHECKING:
    from .suite import Suite

Result = dict[str, Any]
Progress = Callable[[str, float | None], None]
"""Told what is being done and, where known, how much of it (0 to 1) is finished."""


class Caller(Enum):
    OWNER = "owner"
    AGENT = "agent"
    GUEST = "guest"


@dataclass(frozen=True)
class Call:
    """Who is asking, and from where."""

    suite: "Suite"
    profile: Profile
    cwd: Path
    caller: Caller
    conversation: str = ""
    progress: Progress = lambda doing, fraction: None


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]


View = Iterable[str | Table]
"""A result as people read it: paragraphs and tables, which a surface lays out."""


@dataclass(frozen=True)
class Tool:
    """Offers a command to the agent, with only the named parameters."""

    name: str
    description: str
    parameters: tuple[str, ...]


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Any
    help: str
    required: bool
    positional: bool


@dataclass(frozen=True)
class Command:
    """The owner's, unless `tool` lends it to the agent or `guests` opens it to anyone."""

    function: Callable[..., Result]
    show: Callable[[Result], View]
    example: str
    tool: Tool | None = None
    guests: bool = False
    terminal_only: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__.rstrip("_")

    @property
    def help(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """Everything after the `Call`. `**options: Unpack[SomeTypedDict]` adds its keys."""
        found: list[Parameter] = []
        for spec in list(inspect.signature(self.function).parameters.values())[1:]:
            if get_origin(spec.annotation) is Unpack:
                hints = get_type_hints(get_args(spec.annotation)[0], include_extras=True)
                found += [_parameter(name, hint) for name, hint in hints.items()]
            else:
                required, positional = spec.default is spec.empty, spec.kind < spec.KEYWORD_ONLY
                found.append(_parameter(spec.name, spec.annotation, required, positional))
        return tuple(found)

    def __call__(self, call: Call, arguments: Mapping[str, Any]) -> Result:
        absent = {p.name: None for p in self.parameters if p.positional and not p.required}
        return self.function(call, **{**absent, **arguments})


def _parameter(name: str, hint: Any, required: bool = False, positional: bool = False) -> Parameter:
    """`hint` is `Annotated[type, "help"]`; a type that admits None may be left out."""
    kind, help_text = get_args(hint)
    if get_origin(kind) in (Union, UnionType):
        (kind,) = (option for option in get_args(kind) if option is not NoneType)
        required = False
    return Parameter(name, kind, help_text, required, positional)


def command(
    *,
    show: Callable[[Result], View],
    example: str,
    tool: Tool | None = None,
    guests: bool = False,
    terminal_only: bool = False,
) -> Callable[[Callable[..., Result]], Command]:
    return lambda function: Command(function, show, example, tool, guests, terminal_only)
