"""Where to put a file that the agent is to hand to the user."""

import re
from pathlib import Path

from ...core.files import private_folder
from ...core.profile import Profile


def folder(profile: Profile) -> Path:
    """Hermes sends files from here to any chat, and its gateway clears them after a day."""
    return private_folder(profile.home / "cache" / "documents")


def tag(path: Path) -> str:
    """In an answer, this attaches the file."""
    return f"MEDIA:{path}"


def inert(text: str) -> str:
    """For a file's text that is added to an answer, where a tag or a bare path would attach."""
    text = re.sub(r"(?i)(MEDIA):", r"\1 :", text)
    return re.sub(r"(?<![\w.])(~?|[A-Za-z]:)[/\\](?=\S+\.\w)", "\\1\N{DIVISION SLASH}", text)
