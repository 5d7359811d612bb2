"""What the scripted model says and does."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .hermes import Hermes
from .model import Json


class Scene(NamedTuple):
    title: str
    files: dict[str, bytes]
    turns: list[Json]
    prepare: Callable[[Hermes], None] = lambda hermes: None


def call(tool: str, /, **arguments: Any) -> Json:
    return {"tool": tool, "args": arguments}


def turn(user: str, *steps: Json | str) -> Json:
    """A step is a `call`, or the answer that ends the turn."""
    return {"user": user, "steps": steps}
