"""config.yaml without its secrets. The rest keeps its exact text."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from ...core.redaction import MARK, is_secret_name, redact

KeyPath = tuple[str | int, ...]

COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")
UNREADABLE = "# (the file was not valid YAML)\n"

_SECRET_SECTIONS = re.compile(
    r"(?i)(?:\w+_)?(?:api_?keys?|tokens?|secrets?|passwords?|credentials?|basic_auth|headers|env)"
).fullmatch
# An empty value, a switch, a mode, a key press and a reference such as ${TOKEN} give nothing away.
_HARMLESS = re.compile(
    r"(?i)|~|null|none|true|false|oauth|basic|bearer|enter|(?:ctrl|alt|shift|cmd)\+\w+"
    r"|(?:Bearer )?\$\{[\w:]+\}"
).fullmatch
# Nor do these, unless the value's own name says otherwise.
_PLAINLY_A_SETTING = re.compile(
    r"\d{1,5}|[~.]?(?:/[\w.-]{0,24})+|debug|info|error|production|[A-Z]+(?:_[A-Z]+)+"
).fullmatch
_LEFT_OUT = "# (a line that was not valid YAML is left out)"
_MOST_BAD_LINES, _MOST_VALUES = 20, 20_000


class Scalar(NamedTuple):
    path: KeyPath
    start: int
    end: int
    value: str
    secret: bool


def without_secrets(content: bytes) -> bytes:
    text, scalars = parsed(content)
    pieces, at = [], 0
    for scalar in sorted(
        {s.start: s for s in sorted(scalars, key=lambda s: s.secret)}.values(),
        key=lambda s: s.start,
    ):
        value = json.dumps(MARK) if scalar.secret else text[scalar.start : scalar.end]
        pieces += [_without_secret_comments(text[at : scalar.start]), value]
        at = scalar.end
    return "".join([*pieces, _without_secret_comments(text[at:])]).encode()


def parsed(content: bytes) -> tuple[str, list[Scalar]]:
    """The text, less the lines that keep it from parsing: their secrets could not be told apart."""
    lines = content.decode(errors="replace").split("\n")
    for _ in range(_MOST_BAD_LINES):
        text = "\n".join(lines)
        try:
            root = YAML(typ="safe", pure=True).compose(text)
            if root is None or isinstance(root, MappingNode):
                scalars = list(islice(_scalars(text, root, (), False, False), _MOST_VALUES))
                if len(scalars) < _MOST_VALUES:  # aliases can multiply without end
                    return text, scalars
            break
        except (YAMLError, RecursionError) as error:
            if (bad := _line_at_fault(lines, error)) is None:
                break
            lines[bad] = _LEFT_OUT
    return UNREADABLE, []


def _line_at_fault(lines: list[str], error: Exception) -> int | None:
    """An open bracket or quote is noticed only lines later."""
    opened = re.search("flow|quoted|simple key", str(getattr(error, "context", "")))
    if not (mark := getattr(error, "context_mark" if opened else "problem_mark", None)):
        return None
    noticed = min(int(mark.line), len(lines) - 1)
    unclosed = (
        n
        for n in range(noticed, -1, -1)
        if re.fullmatch(r"""[^#]*: +(?:"[^"]*|'[^']*)""", lines[n])
    )
    bad = next(unclosed, noticed)
    return None if lines[bad] == _LEFT_OUT else bad


def _scalars(text: str, node: Any, path: KeyPath, named: bool, inside: bool) -> Iterator[Scalar]:
    """`named`: its own key or flag is a secret's. `inside`: a section around it holds secrets."""
    if isinstance(node, MappingNode):
        inside = inside or bool(path and _SECRET_SECTIONS(str(path[-1])))
        for key, value in node.value:
            name = str(key.value)
            yield from _scalars(text, value, (*path, name), bool(is_secret_name(name)), inside)
    elif isinstance(node, SequenceNode):
        inside, flag = inside or bool(_SECRET_SECTIONS(str(path[-1]))), ""
        for index, item in enumerate(node.value):
            after_flag = flag.startswith("-") and bool(is_secret_name(flag.lstrip("-")))
            # -p also names a port or a package, and -u a user alone.
            short = re.fullmatch(
                r"-p (?![\d:]+$)[^/]+|(?:-u|--user) \S+:.+", f"{flag} {item.value}"
            )
            yield from _scalars(
                text, item, (*path, index), named or after_flag or bool(short), inside
            )
            flag = str(item.value)
    elif isinstance(node, ScalarNode):
        written, value = text[node.start_mark.index : node.end_mark.index], node.value
        anchor = re.match(r"&\S+\s+", written)
        suspect = named or (inside and not _PLAINLY_A_SETTING(value)) or redact(value) != value
        start = node.start_mark.index + (anchor.end() if anchor else 0)
        end = node.start_mark.index + len(written.rstrip())
        yield Scalar(path, start, end, value, suspect and not _HARMLESS(value))


def _without_secret_comments(text: str) -> str:
    return COMMENT.sub(lambda comment: redact(comment[0]), text)
