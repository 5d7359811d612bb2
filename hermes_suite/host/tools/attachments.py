"""Where to put a file that the agent is to hand to the user."""

from pathlib import Path

from ...core.files import private_folder
from ...core.profile import Profile


def folder(profile: Profile) -> Path:
    """Hermes sends files from here to any chat, and its gateway clears them after a day."""
    return private_folder(profile.home / "cache" / "documents")


def tag(path: Path) -> str:
    """In an answer, this attaches the file."""
    return f"MEDIA:{path}"
