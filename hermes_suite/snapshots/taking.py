"""Takes a checkpoint, if anything has changed."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..core.profile import Profile
from ..vault.store import Vault
from . import health, timeline
from .scanning import Identity, Scan
from .settings import vault_folder
from .timeline import Checkpoint

JOURNAL = "restore-in-progress"


class Taken(NamedTuple):
    checkpoint: Checkpoint
    new: bool
    warnings: list[str]
    hard_linked: bool


@contextmanager
def opened(profile: Profile) -> Iterator[Vault]:
    """For a command: no pack goes while it runs, and a restore that was cut short is finished."""
    with Vault(vault_folder(profile)) as vault, vault.keeping_packs():
        if (vault.folder / JOURNAL).exists():
            with vault.publishing():
                finish_restore(vault, profile)
        yield vault


def finish_restore(vault: Vault, profile: Profile) -> None:
    """Needs `vault.publishing`."""
    if (vault.folder / JOURNAL).exists():
        from .applying import resume

        resume(vault, profile)


def take(
    vault: Vault,
    profile: Profile,
    *,
    watched: bool = True,
    written: Mapping[Identity, str] = {},
    entering: Callable[[str], None] = lambda folder: None,
    **fields: Any,
) -> Taken:
    """Needs `vault.publishing`. `fields` are the checkpoint's, such as its cause."""
    last = timeline.head(vault)
    scan = Scan(vault, profile, last, written, entering)
    is_same = last and (last.tree, last.links or {}) == (scan.tree, scan.links)
    if last and is_same and not fields.get("history") and not fields.get("restore"):
        scan.remember()
        return Taken(last, False, [], scan.hard_linked)
    new = Checkpoint(
        timeline.next_name(vault), time.time(), scan.tree, last.tree if last else "", **fields
    )
    if not last:
        new = new._replace(cause="first checkpoint", conversation="")
    elif is_same and not new.restore:
        new = new._replace(cause="history only")
    watch, losses = health.follow(vault, last if watched else None, new)
    new = new._replace(watch=watch, skipped=scan.skipped, withheld=scan.withheld)
    new = timeline.save(vault, new._replace(excluded=scan.excluded, links=scan.links))
    scan.remember()
    health.drop_moot_items(vault, profile, new.tree)
    alarms = [health.raise_alarm(vault, profile, new, loss) for loss in losses]
    return Taken(new, True, alarms, scan.hard_linked)


def live_tree(vault: Vault, profile: Profile) -> str:
    """For comparing. No checkpoint is added, so `latest` keeps its meaning."""
    return Scan(vault, profile, timeline.head(vault)).tree
