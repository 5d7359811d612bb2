"""The skills that Hermes would offer in a profile, found without Hermes."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...core import settings
from ...core.errors import UsageError
from ...core.paths import typed_path
from ...core.profile import Profile
from ...core.yaml_text import from_yaml
from ..session import session_field

_NOT_SEARCHED = ("venv", "node_modules", "site-packages", "__pycache__")
_PARTS_OF_A_SKILL = ("references", "templates", "assets", "scripts")
_PLATFORMS = {"macos": "darwin", "windows": "win32"}
_DEEPEST = 6  # which also ends a loop of links
_FRONT_MATTER = re.compile(r"\s*---[^\S\n]*\n(.*?)\n---[^\S\n]*(?:\n|$)", re.DOTALL)


class Skill(NamedTuple):
    name: str
    description: str


def skill_files(profile: Profile) -> dict[str, str]:
    """Each SKILL.md, with a stamp that changes when it does. Of two alike, the first counts."""
    config = settings.section(profile.config, "skills")
    names = ["skills", *_listed(config.get("create_dir")), *_listed(config.get("external_dirs"))]
    found: dict[str, str] = {}
    for name in names:
        with suppress(UsageError, ValueError):  # no path at all
            folder = typed_path(profile.home, os.path.expandvars(name))
            found.update(_files_under(str(folder), _DEEPEST))
    return found


def disabled(profile: Profile) -> frozenset[str]:
    """Everywhere, or on the messaging platform of the turn in progress."""
    config = settings.section(profile.config, "skills")
    platform = os.environ.get("HERMES_PLATFORM") or session_field("PLATFORM")
    by_platform = config.get("platform_disabled")
    here = by_platform.get(platform) if isinstance(by_platform, Mapping) else None
    return frozenset(_listed(config.get("disabled")) + _listed(here))


def read(file: Path) -> Skill | None:
    """None if it cannot be read, or is for another system."""
    try:
        text = file.read_text("utf-8-sig", errors="replace")
    except OSError:
        return None
    front = _FRONT_MATTER.match(text)
    fields = _fields(front[1]) if front else {}
    systems = [name.lower() for name in _listed(fields.get("platforms"))]
    if systems and not any(sys.platform.startswith(_PLATFORMS.get(s, s)) for s in systems):
        return None
    lines = (line.strip() for line in text[front.end() if front else 0 :].splitlines())
    first = next((line for line in lines if line and line[0] != "#"), "")
    name, description = fields.get("name") or file.parent.name, fields.get("description") or first
    return Skill(str(name)[:64], str(description)[:1024])


def _fields(front: str) -> Mapping[str, Any]:
    """As Hermes does, takes lines of `key: value` where the whole is not YAML."""
    with suppress(Exception):  # a bad date, tag, key or depth each raises a kind of its own
        if isinstance(fields := from_yaml(front), Mapping):
            return fields
    lines = (line.partition(":") for line in front.splitlines())
    return {key.strip(): value.strip() for key, colon, value in lines if colon}


def _files_under(folder: str, depth: int) -> Iterator[tuple[str, str]]:
    with suppress(OSError), os.scandir(folder) as listing:
        entries = {entry.name: entry for entry in listing}
        if file := entries.get("SKILL.md"):
            found = file.stat()
            yield file.path, f"{found.st_mtime_ns} {found.st_ctime_ns} {found.st_size}"
        skipped = _NOT_SEARCHED + (_PARTS_OF_A_SKILL if file else ())
        for name in sorted(entries) if depth else ():
            if name[0] != "." and name not in skipped and entries[name].is_dir():
                yield from _files_under(entries[name].path, depth - 1)


def _listed(value: object) -> list[str]:
    """`hermes config set` stores a list as the text that was typed."""
    if isinstance(value, str) and value.strip().startswith("["):
        value = [item.strip(" '\"") for item in value.strip().strip("[]").split(",")]
    return [str(item).strip() for item in (value if isinstance(value, list) else [value]) if item]
