"""What earlier commands have left in the terminal's shell.

Hermes starts a new bash for each command, which first reads one file: the login's variables,
functions and aliases at first, and from then on the variables that the last command exported.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from ..internals import loaded
from .parser import parse
from .paths import named_path, real_path

_ENTRY = re.compile(r"(?m)^(?:declare -\w+ (\w+)=?|alias ([^\s=]+)=|([\w.-]+) ?\(\))")
# Set by bash, by Hermes or by the activation of a virtual environment.
_is_routine = re.compile(
    r"_|(?:OLD)?PWD|SHLVL|PS1|(?:GIT_)?PAGER|AI_AGENT|_*(?:HERMES|VIRTUAL_ENV|CONDA|CE_)\w*"
).fullmatch
_DECLARES = ("export", "declare", "typeset", "readonly")
_LONGEST_SOURCED = 100_000

_at_first: WeakKeyDictionary[Any, dict[str, str]] = WeakKeyDictionary()


def remember(task: str, has_run: str = "", folder: Path = Path()) -> None:
    """Takes the shell as it is for its first state. A new one is seen only once it `has_run`."""
    if (shell := _shell(task)) and shell not in _at_first and (now := _entries(shell)):
        assigned = {*_assigned(has_run), *_assigned(_sourced(has_run, folder))}
        own = {name: os.environ[name] for name in assigned & now.keys() & os.environ.keys()}
        _at_first[shell] = {name: now[name] for name in now.keys() - assigned} | own


def changed(task: str) -> list[str]:
    """The names of the variables, functions and aliases that differ from that first state."""
    if not ((shell := _shell(task)) and shell in _at_first and (now := _entries(shell))):
        return []
    first = _at_first[shell]
    names = (*now, *(name for name in first if name.isidentifier()))
    found = {n for n in names if now.get(n) not in (first.get(n), os.environ.get(n, first.get(n)))}
    if _searched(now) == _searched(first):
        found.discard("PATH")
    return sorted(name for name in found if not _is_routine(name))


def activates(step: Sequence[str], folder: Path) -> bool:
    """Whether it is the activation of a virtual environment, and of no other script."""
    match step:
        case ["source" | ".", script]:
            path = named_path(folder, script)
            return path.name == "activate" and _is_environment(path.parent.parent)
    return False


def _shell(task: str) -> Any:
    for module in ("tools.terminal_tool", "tools.terminal_tool_lifecycle"):
        if active := loaded(module, "get_active_env"):
            return active(task or "default")
    return None


def _entries(shell: Any) -> dict[str, str]:
    with suppress(OSError):
        text = Path(getattr(shell, "_snapshot_path", "")).read_text("utf-8", "replace")
        parts = iter(_ENTRY.split(text)[1:])
        return {
            variable or f"{alias or function}()": _value(rest)
            for variable, alias, function, rest in zip(parts, parts, parts, parts, strict=True)
        }
    return {}


def _value(written: str) -> str:
    quoted = re.match(r'"((?:[^"\\]++|\\.)*+)"', written, re.DOTALL)
    return re.sub(r"\\(.)", r"\1", quoted[1]) if quoted else written.partition("\n")[0]


def _assigned(script: str) -> Iterator[str]:
    """For good, and not for one program, as in `LANG=C sort`."""
    for step in parse(script):
        if not step.argv or step.program in _DECLARES:
            yield from re.findall(r"\b(\w++)\+?=", " ".join((*step.variables, *step.argv)))


def _sourced(command: str, folder: Path) -> str:
    texts = [""]
    for step in parse(command):
        place = real_path(folder, step.folder)
        if (
            step.argv[:1] in (("source",), (".",))
            and step.operands
            and not activates(step.argv, place)
        ):
            path = named_path(place, step.operands[0])
            with suppress(OSError):
                if path.is_file() and path.stat().st_size < _LONGEST_SOURCED:
                    texts.append(path.read_text("utf-8", "replace"))
    return "\n".join(texts)


def _searched(entries: dict[str, str]) -> list[str]:
    folders = dict.fromkeys(entries.get("PATH", "").split(":"))
    return [folder for folder in folders if not _is_environment(real_path(Path(), folder).parent)]


def _is_environment(folder: Path) -> bool:
    return any(os.path.lexists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
