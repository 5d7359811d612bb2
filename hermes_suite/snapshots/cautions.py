"""What the owner should know before a restore, beyond the list of changes."""

from collections.abc import Iterator, Sequence

from ..core import settings
from ..core.errors import SuiteError
from ..core.profile import Profile
from ..core.text import join_items
from ..host.home import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import Change
from . import describing
from .links import Links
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
        yield f"Credentials and databases are not stored, so these stay lost: {join_items(gone)}."
    for name, entry in trees.read(vault, source.tree).items():
        if entry.kind == trees.LINK:
            yield f"{name} was a link then, and what it led to is not stored."


def about_links(source: Checkpoint, through: Links, changes: Sequence[Change]) -> Iterator[str]:
    for link, target in (source.links or {}).items():
        reached = (c for c in changes if f"{c.path}/".startswith(f"{link}/"))
        if any(not c.after or c.after.kind != trees.LINK for c in reached):
            yield (
                f"{link} is a link, so this is written to {target}."
                if link in through
                else f"{link} was a link to {target} then. It comes back as a copy."
            )


def overfull(vault: Vault, profile: Profile, changes: Sequence[Change]) -> list[str]:
    notes = []
    for path, _, after in changes:
        if path in brain.MEMORY_LIMITS and after:
            key, limit = brain.MEMORY_LIMITS[path]
            as_hermes_counts = brain.memory_file(describing.entries(vault, after))
            size = len(as_hermes_counts.decode(errors="replace"))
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
