"""What inputs and results look like, and how a value differs from that."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ...core.errors import UsageError
from ...core.text import did_you_mean
from ...host.tools.traits import HIT_KEYS, is_search_result
from .definition import Kata, Kind, Shape, kind_of

# Other keys are data, such as names, or remarks that come and go.
_is_field = re.compile(r"(?!hint$|warning$|error$|hermes_suite$)[a-z][A-Za-z_]*").fullmatch


def shape_of(values: Sequence[Any], every_key: bool = False) -> Shape:
    """What all the values have in common."""
    kind = _shared(values)
    objects = [item for value in values for item in _objects(value)]
    if kind == "any" or not objects or not all(isinstance(item, dict) for item in objects):
        return Shape(kind)
    keys = [k for k in objects[0] if (every_key or _is_field(k)) and all(k in o for o in objects)]
    if not every_key and is_search_result(objects[0]):
        keys = [key for key in keys if key not in HIT_KEYS]
    return Shape(kind, {key: _shared(item[key] for item in objects) for key in keys})


def surprise_in(result: Any, shape: Shape) -> str:
    """Tools leave out a field now and then, so only the lack of half of them counts."""
    if shape.type not in ("any", kind_of(result)):
        return f"the result is of type {kind_of(result)}, not {shape.type}"
    for item in _objects(result) if shape.fields else ():
        fields = item if isinstance(item, dict) else {}
        missing = [key for key in shape.fields if key not in fields]
        if 2 * len(missing) >= len(shape.fields):
            return f"the result lacks {', '.join(missing)}"
        for key, kind in shape.fields.items():
            if fields.get(key) is not None and kind not in ("any", kind_of(fields[key])):
                return f"{key} in the result is of type {kind_of(fields[key])}, not {kind}"
    return ""


def checked_inputs(kata: Kata, given: Mapping[str, Any]) -> dict[str, Any]:
    takes = f"It takes: {signature(kata) or 'no inputs'}."
    for name in given.keys() - kata.inputs.keys():
        raise UsageError(f"Unknown input {name!r}.{did_you_mean(name, kata.inputs)} {takes}")
    inputs = {name: _converted(given.get(name), shape.type) for name, shape in kata.inputs.items()}
    for name, value in inputs.items():
        shape = kata.inputs[name]
        if value is None:
            raise UsageError(f"The input {name} is missing. {takes}")
        objects = _objects(value) if shape.fields else ()
        whole = all(isinstance(o, dict) and shape.fields.keys() <= o.keys() for o in objects)
        if shape.type not in ("any", kind_of(value)) or not whole:
            raise UsageError(f"The input {name} has the wrong type. {takes}")
    return inputs


def signature(kata: Kata) -> str:
    def described(shape: Shape) -> str:
        return shape.type + f" of {{{', '.join(shape.fields)}}}" * bool(shape.fields)

    return ", ".join(f"{name} ({described(shape)})" for name, shape in kata.inputs.items())


def json_schema(shape: Shape) -> dict[str, Any]:
    def typed(kind: Kind) -> dict[str, Any]:
        return {} if kind == "any" else {"type": kind}

    if not shape.fields:
        return typed(shape.type)
    fields = {"type": "object", "properties": {k: typed(v) for k, v in shape.fields.items()}}
    return {"type": "array", "items": fields} if shape.type == "array" else fields


def _shared(values: Iterable[Any]) -> Kind:
    kinds = set(map(kind_of, values))
    return kinds.pop() if len(kinds) == 1 else "any"


def _objects(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list) else [value]


def _converted(value: Any, kind: Kind) -> Any:
    """Models write numbers and lists as text, and the reverse."""
    if kind == "string" and kind_of(value) == "number":
        return str(value)
    if kind not in ("string", "any") and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value
