"""Takes what the owner has forgotten out of the old versions, here and on the remote."""

import shutil
from collections.abc import Iterator

from ...core.events import Forgotten
from ...host.files import brain
from ...snapshots.selecting import Selection
from ...vault import trees
from ...vault.keys import Damaged
from .merging import CONFLICTS
from .replica import Replica
from .settings import sync_folder
from .syncing import sync, visiting
from .travelling import CONFIG, CRON

_TRAVELS_AS = {brain.CONFIG: CONFIG, brain.JOBS: CRON}


def purge(event: Forgotten) -> bool:
    """Gives whether the present version still holds any of it."""
    sync(event.call, send=True, take=False, yes=False)  # its removal, and the purged checkpoints
    with visiting(event.call) as (replica, transfer, _):
        state, commits = replica.state, replica.commits
        shutil.rmtree(sync_folder(replica.profile) / "copies", ignore_errors=True)
        found, present = set(_objects(replica, event)), commits.state(state.clock)
        if found:
            # This list replaces the device's last, so it has what that one had.
            earlier = commits.listed_in(state.heads.get(state.device, {}).get("forgotten", ""))[2]
            state.clock, listed = commits.forget(state.device, state.clock, found.union(earlier))
            transfer.send(forgetting=listed)
        transfer.remote.drop_history()
        return not found.isdisjoint(commits.needed({}, present))


def _objects(replica: Replica, event: Forgotten) -> Iterator[str]:
    vault = replica.vault
    selection = Selection([_TRAVELS_AS.get(path, path) for path in event.paths])
    earlier = ""
    for name in [name for index in vault.indexes.values() for name in index]:
        if event.spellings and any(map(vault.get(name).__contains__, event.spellings)):
            yield name
    for tree in replica.commits.versions(replica.state.clock) if event.paths else ():
        try:
            changes = list(trees.file_changes(vault, earlier, tree))
        except Damaged:  # it has been pruned
            continue
        for path, _, entry in changes:
            in_home = path.split("/", 2)[-1] if path.startswith(f"{CONFLICTS}/") else path
            if entry and entry.size and selection.covers(in_home):
                yield entry.id
        earlier = tree
