"""A command is a typed function. Every surface derives its form from the signature."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    NamedTuple,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from .errors import UsageError
from .profile import Profile

if TYPE_CHECKING:
    from .dispatcher import Suite

_LARGEST_NUMBER = 10**12

Result = dict[str, Any]
Progress = Callable[[str, float | None], None]
"""Told what is being done and, where known, how much of it (0 to 1) is finished."""


class Caller(Enum):
    OWNER = "owner"
    AGENT = "agent"
    GUEST = "guest"


class Call(NamedTuple):
    """Who is asking, and from where."""

    suite: "Suite"
    profile: Profile
    cwd: Path
    caller: Caller
    conversation: str = ""
    progress: Progress = lambda doing, fraction: None
    ask: Callable[[str], bool] = lambda preview: False
    """Shows a preview and asks whether to go ahead. False where no one can answer."""
    session: str = ""
    task: str = ""
    """Hermes's own ids, for `host/`. Unlike `conversation`, a subagent has its own."""


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]


class Verbatim(str):
    """Lines that must not be wrapped, such as a diff's."""


View = Iterable[str | Table]
"""A result as people read it: paragraphs and tables, which a surface lays out."""


class Tool(NamedTuple):
    """Offers a command to the agent, with only the named parameters."""

    name: str
    description: str
    parameters: tuple[str, ...]


class Parameter(NamedTuple):
    name: str
    type: Any
    help: str
    required: bool
    positional: bool


class Command(NamedTuple):
    """The owner's, unless `tool` lends it to the agent or `guests` opens it to anyone."""

    function: Callable[..., Result]
    show: Callable[[Result], View]
    example: str
    tool: Tool | None = None
    guests: bool = False
    terminal_only: bool = False
    tool_only: bool = False
    guarded: bool = False
    """Restores, approves or deletes, so it never runs at the bidding of an agent."""

    @property
    def name(self) -> str:
        return self.function.__name__.rstrip("_")

    @property
    def help(self) -> str:
        return self.function.__doc__ or ""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """Everything after the `Call`. `**options: Unpack[SomeTypedDict]` adds its keys."""
        # Not with `inspect`, whose import takes a tenth of a quick command's time.
        function, found = self.function, list[Parameter]()
        positional = function.__code__.co_varnames[: function.__code__.co_argcount]
        for name, hint in list(function.__annotations__.items())[1:-1]:
            if not hasattr(hint, "__metadata__"):  # an Unpack
                hints = get_type_hints(get_args(hint)[0], include_extras=True)
                found += [_parameter(key, inner) for key, inner in hints.items()]
            else:
                required = name not in (function.__kwdefaults__ or ())
                found.append(_parameter(name, hint, required, name in positional))
        return tuple(found)

    def __call__(self, call: Call, arguments: Mapping[str, Any]) -> Result:
        for name, value in arguments.items():
            if isinstance(value, int) and abs(value) > _LARGEST_NUMBER:
                raise UsageError(f"{name} is out of range. Give at most {_LARGEST_NUMBER:,}.")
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
    *, show: Callable[[Result], View], example: str, tool: Tool | None = None, **marks: bool
) -> Callable[[Callable[..., Result]], Command]:
    return lambda function: Command(function, show, example, tool, **marks)


def agent_tool(
    name: str, description: str, parameters: tuple[str, ...]
) -> Callable[[Callable[..., Result]], Command]:
    """A command that only the agent has."""
    tool = Tool(name, description, parameters)
    return command(show=lambda result: (), example="", tool=tool, tool_only=True)


def show_summary(result: Result) -> View:
    yield result["summary"]


Yes = Annotated[bool, "Go ahead without asking."]


def unconfirmed(preview: str) -> Result:
    error = "Nothing was changed. To go ahead, run it again with --yes."
    return {"status": "error", "error": error, "preview": preview}
