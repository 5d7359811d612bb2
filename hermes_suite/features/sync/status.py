"""How the last sync went."""

import json
from contextlib import suppress
from typing import Any

from ...core.files import write_atomically
from ...core.profile import Profile
from .settings import status_file


def read_status(profile: Profile) -> dict[str, Any]:
    """Kept apart from the vault, so that looking never waits for a sync."""
    with suppress(FileNotFoundError, ValueError):  # the next sync writes it anew
        if isinstance(status := json.loads(status_file(profile).read_bytes()), dict):
            return status
    return {}


def write_status(profile: Profile, **fields: Any) -> None:
    status = read_status(profile) | {"format": 1, **fields}
    write_atomically(status_file(profile), json.dumps(status).encode())
