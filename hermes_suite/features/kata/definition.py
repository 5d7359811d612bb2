"""A kata is data: typed inputs, and tool calls whose arguments are templates."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any, Literal

from ...core.command import Effect
from ...core.errors import SuiteError, UsageError
from ...core.text import did_you_mean
from ...host.tools.traits import HIT_KEYS, is_search_result
from .references import BRACES, FUNCTIONS, Reference, references, sole

MOST_STEPS, MOST_ITEMS, MOST_CHARACTERS = 32, 50, 200_000

Kind = Literal["string", "number", "boolean", "array", "object", "any"]
_KINDS: dict[type, Kind] = {
    str: "string",
    bool: "boolean",
    int: "number",
    float: "number",
    list: "array",
    dict: "object",
}
is_reserved = re.compile(rf"item|{BRACES}|step\d+").fullmatch


class _Strict:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012


@dataclass(frozen=True)
class Shape(_Strict):
    """What a value looks like. `fields` are an object's, or those of each object in an array."""

    type: Kind = "any"
    fields: dict[str, Kind] = field(default_factory=dict)


@dataclass(frozen=True)
class Step(_Strict):
    tool: str
    args: dict[str, Any] = field(default_factory=dict)
    for_each: str | None = None
    effect: Effect = "unknown"
    """The most that the owner allows it."""
    returns: Shape = Shape()

    @property
    def references(self) -> list[Reference]:
        return [*references(self.for_each), *references(self.args)]


@dataclass(frozen=True)
class Kata(_Strict):
    steps: list[Step]
    inputs: dict[str, Shape] = field(default_factory=dict)
    description: str = ""
    cues: list[str] = field(default_factory=list)
    """Words of the requests that it answers."""
    defaults: dict[str, Any] = field(default_factory=dict)

    def as_data(self) -> dict[str, Any]:
        """Without what is empty by default, and in the order that one reads it."""
        data = asdict(self, dict_factory=lambda pairs: {k: v for k, v in pairs if v})
        return {
            key: data[key]
            for key in ("description", "cues", "inputs", "defaults", "steps")
            if key in data
        }


def kind_of(value: Any) -> Kind:
    return _KINDS.get(type(value), "any")


def step_id(index: int) -> str:
    return f"step{index + 1}"


def validated(data: Any) -> Kata:
    """For a definition from a file or from another machine."""
    from pydantic import ValidationError

    try:
        if len(text := json.dumps(data, allow_nan=False)) > MOST_CHARACTERS:
            raise SuiteError(f"It is longer than {MOST_CHARACTERS:,} characters.")
        kata: Kata = _adapter().validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(str(n + 1 if isinstance(n, int) else n) for n in problem["loc"])
        raise SuiteError(f"{place or 'The kata'}: {problem['msg']}.") from error
    except (TypeError, ValueError, RecursionError) as error:
        raise SuiteError(f"It holds a value that JSON lacks ({error}). Quote it.") from error
    if problem_found := next(_problems(kata), ""):
        raise SuiteError(problem_found)
    return kata


def stored(data: dict[str, Any]) -> Kata:
    """For one from the feature's own database, which was validated on its way in."""
    steps = [Step(**s | {"returns": Shape(**s.get("returns", {}))}) for s in data["steps"]]
    inputs = {name: Shape(**shape) for name, shape in data.get("inputs", {}).items()}
    return Kata(
        steps, inputs, data.get("description", ""), data.get("cues", []), data.get("defaults", {})
    )


@cache
def _adapter() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(Kata)


def _problems(kata: Kata) -> Iterator[str]:
    if not 0 < len(kata.steps) <= MOST_STEPS:
        yield f"A kata has 1 to {MOST_STEPS} steps."
    for name in kata.inputs:
        if is_reserved(name) or not re.fullmatch(r"[A-Za-z_]\w*", name):
            yield f"An input cannot be named {name!r}."
    for name in kata.defaults.keys() - kata.inputs.keys():
        yield f"The default for {name!r} names no input."
    for index, step in enumerate(kata.steps):
        if not step.tool:
            yield f"{step_id(index)} needs a tool."
        if step.for_each is not None and not sole(step.for_each):
            yield f"The for_each of {step_id(index)} must be one reference: {{{{step1.files}}}}."
        if step.tool == "terminal" and not isinstance(step.args.get("command"), str):
            yield f"{step_id(index)} needs a command, as text."
        known = {*kata.inputs, *map(step_id, range(index)), *(["item"] if step.for_each else [])}
        for reference in step.references:
            if reference.root not in known:
                yield f"{reference} in {step_id(index)} names no input and no earlier step."
            for name in set(reference.functions) - set(FUNCTIONS):
                yield f"There is no {name}() for {reference}. Use: {', '.join(FUNCTIONS)}."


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
    given = kata.defaults | {name: value for name, value in given.items() if value is not None}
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


def typed_inputs(kata: Kata, words: Sequence[str]) -> dict[str, str]:
    """Each is NAME=VALUE, or just the value where the kata has one input."""
    given = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not (equals and name.isidentifier()):
            if len(kata.inputs) != 1 or len(words) > 1:
                takes = signature(kata) or "no inputs"
                raise UsageError(f"Write each input as NAME=VALUE. It takes: {takes}.")
            name, value = next(iter(kata.inputs)), word
        given[name] = value
    return given


def signature(kata: Kata) -> str:
    def described(name: str, shape: Shape) -> str:
        if name in kata.defaults:
            return f"by default {json.dumps(kata.defaults[name], ensure_ascii=False)}"
        return f"{shape.type} of {{{', '.join(shape.fields)}}}" if shape.fields else shape.type

    return ", ".join(f"{name} ({described(name, shape)})" for name, shape in kata.inputs.items())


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
