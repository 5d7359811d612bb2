"""Carries out a plan: commits this device's edits, and writes incoming ones as a restore does."""

from ...core.errors import SuiteError
from ...host.home import brain
from ...snapshots import create, scanner, timeline
from ...snapshots.journal import Outdated, apply, open_vault
from ...vault import trees
from ...vault.trees import SKIPPED, Entry
from . import travelling
from .planning import Plan
from .replica import Replica


def commit(replica: Replica, plan: Plan) -> None:
    """Saved before anything is sent, so that an edit counts once however sending ends."""
    state = replica.state
    if plan.outgoing:
        state.clock = replica.commits.add(state.device, plan.shared, state.clock)
    state.base = plan.base
    replica.save()


def write_incoming(replica: Replica, plan: Plan) -> list[str]:
    """After `commit`. Returns notes for the owner."""
    profile, state = replica.profile, replica.state
    with open_vault(profile) as local:
        edits = {
            path: entry
            and Entry(*entry[:3], local.put_from(replica.vault, entry.id, wanted_soon=True))
            for path, entry in travelling.files_for(replica, plan.home, plan.incoming)
        }
        with local.publishing(), brain.locks_on(profile.home, edits):
            safety = create.take(local, profile, watched=False).checkpoint
            if travelling.scan(replica) != plan.home:
                raise Outdated
            goal = trees.edited(local, safety.tree, edits)
            changes = list(trees.changes(local, safety.tree, goal))
            for path in (c.path for c in changes if c.before and c.before.kind == SKIPPED):
                raise SuiteError(f"{path} is in the way, and has no checkpoint. Move it aside.")
            arrived = {change.path: change.after for change in plan.incoming}
            base = trees.edited(replica.vault, state.base, arrived)
            state.applying = base
            replica.save()
            undo = {"before": safety.id, "conversation": ""}
            try:
                _, notes = apply(
                    local, profile, changes, {"cause": timeline.SYNC, "restore": undo}, {}
                )
            except Outdated:
                scanner.start_afresh(replica.vault)
                raise
    state.base, state.applying = base, ""
    replica.save()
    return notes


def settle(replica: Replica) -> None:
    """After `write_incoming` was cut short. A file counts as taken only if it is exactly that.

    Any other may have been edited before its turn came, and so has to be merged again.
    """
    state, vault = replica.state, replica.vault
    if state.applying:
        with open_vault(replica.profile):  # which finishes the journal
            here = travelling.view(replica, travelling.scan(replica))
        differing = {change.path for change in trees.changes(vault, state.applying, here)}
        planned = trees.file_changes(vault, state.base, state.applying)
        taken = {change.path: change.after for change in planned if change.path not in differing}
        state.base, state.applying = trees.edited(vault, state.base, taken), ""
        replica.save()
