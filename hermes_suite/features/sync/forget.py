"""Takes what the owner has forgotten out of the old versions, here and on the remote."""

import os
import shutil
from collections.abc import Iterator

from ...core.events import Forgotten
from ...host.home import brain
from ...snapshots.diff import content
from ...vault import trees
from ...vault.keys import Damaged
from . import backup, plan
from .merge import CONFLICTS
from .plan import make_plan
from .portable import CONFIG, CRON
from .replica import Replica
from .settings import BACKUP, sync_folder
from .transfer import Sender, visit

_TRAVELS_AS = {brain.CONFIG: CONFIG, brain.JOBS: CRON}


def purge(event: Forgotten) -> str | None:
    """Gives what still holds any of it."""
    with visit(event.call) as (replica, transfer):
        state, commits, listed = replica.state, replica.commits, ""
        shutil.rmtree(sync_folder(replica.profile) / "copies", ignore_errors=True)
        _commit_its_removal(replica, event)
        if found := set(_objects(replica, event)):
            # This list replaces the device's last, so it has what that one had.
            earlier = commits.listed_in(state.heads.get(state.device, {}).get("forgotten", ""))[2]
            state.clock, listed = commits.forget(state.device, state.clock, found.union(earlier))
        replica.save()
        Sender(replica, transfer).send(forgetting=listed)
        if replica.profile.get(BACKUP):
            backup.send(replica, transfer)
        why = transfer.remote.drop_history()
        if not found.isdisjoint(commits.needed({}, commits.state(state.clock))):
            return "the brain that sync shares"
        return f"sync's remote ({why.rstrip('.')})" if why else None


def _commit_its_removal(replica: Replica, event: Forgotten) -> None:
    """Unless this device's edits would take it to the remote."""
    if event.paths or event.spellings:
        planned = make_plan(replica)
        for path, _, after in planned.outgoing:
            text = os.fsencode(path) + content(replica.vault, after)
            if after and (_is_named(event, path) or any(s in text for s in event.spellings)):
                return
        plan.commit(replica, planned)


def _is_named(event: Forgotten, path: str) -> bool:
    in_home = path.split("/", 2)[-1] if path.startswith(f"{CONFLICTS}/") else path
    return f"{in_home}/".startswith(tuple(f"{_TRAVELS_AS.get(p, p)}/" for p in event.paths))


def _objects(replica: Replica, event: Forgotten) -> Iterator[str]:
    vault, earlier = replica.vault, ""
    vault.flush()
    for name in [name for index in vault.indexes.values() for name in index]:
        if event.spellings and any(map(vault.get(name).__contains__, event.spellings)):
            yield name
    for tree in replica.commits.versions(replica.state.clock) if event.paths else ():
        try:
            changes = list(trees.file_changes(vault, earlier, tree))
        except Damaged:  # it has been pruned
            continue
        for path, _, entry in changes:
            if entry and entry.size and _is_named(event, path):
                yield entry.id
        earlier = tree
