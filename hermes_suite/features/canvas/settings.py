"""What the canvas's light modules share with its heavy ones."""

from pathlib import Path

from ...core.profile import Profile

NAME = "canvas"


def database_of(profile: Profile) -> Path:
    return profile.state / "canvas.db"
