"""Each device's line of commits. The shared state is a function of which commits are known.

So devices that have seen the same commits agree, in whatever order those came, and none has to
publish a merge or win a race.
"""

import json
import math
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ...vault import trees
from ...vault.keys import Damaged, Missing
from ...vault.store import Vault
from .merge import merge_trees

Clock = dict[str, tuple[int, str]]
"""For each device, the number and id of its latest known commit."""

KEPT_SECONDS = 30 * 86_400
_FORGOTTEN_SECONDS = 3600  # for a device that still has it to send it again


class Commit(NamedTuple):
    device: str
    time: float
    tree: str
    clock: Clock


def join_clocks(*clocks: Clock) -> Clock:
    devices = {device for clock in clocks for device in clock}
    return {d: max((c[d][0], c[d][1]) for c in clocks if d in c) for d in sorted(devices)}


def _common(one: Clock, other: Clock) -> Clock:
    return {d: min(one[d], other[d]) for d in one if d in other}


class Commits:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._states: dict[tuple[tuple[int, str], ...], str] = {}
        self.lists: set[str] = set()
        """Of forgotten objects, as the devices' heads name them."""

    def note_lists(self, heads: Iterable[Mapping[str, Any]]) -> None:
        self.lists.update(head["forgotten"] for head in heads if head.get("forgotten"))

    def add(self, device: str, tree: str, clock: Clock) -> Clock:
        name = self._vault.put(json.dumps([device, time.time(), tree, clock]).encode())
        return join_clocks(clock, {device: (clock.get(device, (0,))[0] + 1, name)})

    def load(self, name: str) -> Commit:
        device, at, tree, before = json.loads(self._vault.get(name))
        number = before.get(device, (0,))[0] + 1
        return Commit(device, at, tree, join_clocks(before, {device: (number, name)}))

    def state(self, clock: Clock) -> str:
        """The tree that these commits come to. Raises `Damaged` if some has not arrived."""
        key = tuple(join_clocks(clock).values())
        if key not in self._states:
            self._states[key] = self._merge(self._newest(name for _, name in key))
        return self._states[key]

    def _newest(self, names: Iterable[str]) -> list[Commit]:
        """Those that no other one builds on."""
        commits = [self.load(name) for name in names]
        return [
            c
            for c in commits
            if not any(o is not c and o.clock.get(c.device) == c.clock[c.device] for o in commits)
        ]

    def _merge(self, commits: list[Commit]) -> str:
        tree, clock = (commits[0].tree, commits[0].clock) if commits else ("", {})
        for commit in commits[1:]:
            try:
                tree = merge_trees(
                    self._vault, self.state(_common(clock, commit.clock)), tree, commit.tree
                )
            except Damaged as error:
                listed = (name for one in self.lists for name in self.listed_in(one)[2])
                is_forgotten = isinstance(error, Missing) and error.name in listed
                wait = _FORGOTTEN_SECONDS if is_forgotten else KEPT_SECONDS
                if time.time() - min(c.time for c in commits) < wait:
                    raise
                # What they started from is gone. Without it, a merge keeps all of both.
                tree = merge_trees(self._vault, "", tree, commit.tree)
            clock = join_clocks(clock, commit.clock)
        return tree

    def forget(self, device: str, clock: Clock, objects: Collection[str]) -> tuple[Clock, str]:
        """Adds a commit on top of all, and gives a list of what may go from before it."""
        clock = self.add(device, self.state(clock), clock)
        name = self._vault.put(json.dumps([device, clock[device][0], sorted(objects)]).encode())
        self.lists.add(name)
        return clock, name

    def forgotten(self, clock: Clock) -> set[str]:
        """Nothing while there are commits to merge, since that may need an old version."""
        found: set[str] = set()
        if self.lists and len(self._newest(name for _, name in clock.values())) == 1:
            recent = [commit for _, commit in self._recent(clock)]
            for name in self.lists:
                device, number, objects = self.listed_in(name)
                since = [c.tree for c in recent if c.clock.get(device, (0,))[0] >= number]
                if since:  # else the commit that it came with is still on its way
                    found |= set(objects) - self.needed({}, *since)
        return found

    def listed_in(self, name: str) -> tuple[str, int, list[str]]:
        """Empty if a release that knows no such list has pruned it."""
        device, number, objects = (
            json.loads(self._vault.get(name)) if self._vault.has(name) else ("", 0, [])
        )
        return device, number, objects

    def versions(self, clock: Clock) -> list[str]:
        """Of every commit that this device still has."""
        return [commit.tree for _, commit in self._recent(clock, math.inf)]

    def needed(
        self,
        clock: Clock,
        *roots: str,
        without: Collection[str] = (),
        back_to: Collection[str] = (),
    ) -> set[str]:
        """The objects of recent commits and of `roots`, as far as this device has them.

        A commit in `back_to` is left out, with those of its device before it.
        """
        found, read = set[str](), set[str]()
        recent = dict(self._recent(clock, back_to=back_to))
        for root in (*roots, *(commit.tree for commit in recent.values())):
            with suppress(Damaged):
                list(trees.reach(self._vault, root, found, read))
        return found.difference(without) | recent.keys()

    def _recent(
        self, clock: Clock, seconds: float = KEPT_SECONDS, back_to: Collection[str] = ()
    ) -> Iterator[tuple[str, Commit]]:
        """And each device's last one before those, which they may have started from."""
        for device, (_, name) in clock.items():
            with suppress(Damaged):
                while name and name not in back_to:
                    _, at, _, before = json.loads(self._vault.get(name))
                    yield name, self.load(name)
                    is_recent = time.time() - at < seconds
                    name = before[device][1] if is_recent and device in before else ""
