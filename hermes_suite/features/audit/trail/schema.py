"""The form of the entries that `verify` reads. Whoever wrote a trail can also have hashed it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from .storage import Entry

_Number = Annotated[float, Field(ge=-1e150, le=1e150)]


class _Opened(BaseModel):
    files: dict[str, str]


class _Claim(BaseModel):
    quote: str
    page: int


class _Claims(BaseModel):
    claims: list[_Claim]


class _Criterion(BaseModel):
    comparator: Literal["<", "<=", ">", ">=", "within"]
    number: _Number
    tolerance: _Number | None


class _Example(BaseModel):
    case: dict[str, Any]
    value: _Number


class _Design(BaseModel):
    arrays: Annotated[dict[str, str], Field(min_length=1)]
    criterion: _Criterion
    premises: str = ""
    example: _Example | None = None

    @model_validator(mode="after")
    def _search_has_example(self) -> Self:
        if self.premises and not self.example:
            raise ValueError("a search needs an example")
        return self


class _Designed(BaseModel):
    design: _Design


class _Scripts(BaseModel):
    generate: str
    measure: str
    seeds: Annotated[
        list[Annotated[int, Field(ge=0, lt=2**31)]], Field(min_length=2, max_length=100)
    ]


class _Run(BaseModel):
    condition: str
    value: _Number


class _Ended(BaseModel):
    gate: str
    reason: str


class _Worst(BaseModel):
    case: dict[str, Any]
    value: _Number | None
    is_breach: bool
    tried: int


class _Measured(_Ended):
    verdict: Literal["supported", "falsified", "no counterexample", "inconclusive"]
    runs: list[_Run]
    worst: _Worst | None = None


class _Abandoned(_Ended):
    verdict: Literal["inconclusive", "untestable"]


_SHAPES: dict[str, type[BaseModel]] = {
    "claims": _Claims,
    "design": _Designed,
    "scripts": _Scripts,
    "measured": _Measured,
    "abandoned": _Abandoned,
}


def ensure_well_formed(entries: Sequence[Entry]) -> None:
    """Raises ValueError if they are not."""
    _Opened.model_validate(entries[0], strict=True)
    for entry in entries:
        if shape := _SHAPES.get(entry["kind"]):
            shape.model_validate(entry, strict=True)
