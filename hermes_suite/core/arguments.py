"""Checks the arguments that a model or a request sends against a command's parameters."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from .command import Parameter
from .errors import UsageError
from .text import did_you_mean


def validate(
    command: str, parameters: Mapping[str, Parameter], given: Mapping[str, Any]
) -> dict[str, Any]:
    """Strict about names, since Hermes reroutes a call to any tool with a similar one."""
    from pydantic import ValidationError

    usage = f"{command} takes: {', '.join(parameters) or 'no arguments'}."
    arguments = {}
    for name, value in given.items():
        if name not in parameters:
            raise UsageError(f"Unknown argument {name!r}.{did_you_mean(name, parameters)} {usage}")
        if value is None:
            continue
        try:
            arguments[name] = _validator(parameters[name].type).validate_python(value)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, (name, *problem["loc"])))
            raise UsageError(f"{place}: {problem['msg']}. {parameters[name].help}") from error
    for name, parameter in parameters.items():
        if parameter.required and name not in arguments:
            raise UsageError(f"{name} is missing. {usage}")
    return arguments


@lru_cache(maxsize=256)
def _validator(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind, config={"coerce_numbers_to_str": True})
