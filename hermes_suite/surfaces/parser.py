"""Words to a command and its arguments, the same in a terminal and in a chat."""

import argparse
import textwrap
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, NoReturn, get_args, get_origin

from ..core.command import Command, Parameter
from ..core.dispatcher import Suite
from ..core.errors import UsageError
from ..core.feature import Feature
from ..core.text import did_you_mean

_Formatter = partial(argparse.RawDescriptionHelpFormatter, width=80)


class HelpWanted(Exception):
    """Carries the help text, which the surface prints in its own way."""


class Request(NamedTuple):
    feature: Feature | None
    command: Command
    arguments: dict[str, Any]
    json: bool
    all_profiles: bool


class _Parser(argparse.ArgumentParser):
    def print_help(self, file: object = None) -> NoReturn:
        raise HelpWanted(self.format_help().rstrip())

    def error(self, message: str) -> NoReturn:
        hint = " Put a text in quotation marks." if message.startswith("unrecognized") else ""
        raise UsageError(f"{message[0].upper()}{message[1:]}.{hint} See: {self.prog} --help")


def parse(suite: Suite, program: str, words: Sequence[str]) -> Request:
    shared = [word for word in words if word in ("--json", "--all-profiles")]
    rest = [word for word in words if word not in shared]
    if rest[:1] == ["help"]:
        rest = [*rest[1:], "--help"]
    commands = {command.name: command for command in suite.commands}
    word, path = "".join(rest[:1]), program
    groups: Iterable[Feature] = suite.features
    feature = None if word in commands else next((f for f in groups if f.name == word), None)
    if feature:
        commands, groups = {c.name: c for c in feature.commands if not c.tool_only}, ()
        path = f"{program} {rest.pop(0)}"
    if not rest or rest[0] in ("-h", "--help"):
        raise HelpWanted(_menu(path, commands, groups))
    name = rest.pop(0)
    if name not in commands:
        hint = did_you_mean(name, [*commands, *(group.name for group in groups)])
        raise UsageError(f"There is no command {name!r}.{hint} See: {path} --help")
    parser = _parser(program, f"{path} {name}", commands[name])
    given = vars(parser.parse_intermixed_args([*shared, *rest]))
    as_json, all_profiles = given.pop("json"), given.pop("all_profiles")
    arguments = {key: value for key, value in given.items() if value is not None}
    return Request(feature, commands[name], arguments, as_json, all_profiles)


def _menu(path: str, commands: dict[str, Command], groups: Iterable[Feature]) -> str:
    entries = {name: command.help.partition("\n")[0] for name, command in commands.items()}
    entries |= {f"{feature.name} …": feature.summary for feature in groups}
    width = max(map(len, entries)) + 2
    lines = [f"  {name:<{width}}{summary}" for name, summary in entries.items()]
    more = f"Options and an example: {path} {next(iter(commands))} --help"
    return "\n".join([f"usage: {path} COMMAND", "", *lines, "", more])


def _parser(program: str, path: str, command: Command) -> _Parser:
    parser = _Parser(
        prog=path,
        description=textwrap.fill(" ".join(command.help.split()), 80),
        epilog=f"example:\n  {program} {command.example}",
        formatter_class=_Formatter,
        allow_abbrev=False,
    )
    parser.color = False  # type: ignore[attr-defined]  # Python 3.14 would colour a chat's help
    for parameter in command.parameters:
        _add(parser, parameter)
    parser.add_argument("--json", action="store_true", help="Print one JSON object.")
    parser.add_argument("--all-profiles", action="store_true", help="Run for each profile.")
    return parser


def _add(parser: _Parser, parameter: Parameter) -> None:
    kind, origin = parameter.type, get_origin(parameter.type)
    options: dict[str, Any] = {"help": parameter.help.replace("%", "%%")}
    if kind is bool:
        options |= {"action": "store_true", "default": None}
    elif origin is Literal:
        options["choices"] = get_args(kind)
    elif origin is list and not parameter.positional:
        options |= {"type": _items, "action": "extend", "metavar": "A,B"}
    elif origin is dict:
        options |= {"type": _pairs(get_args(get_args(kind)[1])), "metavar": "KEY=VALUE,…"}
    elif origin is not list:
        options["type"] = kind
    if parameter.positional:
        nargs = "*" if origin is list else None if parameter.required else "?"
        name = parameter.name
        parser.add_argument(name, metavar=name.upper(), nargs=nargs, **options).required = not nargs
    else:
        flag = "--" + parameter.name.replace("_", "-")
        parser.add_argument(flag, required=parameter.required, **options)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _pairs(values: Sequence[str]) -> Callable[[str], dict[str, str]]:
    def pairs(text: str) -> dict[str, str]:
        found, key = {}, ""
        for item in text.split(","):  # a key may itself hold commas
            key, equals, value = (key + item).rpartition("=")
            if equals and value.strip() in values:
                found[key.strip()], key = value.strip(), ""
            else:
                key += equals + value + ","
        if key:
            raise argparse.ArgumentTypeError(f"write KEY=VALUE, with one of {', '.join(values)}")
        return found

    return pairs
