"""config.yaml without its secrets. The rest keeps its exact text."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from ...core.redaction import MARK, is_plain_key, is_secret_name, redact, without_credentials
from ...core.yaml_text import yaml_reader
from .brain import UNREADABLE_CONFIG

KeyPath = tuple[str | int, ...]

COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")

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
    r"|localhost|(?:application|text)/[a-z.+-]+|(?:\d{1,3}\.){3}\d{1,3}(?::\d+)?"
).fullmatch
# In `env` and `headers`, a name that ends so tells where or how, and not who may.
_NAMES_A_SETTING = re.compile(
    r"(?i)(?:.*[_-]|pg)?(?:host(?:name)?|port|server|domain|address|region|zone|user(?:name)?|email"
    r"|name|db|database|schema|table|bucket|project|namespace|dir|directory|folder|path|file|root"
    r"|home|mode|level|env|environment|model|version|format|type|lang|locale|tz|timezone|timeout"
    r"|limit|size|enabled|debug|accept|agent)"
).fullmatch
_PLAIN_URL = re.compile(r"[a-z+]+://[\w.-]+(?::\d+)?(?:/(?:[a-z_-]{0,16}|v?\d{1,2}))*").fullmatch
# -a and -w mostly mean something else, so only a value that looks like a password counts.
_PASSWORD_FLAG = re.compile(
    r"(?:^| )-[aw] ['\"]?(?=\S*\d)(?=\S*[A-Za-z])[^\s/.:$-][^\s/.:]{7,}(?!\S)"
)
_LEFT_OUT = "# (a line that was not valid YAML is left out)"
_MOST_BAD_LINES, _MOST_FROM_ALIASES = 20, 20_000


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


def hidden_by_shape(stored: bytes) -> list[str]:
    """The settings that a stored file lacks although their names do not say so, such as a URL."""
    scalars = parsed(stored)[1] if MARK.encode() in stored else []
    hidden = ([key for key in s.path if isinstance(key, str)] for s in scalars if s.value == MARK)
    return [
        ".".join(keys)
        for keys in hidden
        if not any(is_secret_name(key) or _SECRET_SECTIONS(key) for key in keys)
    ]


def parsed(content: bytes) -> tuple[str, list[Scalar]]:
    """The text, less the lines that keep it from parsing: their secrets could not be told apart."""
    lines = content.decode(errors="replace").split("\n")
    for _ in range(_MOST_BAD_LINES):
        text = "\n".join(lines)
        try:
            root = yaml_reader().compose(text)
            if root is None or isinstance(root, MappingNode):
                most = len(text) + _MOST_FROM_ALIASES  # which can multiply without end
                scalars = list(islice(_scalars(text, root, (), False, False), most))
                if len(scalars) < most:
                    return text, scalars
            break
        except (YAMLError, RecursionError) as error:
            if (bad := _line_at_fault(lines, error)) is None:
                break
            lines[bad] = _LEFT_OUT
    return UNREADABLE_CONFIG, []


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
            before = text[max(0, item.start_mark.index - 200) : item.start_mark.index]
            to_redis = flag == "-a" and re.search("redis|valkey|keydb", before)
            is_password = short or to_redis or _PASSWORD_FLAG.fullmatch(f"{flag} {item.value}")
            is_secret = named or after_flag or bool(is_password)
            yield from _scalars(text, item, (*path, index), is_secret, inside)
            flag = str(item.value)
    elif isinstance(node, ScalarNode):
        written, value = text[node.start_mark.index : node.end_mark.index], node.value
        anchor = re.match(r"&\S+\s+", written)
        name = str(path[-1])
        suspect = (
            (named and (inside or not is_plain_key(name, value)))
            or (inside and not _is_a_setting(path, value))
            or _looks_secret(value)
            or bool(_PASSWORD_FLAG.search(value))
        )
        start = node.start_mark.index + (anchor.end() if anchor else 0)
        end = node.start_mark.index + len(written.rstrip())
        yield Scalar(path, start, end, value, suspect and not _HARMLESS(value))


def _looks_secret(value: str) -> bool:
    """A commit's hash in a local path, as in Hugging Face's cache, is none."""
    is_path = value.startswith(("/", "~/")) and " " not in value
    return (without_credentials(value) if is_path else redact(value)) != value


def _is_a_setting(path: KeyPath, value: str) -> bool:
    """Of a value in a section that holds secrets."""
    is_variable = len(path) > 1 and str(path[-2]).endswith(("env", "headers"))
    is_plain = _NAMES_A_SETTING(str(path[-1])) or _PLAIN_URL(value)
    return bool(_PLAINLY_A_SETTING(value) or (is_variable and is_plain))


def _without_secret_comments(text: str) -> str:
    return COMMENT.sub(lambda comment: redact(comment[0]), text)
