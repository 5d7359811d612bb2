"""What the canvas's light modules share with its heavy ones."""

from pathlib import Path
from typing import Literal, NamedTuple

from ...core.profile import Profile

NAME = "canvas"


def database_of(profile: Profile) -> Path:
    return profile.state / "canvas.db"


Kind = Literal["work", "question", "note"]


class BoxSpec(NamedTuple):
    id: str
    title: str | None = None
    files: list[str] | None = None
    check: str | None = None
    after: list[str] | None = None
    kind: Kind | None = None
