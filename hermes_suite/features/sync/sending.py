"""Sends a device's commits and its head, and replaces the packs that must go."""

import json
import platform
import time
from collections.abc import Collection, Iterable
from typing import Any

from ...host.home import config_keys
from .commits import joined
from .replica import Replica
from .transfer import Transfer

_MOST_FILES = 200
_SMALL_PACK = 4_000_000


class Sender:
    def __init__(self, replica: Replica, transfer: Transfer) -> None:
        self._replica, self._vault, self._state = replica, replica.vault, replica.state
        self._transfer, self._packs = transfer, transfer.packs

    def send(self, prune: bool = False, forgetting: str = "") -> int:
        """Sends what the remote lacks of all that this device knows. Returns the bytes sent.

        `forgetting` is from `Commits.forget`, and this device's heads name it from now on.
        """
        state, known = self._state, set(self._state.on_remote)
        # Two devices that wait for each other must not keep removing what the other sends.
        may_remove = bool(forgetting) or not self._transfer.waiting
        prune = may_remove and (prune or len(self._packs) > _MOST_FILES)
        head, lists = self._new_head(forgetting), self._replica.commits.lists
        is_as_left = known and (known == self._packs if lists else known <= self._packs)
        if prune or forgetting or not is_as_left:
            return self._send_all(head, prune, may_remove)
        if not head:
            state.on_remote = sorted(self._packs)
            return 0
        # A commit in a newer pack may be from a send that was cut short.
        needed = self._replica.commits.needed(state.clock, back_to=self._objects_in(known))
        sent = self._write(needed - self._objects_in(self._packs), head, set(), prune=False)
        self._tidy(needed, always=False)
        return sent

    def _send_all(self, head: dict[str, Any], prune: bool, may_remove: bool) -> int:
        """Checks every recent version against the remote, and replaces the packs that must go."""
        commits, clock = self._replica.commits, self._state.clock
        forgotten = commits.forgotten(clock) if may_remove else set()
        needed = commits.needed(clock, without=forgotten) | commits.lists
        holding = self._holding(forgotten - needed)
        stale = holding & self._packs | (self._stale(needed) if prune else set())
        sent = self._write(needed - self._objects_in(self._packs - stale), head, stale, prune)
        self._tidy(needed, always=bool(stale or holding))
        return sent

    def _new_head(self, forgetting: str) -> dict[str, Any]:
        """Empty if the remote's heads already say all that this device knows."""
        state, own = self._state, self._state.heads.get(self._state.device, {})
        if own and joined(state.clock) == joined(*(h["clock"] for h in state.heads.values())):
            return {}
        number = sum(number for number, _ in state.clock.values())
        return {
            "name": platform.node(),
            "time": time.time(),
            "clock": state.clock,
            "config_version": config_keys.version(self._replica.profile.config),
            "forgotten": forgetting or own.get("forgotten", ""),
            "file": f"{self._replica.prefix}.head.{state.device}.{number:010}",
        }

    def _write(self, objects: set[str], head: dict[str, Any], stale: set[str], prune: bool) -> int:
        vault, state, sealed = self._vault, self._state, {}
        packs = vault.copy(sorted(objects))
        uploads = {self._transfer.name_of(pack): vault.packs / pack for pack in packs}
        if head and head["file"] not in self._transfer.names:
            sealed[head["file"]] = vault.key.seal(json.dumps(head).encode(), head["file"])
        # A cloud folder may carry a deletion faster than a new file, so the last head stays too.
        old_heads = self._transfer.heads.get(state.device, [])[:-1]
        gone = [*map(self._transfer.name_of, stale), *old_heads * (len(old_heads) > 20 or prune)]
        if uploads or sealed or gone:
            self._transfer.remote.write(uploads, sealed, delete=gone)
        state.heads |= {state.device: head} if sealed else {}
        self._packs -= stale
        self._packs.update(packs)
        state.on_remote = sorted(self._packs)
        self._replica.save()
        return sum(
            [*(path.stat().st_size for path in uploads.values()), *map(len, sealed.values())]
        )

    def _objects_in(self, packs: Iterable[str]) -> set[str]:
        return set[str]().union(*(self._vault.indexes[pack] for pack in packs))

    def _holding(self, objects: set[str]) -> set[str]:
        indexes = self._vault.indexes.items()
        return {pack for pack, index in indexes if not index.keys().isdisjoint(objects)}

    def _stale(self, needed: Collection[str]) -> set[str]:
        """The packs to replace. Whoever still needs more of them sees them gone, and sends that."""
        stale = set()
        for pack in self._packs:
            sizes = {name: size for name, (_, size) in self._vault.indexes[pack].items()}
            waste, size = sum(sizes[n] for n in sizes if n not in needed), sum(sizes.values())
            if size < _SMALL_PACK or waste > size / 5:
                stale.add(pack)
        return stale

    def _tidy(self, needed: set[str], always: bool) -> None:
        """Gathers the packs that only this device has into one."""
        state, local = self._state, self._vault.indexes.keys() - self._packs
        if always or len(local) > 32:
            state.views = {}
            self._replica.save()
            needed |= self._replica.commits.needed({}, state.base, state.scanned)
            self._vault.repack(local, needed)
