"""A box as the agent draws it."""

from typing import Literal, NamedTuple

Kind = Literal["work", "question", "note"]


class Sketch(NamedTuple):
    id: str
    title: str | None = None
    files: list[str] | None = None
    check: str | None = None
    after: list[str] | None = None
    kind: Kind | None = None
