"""`make generate`: writes plugin.yaml, docs/reference.md and the requirements from the code."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from hermes_suite import __version__
from hermes_suite.catalog import SUITE
from hermes_suite.core import dependencies
from hermes_suite.core.command import Command, Parameter
from hermes_suite.core.settings import PLUGIN_ID, SECTION, Setting
from hermes_suite.host.auth.sender import OWNERS
from hermes_suite.host.home.secrets import DECLARED
from hermes_suite.host.tools.workspace import SHARED_FOLDERS
from hermes_suite.plugin import register

ROOT = Path(__file__).parents[1]
DESCRIPTION = (
    "Check what the agent says against what it did, undo and sync its memory and skills, "
    "prove its plans, trace its numbers, compile its routines and audit papers."
)
SHARED_SETTINGS = OWNERS, SHARED_FOLDERS
_TYPES = {bool: "bool", int: "int", str: "str", tuple: "list"}
# No marker tells musl from glibc. docs/usage.md has the way round.
_ANYWHERE_BUT = {
    dependencies.ANDROID: "sys_platform != 'android' and 'android' not in platform_release",
    dependencies.INTEL_MAC: "(sys_platform != 'darwin' or platform_machine != 'x86_64')",
    dependencies.WINDOWS_ARM: "(sys_platform != 'win32' or platform_machine != 'ARM64')",
}


class _RecordingContext:
    """Stands in for Hermes's `ctx`, and keeps the first argument of each registration."""

    def __init__(self) -> None:
        self.registered: dict[str, list[str]] = {}

    def __getattr__(self, method: str) -> Any:
        def record(name: str = "", *_: object, **__: object) -> None:
            self.registered.setdefault(method, []).append(name)

        return record


def manifest() -> Iterator[str]:
    yield "# Written by `make generate` from the features' declarations."
    yield f"name: {PLUGIN_ID}"
    yield f"version: {__version__}"
    yield f"description: {DESCRIPTION}"
    yield "author: Hermes Suite contributors"
    yield "license: MIT"
    yield 'requires_hermes: ">=0.19"'
    register(context := _RecordingContext())
    for key, kind in (("tools", "tool"), ("hooks", "hook"), ("middleware", "middleware")):
        yield f"provides_{key}:"
        yield from (f"  - {name}" for name in dict.fromkeys(context.registered[f"register_{kind}"]))
    yield "config_schema:"
    own = (s for feature in SUITE.features for s in (feature.toggle, *feature.settings))
    for setting in (*SHARED_SETTINGS, *own):
        yield f"  {setting.key}:"
        yield f"    type: {_TYPES[type(setting.default)]}"
        yield f"    default: {json.dumps(setting.default)}"
        yield f"    description: {json.dumps(setting.help, ensure_ascii=False)}"
    for variable, meaning in DECLARED.items():
        yield f"  {variable.removeprefix('HERMES_SUITE_').lower()}:"
        yield f"    type: secret\n    env: {variable}\n    description: {json.dumps(meaning)}"


def reference() -> Iterator[str]:
    yield "<!-- Written by `make generate` from the features' declarations. -->"
    yield "# Commands and settings\n"
    yield "Type a command after `hermes suite`, `hermes-suite` or, in a chat, `/suite`. Each also"
    yield "takes `--json` and `--all-profiles`. To change a setting:\n"
    yield f"```sh\nhermes config set {'.'.join(SECTION)}.NAME VALUE\n```\n"
    yield "## General\n"
    yield from _section("", SUITE.commands, SHARED_SETTINGS)
    yield "\n### Secrets\n\nAll are optional. Set them in Hermes's .env file or the environment.\n"
    yield from (f"- `{variable}`: {meaning}" for variable, meaning in DECLARED.items())
    for feature in SUITE.features:
        yield f"\n## {feature.name}\n\n{feature.summary}\n"
        settings = feature.toggle, *feature.settings
        yield from _section(f"{feature.name} ", feature.commands, settings)


def _section(
    prefix: str, commands: tuple[Command, ...], settings: tuple[Setting[Any], ...]
) -> Iterator[str]:
    for command in commands:
        if command.tool_only:
            continue
        where = " Terminal only." if command.terminal_only else ""
        yield f"### `{prefix}{command.name}`\n"
        yield f"{' '.join(command.help.split())}{where} Example: `{command.example}`\n"
        if command.parameters:
            yield from (f"- `{_usage(p)}`: {p.help}" for p in command.parameters)
            yield ""
    if tools := [command.tool for command in commands if command.tool]:
        yield "### Agent tools\n"
        yield from (f"- `{tool.name}`: {tool.description}" for tool in tools)
        yield ""
    yield "### Settings\n\n| Name | Default | Meaning |\n|---|---|---|"
    for setting in settings:
        yield f"| `{setting.key}` | `{json.dumps(setting.default)}` | {setting.help} |"


def _usage(parameter: Parameter) -> str:
    value = parameter.name.upper()
    if get_origin(parameter.type) is Literal:
        value = "|".join(get_args(parameter.type))
    if parameter.positional:
        return value if parameter.required else f"[{value}]"
    flag = "--" + parameter.name.replace("_", "-")
    return flag if parameter.type is bool else f"{flag} {value}"


def project() -> list[str]:
    text = (ROOT / "pyproject.toml").read_text("utf-8")
    text = re.sub(r'(?m)^version = ".*"$', f'version = "{__version__}"', text)
    for extra in {library.extra for library in dependencies.LIBRARIES.values()}:
        key, lines = extra or "dependencies", "".join(_requirements(extra))
        text = re.sub(rf"(?ms)^{key} = \[$.*?^\]$", f"{key} = [\n{lines}]", text)
    return text.splitlines()


def _requirements(extra: str) -> Iterator[str]:
    for module, library in dependencies.LIBRARIES.items():
        markers = [_ANYWHERE_BUT[system] for system in library.no_wheel if system in _ANYWHERE_BUT]
        if module in dependencies.ONLY_WHERE:
            markers.insert(0, dependencies.ONLY_WHERE[module][0])
        if library.extra == extra:
            condition = f"; {' and '.join(markers)}" if markers else ""
            yield f'    "{library.requirement}{condition}",\n'


def generated() -> dict[Path, str]:
    files = {
        "plugin.yaml": manifest(),
        "docs/reference.md": reference(),
        "pyproject.toml": project(),
    }
    return {ROOT / name: "\n".join(lines) + "\n" for name, lines in files.items()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8", newline="\n")
