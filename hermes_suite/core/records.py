"""What a feature keeps for the owner on every machine: a metric, a kata, a goal.

Each record is a file of the brain, so checkpoints and sync carry it without knowing the feature.
It can therefore come from another machine or an old checkpoint: a feature validates what it reads,
and keeps its approval of anything that runs in its own database, by digest. Like the rest of the
brain, it goes into an exported profile, so it holds no secret.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from .errors import SuiteError, UsageError
from .files import private_folder, write_atomically
from .profile import Profile

SUFFIX = ".record.json"  # so that none is taken for a credential file, as token.json is
# The same file name on every system, whatever it makes of letter case.
_is_id = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,79}").fullmatch


class Records(NamedTuple):
    kind: str
    version: int = 1
    """Of the format. A record of a newer one is left alone, for the release that can read it."""

    def all(self, profile: Profile) -> dict[str, dict[str, Any]]:
        names = (
            path.name.removesuffix(SUFFIX) for path in self._folder(profile).glob(f"*{SUFFIX}")
        )
        found = {name: self.get(profile, name) for name in sorted(names)}
        return {name: record for name, record in found.items() if record is not None}

    def get(self, profile: Profile, name: str) -> dict[str, Any] | None:
        version, record = self._stored(profile, name) if _is_id(name) else (0, None)
        return record if version <= self.version else None

    def put(self, profile: Profile, name: str, record: Mapping[str, Any]) -> None:
        path = self._path(profile, name)
        if self._stored(profile, name)[0] > self.version:
            raise SuiteError(f"{path} was written by a newer Hermes Suite. Update the plugin.")
        private_folder(path.parent)
        text = json.dumps({"format": self.version, "record": record}, indent=1, ensure_ascii=False)
        write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))

    def remove(self, profile: Profile, name: str) -> None:
        self._path(profile, name).unlink(missing_ok=True)

    def _stored(self, profile: Profile, name: str) -> tuple[int, dict[str, Any] | None]:
        with suppress(FileNotFoundError, ValueError, RecursionError):
            match json.loads(self._path(profile, name).read_bytes()):
                case {"format": int(version), "record": dict(record)}:
                    return version, record
        return 0, None

    def _folder(self, profile: Profile) -> Path:
        return profile.records / self.kind

    def _path(self, profile: Profile, name: str) -> Path:
        if not _is_id(name):
            raise UsageError(
                f"{name!r} cannot be a name here. Use up to 80 small letters, digits, - and _."
            )
        return self._folder(profile) / f"{name}{SUFFIX}"
