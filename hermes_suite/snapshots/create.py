"""Takes a checkpoint, if anything has changed."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..core.profile import Profile
from ..vault.store import Vault
from . import loss_alarm, timeline
from .scanner import Identity, Scan
from .timeline import Checkpoint


class CheckpointOutcome(NamedTuple):
    checkpoint: Checkpoint
    new: bool
    warnings: list[str]
    hard_linked: bool


def take(
    vault: Vault,
    profile: Profile,
    *,
    watched: bool = True,
    written: Mapping[Identity, str] = {},
    entering: Callable[[str], None] = lambda folder: None,
    **fields: Any,
) -> CheckpointOutcome:
    """Needs `vault.publishing`. `fields` are the checkpoint's, such as its cause."""
    last = timeline.head(vault)
    scan = Scan(vault, profile, last, written, entering)
    is_same = last and (last.tree, last.links or {}) == (scan.tree, scan.links)
    if last and is_same and not fields.get("history") and not fields.get("restore"):
        scan.remember()
        return CheckpointOutcome(last, False, [], scan.hard_linked)
    new = Checkpoint(
        timeline.next_name(vault), time.time(), scan.tree, last.tree if last else "", **fields
    )
    if not last:
        new = new._replace(cause="first checkpoint", conversation="")
    elif is_same and not new.restore:
        new = new._replace(cause="history only")
    watch, losses = loss_alarm.find_losses(vault, last if watched else None, new)
    new = new._replace(watch=watch, skipped=scan.skipped, withheld=scan.withheld)
    new = timeline.save(vault, new._replace(excluded=scan.excluded, links=scan.links))
    scan.remember()
    loss_alarm.drop_moot_items(vault, profile, new.tree)
    alarms = [loss_alarm.raise_alarm(vault, profile, new, loss) for loss in losses]
    return CheckpointOutcome(new, True, alarms, scan.hard_linked)


def live_tree(vault: Vault, profile: Profile) -> str:
    """For comparing. No checkpoint is added, so `latest` keeps its meaning."""
    return Scan(vault, profile, timeline.head(vault)).tree
