"""YAML as plain data: Hermes's config, a user's file, or a tool's result."""

import json
from functools import lru_cache
from typing import Any, Literal

Dialect = Literal["hermes", "1.2", "text"]
"""Hermes reads YAML 1.1, where `off` is false, and a repeated key's last wins. In `text`, every
scalar stays text."""

_DEEPEST = 50
_ADVICE = "Indent with spaces, and put quotes around each {{…}}."


def yaml_reader(quick: bool = False, dialect: Dialect = "hermes") -> Any:
    from ruamel.yaml import YAML

    yaml = YAML(typ="base" if dialect == "text" else "safe", pure=not quick)
    if dialect == "hermes":
        yaml.Constructor, yaml.version = _constructor(), (1, 1)
    return yaml


@lru_cache(maxsize=1)
def _constructor() -> Any:
    from ruamel.yaml.constructor import SafeConstructor

    class Constructor(SafeConstructor):
        def boolean(self, node: Any) -> object:  # Hermes, unlike YAML 1.1, takes y and n for text
            return node.value if len(node.value) == 1 else self.construct_yaml_bool(node)

        def number(self, node: Any) -> object:  # and 1e3 too
            return self.construct_yaml_float(node) if "." in node.value else node.value

        def check_mapping_key(self, *_: Any) -> bool:
            return True

    Constructor.add_constructor("tag:yaml.org,2002:float", Constructor.number)
    Constructor.add_constructor("tag:yaml.org,2002:bool", Constructor.boolean)
    return Constructor


def from_yaml(content: str | bytes, *, quick: bool = True) -> Any:
    """The quick parser refuses some of what is valid, such as `{url: https://example.com}`."""
    from ruamel.yaml.error import YAMLError

    yaml = yaml_reader(quick)
    try:
        return yaml.load(content)
    except YAMLError:
        if not quick:
            raise
    return from_yaml(content, quick=False)


def from_untrusted_yaml(content: str | bytes, dialect: Dialect) -> Any:
    """For text from elsewhere. Raises ValueError, which says what is wrong."""
    from ruamel.yaml.error import YAMLError
    from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent

    yaml, depth = yaml_reader(dialect=dialect), 0
    try:
        for event in yaml.parse(content):
            depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
            if isinstance(event, AliasEvent):  # which can make a short text a huge value
                raise ValueError("It has a YAML alias. Write the value out.")
            if depth > _DEEPEST:
                raise ValueError(f"It is nested more than {_DEEPEST} deep.")
        return _loaded(yaml, content, dialect)
    except (YAMLError, AssertionError) as error:  # the library asserts a `%YAML` line's version
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", None) or "it cannot be read"
        raise ValueError(f"Its YAML is broken{where}: {cause}. {_ADVICE}") from error


def _loaded(yaml: Any, content: str | bytes, dialect: Dialect) -> Any:
    try:
        value = yaml.load(content)
        return json.loads(json.dumps(value)) if dialect == "text" else value
    except (ValueError, TypeError, LookupError, AttributeError) as error:  # a bad key, date or tag
        raise ValueError(f"Its YAML is broken: it cannot be read. {_ADVICE}") from error
