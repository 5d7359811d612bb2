"""YAML from a file or a tool's result, as plain data."""

import json
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent

_DEEPEST = 50
_ADVICE = "Indent with spaces, and put quotes around each {{…}}."


def read_yaml(content: str | bytes, typed: bool) -> Any:
    """Unless `typed`, every scalar stays text. Raises ValueError, which says what is wrong."""
    yaml, depth = YAML(typ="safe" if typed else "base", pure=True), 0
    try:
        for event in yaml.parse(content):
            depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
            if isinstance(event, AliasEvent):  # which can make a short text a huge value
                raise ValueError("It has a YAML alias. Write the value out.")
            if depth > _DEEPEST:
                raise ValueError(f"It is nested more than {_DEEPEST} deep.")
        return _loaded(yaml, content, typed)
    except (YAMLError, AssertionError) as error:  # the library asserts a `%YAML` line's version
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", None) or "it cannot be read"
        raise ValueError(f"Its YAML is broken{where}: {cause}. {_ADVICE}") from error


def _loaded(yaml: YAML, content: str | bytes, typed: bool) -> Any:
    try:
        value = yaml.load(content)
        return value if typed else json.loads(json.dumps(value))
    except (ValueError, TypeError, LookupError, AttributeError) as error:  # a bad key, date or tag
        raise ValueError(f"Its YAML is broken: it cannot be read. {_ADVICE}") from error
