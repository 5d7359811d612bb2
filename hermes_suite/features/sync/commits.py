"""Each device's line of commits. The shared state is a function of which commits are known.

So devices that have seen the same commits agree, in whatever order those came, and none has to
publish a merge or win a race.
"""

import json
import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ...vault import trees
from ...vault.keys import Damaged, Missing
from ...vault.store import Vault
from .merge import merge_trees

Tip = tuple[int, str]
Clock = dict[str, Tip]
"""For each device, the number and id of its latest known commit.

Clones of one machine commit under one id until they notice. Each further end of such a forked
line is kept as DEVICE~COMMIT.
"""

KEPT_SECONDS = 30 * 86_400
_FORGOTTEN_SECONDS = 3600  # for a device that still has it to send it again


class Commit(NamedTuple):
    device: str
    time: float
    tree: str
    clock: Clock


def tips(clock: Clock) -> set[str]:
    return {name for _, name in clock.values()}


def line_of(device: str, clock: Clock) -> list[Tip]:
    return [(n, name) for key, (n, name) in clock.items() if key.partition("~")[0] == device]


def _devices(*clocks: Clock) -> list[str]:
    return sorted({key.partition("~")[0] for clock in clocks for key in clock})


class Commits:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._states: dict[tuple[str, ...], str] = {}
        self.lists: set[str] = set()
        """Of forgotten objects, as the devices' heads name them."""

    def note_lists(self, heads: Iterable[Mapping[str, Any]]) -> None:
        self.lists.update(head["forgotten"] for head in heads if head.get("forgotten"))

    def add(self, device: str, tree: str, clock: Clock) -> Clock:
        name = self._vault.put(json.dumps([device, time.time(), tree, clock]).encode())
        return self.load(name).clock

    def load(self, name: str) -> Commit:
        device, at, tree, before = json.loads(self._vault.get(name))
        clock = {key: (number, tip) for key, (number, tip) in before.items()}
        clock[device] = before.get(device, (0,))[0] + 1, name
        return Commit(device, at, tree, dict(sorted(clock.items())))

    def join(self, *clocks: Clock, strict: bool = False) -> Clock:
        """All that any of them has. `strict`: raises `Damaged` if a commit has yet to arrive."""
        joined: Clock = {}
        for device in _devices(*clocks):
            ends: list[Tip] = []
            for tip in sorted(
                {t for clock in clocks for t in line_of(device, clock)}, reverse=True
            ):
                if not any(self._meet(tip, end, strict) == tip for end in ends):
                    ends.append(tip)
            joined |= {device: ends[0]} | {f"{device}~{tip[1]}": tip for tip in ends[1:]}
        return joined

    def _common(self, one: Clock, other: Clock) -> Clock:
        meetings = (
            {device: tip}
            for device in _devices(one)
            for a in line_of(device, one)
            for b in line_of(device, other)
            if (tip := self._meet(a, b))
        )
        return self.join(*meetings)

    def _meet(self, one: Tip, other: Tip, strict: bool = False) -> Tip | None:
        """The latest commit that two of one device share. A pruned line counts as unforked."""
        lower, last_time = min(one, other), time.time()
        while one != other:
            one, other = sorted((one, other))
            try:
                device, last_time, _, before = json.loads(self._vault.get(other[1]))
            except Damaged:
                if strict and time.time() - last_time < KEPT_SECONDS / 2:
                    raise
                return lower
            if device not in before:
                return None
            other = before[device][0], before[device][1]
        return one

    def state(self, clock: Clock) -> str:
        """The tree that these commits come to. Raises `Damaged` if some has not arrived."""
        key = tuple(name for _, (_, name) in sorted(clock.items()))
        if key not in self._states:
            self._states[key] = self._merge(self._newest(key))
        return self._states[key]

    def _newest(self, names: Iterable[str]) -> list[Commit]:
        """Those that no other one builds on."""
        commits = {name: self.load(name) for name in names}
        built_on = {tip for name, c in commits.items() for tip in tips(c.clock) - {name}}
        return [commit for name, commit in commits.items() if name not in built_on]

    def _merge(self, commits: list[Commit]) -> str:
        tree, clock = (commits[0].tree, commits[0].clock) if commits else ("", {})
        for commit in commits[1:]:
            try:
                tree = merge_trees(
                    self._vault, self.state(self._common(clock, commit.clock)), tree, commit.tree
                )
            except Damaged as error:
                listed = (name for one in self.lists for name in self.listed_in(one)[2])
                is_forgotten = isinstance(error, Missing) and error.name in listed
                wait = _FORGOTTEN_SECONDS if is_forgotten else KEPT_SECONDS
                if time.time() - min(c.time for c in commits) < wait:
                    raise
                # What they started from is gone. Without it, a merge keeps all of both.
                tree = merge_trees(self._vault, "", tree, commit.tree)
            clock = self.join(clock, commit.clock)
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
        if self.lists and len(self._newest(tips(clock))) == 1:
            recent = [commit for _, commit in self._recent(clock)]
            for name in self.lists:
                device, number, objects = self.listed_in(name)
                since = [c.tree for c in recent if c.clock.get(device, (0,))[0] >= number]
                if since:  # else the commit that it came with is still on its way
                    found |= set(objects) - self.needed({}, *since)
        return found

    def listed_in(self, name: str) -> tuple[str, int, list[str]]:
        """Empty while the list is still on its way."""
        device, number, objects = (
            json.loads(self._vault.get(name)) if self._vault.has(name) else ("", 0, [])
        )
        return device, number, objects

    def versions(self, clock: Clock) -> list[str]:
        """Of every commit that this device still has."""
        return [commit.tree for _, commit in self._recent(clock, math.inf)]

    def find_origin(self, clock: Clock, has: Callable[[str], bool]) -> Commit | None:
        """The latest commit whose tree has something that none of its parents had."""
        recent = dict(self._recent(clock))
        having = {}
        for name, commit in recent.items():
            with suppress(Damaged):
                having[name] = has(commit.tree)
        for name in sorted(filter(having.get, having), key=lambda name: -recent[name].time):
            parents = json.loads(self._vault.get(name))[3].values()
            if not any(having.get(parent) for _, parent in parents):
                return recent[name]
        return None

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
        for _, name in clock.values():
            with suppress(Damaged):
                while name and name not in back_to:
                    device, at, _, before = json.loads(self._vault.get(name))
                    yield name, self.load(name)
                    is_recent = time.time() - at < seconds
                    name = before[device][1] if is_recent and device in before else ""
