"""The suite's part of a profile's config.yaml: `plugins.entries.hermes-suite.settings`."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from .errors import SuiteError
from .files import write_atomically
from .yaml_text import from_yaml

PLUGIN_ID = "hermes-suite"
SECTION = ("plugins", "entries", PLUGIN_ID, "settings")

# Hermes reads YAML 1.1, where these words are booleans.
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

Value = TypeVar("Value", bool, int, str, tuple[str, ...])


class BrokenConfig(SuiteError):
    """config.yaml cannot be read as settings at all."""


class Setting(Generic[Value]):
    def __init__(
        self, key: str, default: Value, help: str, choices: tuple[str, ...] = (), least: int = 1
    ) -> None:
        self.key, self.help, self.choices, self.least = key, help, choices, least
        self.default: Value = default

    def read(self, config: Path) -> Value:
        return self.parse(stored(config), config)

    def parse(self, values: Mapping[str, Any], config: Path) -> Value:
        value = values.get(self.key)
        if value is None:
            return self.default
        text = str(value).strip().lower()
        if isinstance(self.default, tuple):
            items = value if isinstance(value, list) else str(value).split(",")
            return tuple(filter(None, (str(item).strip() for item in items)))
        if isinstance(self.default, str):
            if not self.choices:
                return str(value).strip()
            # Hermes stores the word `off` as a boolean.
            if (word := "off" if value is False else text) in self.choices:
                return word
            wanted = f"one of {', '.join(self.choices)}"
        elif isinstance(self.default, bool):
            if text in _BOOLEANS:
                return _BOOLEANS[text]
            wanted = "true or false"
        elif text.isdecimal() and len(text) < 19 and int(text) >= self.least:
            return int(text)
        else:
            wanted = "a whole number above 0" if self.least else "a whole number"
        raise SuiteError(f"The setting {self.key} is {value!r}. Make it {wanted} in {config}.")

    def write(self, config: Path, value: Value) -> None:
        """Change one value and keep the rest of the file, comments included."""
        config = config.resolve()  # dotfile managers link config.yaml from elsewhere
        section(config, *SECTION)

        def change(place: Any) -> None:
            for name in SECTION:
                if not place.get(name):
                    place[name] = {}
                place = place[name]
            place[self.key] = value

        mode = config.stat().st_mode & 0o777 if config.exists() else 0o600
        with _as_yaml(config):
            text = edited(_content(config).decode("utf-8-sig"), change)
        write_atomically(config, text.encode(), mode)


def edited(text: str, change: Callable[[Any], None]) -> str:
    """YAML with its document changed, and its comments, quotes and indents as they were."""
    from ruamel.yaml import YAML
    from ruamel.yaml.util import load_yaml_guess_indent

    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n")
    yaml = YAML()
    yaml.preserve_quotes, yaml.width, yaml.allow_duplicate_keys = True, 4096, True
    document, indent, offset = load_yaml_guess_indent(text, yaml=yaml)
    yaml.indent(sequence=indent or 2, offset=offset or 0)
    out = io.StringIO()
    if document is None:  # nothing but comments, which no node carries
        document = {}
        out.write(text.rstrip("\n") + "\n" if text.strip() else "")
    change(document)
    yaml.dump(document, out)
    return out.getvalue().replace("\n", newline)


def parse(config: Path) -> Mapping[str, Any]:
    """The whole of config.yaml. Do not change the result: it is shared."""
    return _parse(config, _content(config))


def section(config: Path, *names: str) -> Mapping[str, Any]:
    return _within(parse(config), config, names)


def _within(found: Mapping[str, Any], config: Path, names: tuple[str, ...]) -> Mapping[str, Any]:
    for name in names:
        found = found.get(name) or {}
        if not isinstance(found, Mapping):
            raise BrokenConfig(f"`{name}` in {config} must hold keys and values. Correct it there.")
    return found


def stored(config: Path) -> Mapping[str, Any]:
    # Most files hold no settings of ours, and parsing one takes longer than most commands.
    content = _content(config)
    return _within(_parse(config, content), config, SECTION) if b"entries" in content else {}


def _content(config: Path) -> bytes:
    try:
        return config.read_bytes()
    except FileNotFoundError:
        return b""


@lru_cache(maxsize=16)
def _parse(config: Path, content: bytes) -> Mapping[str, Any]:
    with _as_yaml(config):
        document = from_yaml(content) or {}
    if not isinstance(document, Mapping):
        raise BrokenConfig(f"{config} must hold keys and values. Correct it there.")
    return cast("Mapping[str, Any]", document)


@contextmanager
def _as_yaml(config: Path) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise BrokenConfig(
            f"Reading {config} needs ruamel.yaml. Use Hermes's own Python, as in: hermes suite"
        ) from error
    except Exception as error:  # the library lets many kinds out, as for a date in month 13
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise BrokenConfig(f"{config} is not valid YAML{where}. Correct it there.") from error
