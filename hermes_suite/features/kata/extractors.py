"""The functions that a reference can apply to a value: `step1.output.lines()`."""

import ast
import json
import posixpath
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ...host.tools.tool_traits import files_hit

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
        with suppress(ValueError, SyntaxError, TypeError):
            return json.loads(json.dumps(ast.literal_eval(text)))
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    if re.search(r"[:-] +\*\w+$", text, re.MULTILINE):
        raise ValueError("an alias can make a short text a huge value")
    try:
        return YAML(typ="base").load(text)
    except YAMLError as error:
        raise ValueError("not YAML") from error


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
    "name": posixpath.basename,
    "stem": lambda path: posixpath.splitext(posixpath.basename(path))[0],
    "folder": posixpath.dirname,
    "without_suffix": lambda path: posixpath.splitext(path)[0],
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
