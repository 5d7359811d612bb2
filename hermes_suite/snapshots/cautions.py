"""What the owner should know before a restore, beyond the list of changes."""

from collections.abc import Iterator, Sequence

from ..core import settings
from ..core.errors import SuiteError
from ..core.profile import Profile
from ..core.words import listed
from ..host.files import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import Change
from . import describing
from .timeline import Checkpoint


def not_covered(
    vault: Vault, profile: Profile, source: Checkpoint, changes: Sequence[Change]
) -> Iterator[str]:
    """What someone might expect this restore to bring back."""
    arriving = tuple(f"{c.path}/" for c in changes if c.after and not c.before)
    gone = [
        p for p in source.withheld if p.startswith(arriving) and not (profile.home / p).exists()
    ]
    if gone:
        yield f"Credentials and databases are not stored, so these stay lost: {listed(gone)}."
    for name, entry in trees.read(vault, source.tree).items():
        if entry.kind == trees.LINK:
            yield f"{name} is a link, and what it leads to is not stored."


def overfull(vault: Vault, profile: Profile, changes: Sequence[Change]) -> list[str]:
    notes = []
    for path, _, after in changes:
        if path in brain.MEMORY_LIMITS and after:
            key, limit = brain.MEMORY_LIMITS[path]
            size = len(describing.content(vault, after).decode(errors="replace"))
            if size > limit and size > _configured(profile, key, limit):
                notes.append(
                    f"{path} will be over Hermes's limit. The agent must shorten it to add more."
                )
    return notes


def _configured(profile: Profile, key: str, default: int) -> int:
    try:
        return int(settings.section(profile.config, "memory").get(key, default))
    except (SuiteError, TypeError, ValueError):
        return default
