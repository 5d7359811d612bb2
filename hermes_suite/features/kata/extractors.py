"""The functions that a reference can apply to a value: `step1.output.lines()`."""

import ast
import json
import ntpath
import os
import posixpath
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from types import ModuleType
from typing import Any

from ...host.tools.traits import files_hit

_LONGEST_PARSED = 20_000
_GUTTER = re.compile(r"^ *\d+\|", re.MULTILINE)
_URL = re.compile(r"""(?:https?://|\bwww\.)[^\s"'<>\\)\]]*[\w/]""")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+")
_as_json = json.JSONEncoder(ensure_ascii=False).encode
looks_like_yaml = re.compile(r"(?:- )?[\w-]+:\s.*\n *[\w-]+:\s|[\w-]+:\n *- ").match


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else _as_json(value)


@lru_cache(maxsize=256)
def _lines(text: str) -> list[str]:
    return [line.strip().removeprefix("- ") for line in text.splitlines() if line.strip()]


def _field(text: str, label: str) -> str:
    """The value on the first line that reads `label: value` or `label=value`."""
    found = re.search(rf"^[ \t-]*{re.escape(label)} *[:=] *(\S.*)", text, re.MULTILINE)
    if not found:
        raise LookupError(label)
    return found[1].strip()


def _number(text: str) -> int | float:
    return int(text) if re.fullmatch(r"\s*-?\d+\s*", text) else float(text)


@lru_cache(maxsize=256)
def _parse(text: str) -> Any:
    """JSON, a Python literal or YAML. Nothing in it is run."""
    with suppress(ValueError):
        return json.loads(text)
    if len(text) > _LONGEST_PARSED:
        raise ValueError("too long")
    if text[:1] in "[{":
        with suppress(ValueError, SyntaxError, TypeError, MemoryError):
            return json.loads(json.dumps(ast.literal_eval(text)))
    from .yaml_text import read_yaml

    return read_yaml(text, typed=False)


def _paths_like(path: str) -> ModuleType:
    return ntpath if re.match(r"(?:[A-Za-z]:|\.{0,2})\\", path) else os.path


def _found(pattern: re.Pattern[str]) -> Callable[[Any], list[str]]:
    return lambda value: list(dict.fromkeys(pattern.findall(as_text(value).replace("\\n", " "))))


FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "trim": str.strip,
    "lines": _lines,
    "words": str.split,
    "split": lambda text, separator: [part.strip() for part in str.split(text, separator)],
    "after": lambda text, mark: str.split(text, mark, 1)[1],
    "field": _field,
    "unnumbered": lambda text: _GUTTER.sub("", text),
    "name": lambda path: _paths_like(path).basename(path),
    "stem": lambda path: posixpath.splitext(_paths_like(path).basename(path))[0],
    "folder": lambda path: _paths_like(path).dirname(path),
    "without_suffix": lambda path: _paths_like(path).splitext(path)[0],
    "normalized": posixpath.normpath,
    "urls": _found(_URL),
    "emails": _found(_EMAIL),
    "numbers": re.compile(r"\d+(?:\.\d+)*").findall,
    "keys": lambda value: list(dict.keys(value)),
    "hits": files_hit,
    "parse": _parse,
    "number": _number,
    "text": as_text,
}
