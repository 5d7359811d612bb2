"""A reference names an input or a part of an earlier result: `{{step1.files[0].stem()}}`."""

import ast
import json
import ntpath
import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

from ...host.tools.traits import files_hit

Scope = Mapping[str, Any]
"""The inputs, each finished step as `stepN`, and a loop's `item`."""

BRACES = "braces"
"""`{{braces}}` is two opening braces, for text that only looks like a reference."""

_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_LINK = re.compile(
    rf"\.(?P<function>\w+)\((?P<given>{_STRING})?\)|\.(?P<key>\w+)"
    rf"|\[(?:(?P<index>0|-?[1-9]\d{{0,8}}|{_STRING})|\*)\]"
)
_REFERENCE = re.compile(rf"\{{\{{ *(?P<root>[A-Za-z_]\w*)(?P<links>(?:{_LINK.pattern})*) *\}}\}}")


class Unfillable(Exception):
    """A step's arguments cannot be made from the values at hand."""


class _Link(NamedTuple):
    """A function with what it is given, or a key, or with neither, every item."""

    function: str | None
    given: list[str]
    key: Any


class Reference(NamedTuple):
    root: str
    links: str = ""

    def __str__(self) -> str:
        return f"{{{{{self.root}{self.links}}}}}"

    def then(self, link: str) -> "Reference":
        return Reference(self.root, self.links + link)

    @property
    def functions(self) -> Sequence[str]:
        return _functions(self.links)

    def value(self, scope: Scope) -> Any:
        try:
            return _follow(scope[self.root], _links(self.links))
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise Unfillable(f"{self} is not there") from error


@lru_cache(maxsize=4096)
def key_link(key: str) -> str:
    return f".{key}" if re.fullmatch(r"\w+", key) else f"[{json.dumps(key, ensure_ascii=False)}]"


@lru_cache(maxsize=4096)
def parts(template: str) -> tuple[str | Reference, ...]:
    found: list[str | Reference] = []
    end = 0
    for match in _REFERENCE.finditer(template):
        reference = "{{" if match["root"] == BRACES else Reference(match["root"], match["links"])
        found += [template[end : match.start()], reference]
        end = match.end()
    return tuple(part for part in (*found, template[end:]) if part != "")


def sole(template: Any) -> Reference | None:
    """A template that is one reference and nothing else keeps the type of its value."""
    found = parts(template) if isinstance(template, str) else ()
    return found[0] if len(found) == 1 and isinstance(found[0], Reference) else None


def literal(value: Any) -> Any:
    """The template that gives exactly `value`."""
    if isinstance(value, dict):
        return {key: literal(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [literal(inner) for inner in value]
    if isinstance(value, str) and "{{" in value:
        return _REFERENCE.sub(lambda found: str(Reference(BRACES)) + found[0][2:], value)
    return value


def references(template: Any) -> Iterator[Reference]:
    if isinstance(template, str):
        yield from (part for part in parts(template) if isinstance(part, Reference))
    elif isinstance(template, dict | list):
        for inner in template.values() if isinstance(template, dict) else template:
            yield from references(inner)


@lru_cache(maxsize=4096)
def _links(text: str) -> Sequence[_Link]:
    return [
        _Link(
            link["function"],
            [json.loads(link["given"])] if link["given"] else [],
            json.loads(link["index"]) if link["index"] else link["key"],
        )
        for link in _LINK.finditer(text)
    ]


@lru_cache(maxsize=4096)
def _functions(text: str) -> Sequence[str]:
    return [link["function"] for link in _LINK.finditer(text) if link["function"]]


def _follow(value: Any, links: Sequence[_Link]) -> Any:
    for number, (function, given, key) in enumerate(links):
        if function:
            value = FUNCTIONS[function](value, *given)
        elif not isinstance(value, dict | list):
            raise TypeError(key)
        elif key is not None:
            value = value[key]
        else:
            items = value.values() if isinstance(value, dict) else value
            return [_follow(item, links[number + 1 :]) for item in items]
    return value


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
    from ...core.yaml_text import from_untrusted_yaml

    return from_untrusted_yaml(text, "text")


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
