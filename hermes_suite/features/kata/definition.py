"""A kata is data: typed inputs, and tool calls whose arguments are templates."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any, Literal

from ...core.command import Effect
from ...core.errors import SuiteError
from .extractors import FUNCTIONS
from .references import BRACES, Reference, references, sole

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

    def as_data(self) -> dict[str, Any]:
        """Without what is empty by default, and in the order that one reads it."""
        data = asdict(self, dict_factory=lambda pairs: {k: v for k, v in pairs if v})
        return {key: data[key] for key in ("description", "cues", "inputs", "steps") if key in data}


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
    return Kata(steps, inputs, data.get("description", ""), data.get("cues", []))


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
    for index, step in enumerate(kata.steps):
        if not step.tool:
            yield f"{step_id(index)} needs a tool."
        if step.for_each is not None and not sole(step.for_each):
            yield f"The for_each of {step_id(index)} must be one reference: {{{{step1.files}}}}."
        if step.tool == "terminal" and not isinstance(step.args.get("command"), str):
            yield f"{step_id(index)} needs a command, as text."
        known = {*kata.inputs, *map(step_id, range(index)), *["item"] * bool(step.for_each)}
        for reference in step.references:
            if reference.root not in known:
                yield f"{reference} in {step_id(index)} names no input and no earlier step."
            for name in set(reference.functions) - set(FUNCTIONS):
                yield f"There is no {name}() for {reference}. Use: {', '.join(FUNCTIONS)}."
