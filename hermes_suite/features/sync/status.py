"""How the last sync went."""

import json
from typing import Any

from ...core.files import write_atomically
from ...core.profile import Profile
from .settings import status_file


def read_status(profile: Profile) -> dict[str, Any]:
    """Kept apart from the vault, so that looking never waits for a sync."""
    file = status_file(profile)
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def write_status(profile: Profile, **fields: Any) -> None:
    status = read_status(profile) | {"format": 1, **fields}
    write_atomically(status_file(profile), json.dumps(status).encode())
