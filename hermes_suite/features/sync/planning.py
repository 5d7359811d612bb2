"""What a sync would do: this device's edits go into the shared state, and the rest comes back."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from fnmatch import fnmatch
from typing import NamedTuple

from ...host.files import brain
from ...snapshots.describing import content
from ...vault import trees
from ...vault.store import Vault
from ...vault.trees import FILE, Change, Entry
from . import holding, text_merge, travelling
from .merging import with_edits
from .replica import Replica
from .settings import EXCLUDE


class Plan(NamedTuple):
    home: str
    """The tree that was scanned."""
    base: str
    shared: str
    """The shared state, with what is outgoing."""
    outgoing: list[Change]
    incoming: list[Change]
    held_out: dict[Change, str]
    held_in: dict[Change, str]
    clashes: dict[Change, str]
    """Held too, but no approval releases them."""

    @property
    def held(self) -> dict[Change, str]:
        return self.held_out | self.held_in

    def only(self, kind: str) -> "Plan":
        """With only the held changes of one of `KINDS`."""
        out, into = (
            {c: why for c, why in held.items() if _kind(c) == kind}
            for held in (self.held_out, self.held_in)
        )
        return self._replace(held_out=out, held_in=into)


KINDS = ("code", "settings", "memory", "deletions")
"""Each is approved by itself."""


def _kind(change: Change) -> str:
    if change.path.startswith(f"{travelling.CONFIG}/"):
        return "settings"
    if change.path in brain.MEMORY_LIMITS:
        return "memory"
    return "code" if change.after and change.path != "SOUL.md" else "deletions"


def digest(changes: Collection[Change]) -> str:
    return hashlib.sha256(repr(sorted(changes)).encode()).hexdigest()


def plan(replica: Replica, released: Collection[Change] = (), take_back: bool = False) -> Plan:
    """`released` may go out. With `take_back`, the remote's version replaces what may not."""
    vault, base, travels = replica.vault, replica.state.base, _travels(replica)
    home = travelling.scan(replica)
    here = travelling.view(replica, home)
    edits = list(trees.file_changes(vault, base, here, travels))
    held_out = _holds(edits, holding.mass_deletion(vault, edits, here), released)
    if any(c.path in brain.MEMORY_LIMITS for c in held_out) and not any(
        trees.lookup(vault, here, kind) for kind in ("memories", "skills")
    ):
        base, held_out = "", {}  # wiped, so it starts again as a new device
        edits = list(trees.file_changes(vault, base, here, travels))
    unsent = {change.path for change in held_out}
    learnt = [
        _with_new_entries(vault, c)
        for c in held_out
        if take_back and c.after and c.path in brain.MEMORY_LIMITS
    ]
    held_out = {} if take_back else held_out
    edits = [change for change in edits if change not in held_out]
    before = replica.commits.state(replica.state.clock)
    outgoing = [change for change in edits if change.path not in unsent] + learnt
    sent = {change.path: change.after for change in outgoing}
    shared = with_edits(vault, base, before, sent) if sent else before
    kept_back = {change.path for change in held_out}
    offered = [
        c for c in trees.file_changes(vault, here, shared, travels) if c.path not in kept_back
    ]
    clashes = _holds(offered, holding.name_clashes(vault, offered, here), ())
    offered = [change for change in offered if change not in clashes]
    held_in = _holds(offered, holding.incoming(replica, offered, here, shared), ())
    incoming = [change for change in offered if change not in held_in]
    base = trees.edited(vault, base, {change.path: change.after for change in edits})
    return Plan(
        home,
        base,
        shared,
        outgoing if shared != before else [],
        incoming,
        held_out,
        held_in,
        clashes,
    )


def _with_new_entries(vault: Vault, loss: Change) -> Change:
    """A memory as it was before a loss, and what has been written since."""
    text = text_merge.entries(b"", content(vault, loss.before), content(vault, loss.after))
    return loss._replace(after=Entry(FILE, 0o600, len(text), vault.put(text)))


def _holds(
    changes: list[Change], reasons: Mapping[str, str], released: Collection[Change]
) -> dict[Change, str]:
    return {c: reasons[c.path] for c in changes if c.path in reasons and c not in released}


def _travels(replica: Replica) -> Callable[[str], bool]:
    patterns = [f"*/{pattern.strip('/')}" for pattern in replica.profile.get(EXCLUDE)]
    # A part that only a later release knows stays on the remote, as do conflicts.
    known = {path.partition("/")[0] for path in (*brain.KINDS.values(), travelling.CONFIG)}
    return lambda path: (
        path.partition("/")[0] in known and not any(fnmatch(f"/{path}", p) for p in patterns)
    )
