"""Keeps one plan's index up to date: on demand around tool calls, and in a thread between."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from threading import Event, RLock, Thread

from ....core import failures
from ....core.profile import Profile
from ....core.watching import FileEvents
from ....core.words import listed
from .. import states
from ..plan import Plan
from ..store import VOUCH_SECONDS, Store, opened
from .index import Change, Index, Writer
from .scanning import Scanner, Sighting
from .scope import IGNORE_FILES, Scope, split
from .writers import Writers

MOST_ENTRIES = 500_000
_QUICKLY_SCANNED = 1000
_SLICE_SECONDS, _REST_SECONDS, _IDLE_SECONDS = 0.002, 0.5, 3600


class Watch:
    def __init__(self, profile: Profile, plan: Plan, is_on: Callable[[], bool]) -> None:
        self.profile, self.number, self.root = profile, plan.number, plan.root
        self.writers, self.lock = Writers(), RLock()
        self.unreported: dict[str, Change] = {}
        self.knows_boxes, self.knows_all = Event(), Event()
        self.stopped = False
        self._is_on, self._token, self._used = is_on, os.urandom(8).hex(), time.monotonic()
        self._scope, self._events = Scope(profile, plan), FileEvents(plan.root)
        self._globs, self._entries = plan.all_globs, {"boxes": 0, "all": 0}
        self._scan_due, self._next_scan, self._wake = True, 0.0, Event()
        self._vouched = 0.0
        with opened(profile) as store:
            store.claim(self.number, self._token)  # another process's watch gives way
        Thread(target=self._run, name="hermes-suite canvas", daemon=True).start()

    @contextmanager
    def looking(self, thorough: bool = False, named: Iterable[str] = ()) -> Iterator[Store]:
        """The store, with all that has happened until now in it.

        `thorough` also scans the boxes' files, for what raises no event: a write through another
        hard link, or from another machine.
        """
        self._used = time.monotonic()
        with self.lock, opened(self.profile, writing=True) as store:
            if self.holds(store, self.number):
                self._look(store, self._events.paths(), thorough, named)
            yield store

    @property
    def plan(self) -> Plan:
        """As of the last look."""
        return self._scope.plan

    def holds(self, store: Store, number: int) -> bool:
        return number == self.number and not self.stopped and store.is_claimed(number, self._token)

    def follow(self, plan: Plan) -> None:
        with self.lock:
            self._scope.follow(plan)
            if plan.all_globs != self._globs:
                self._globs = plan.all_globs
                self.knows_boxes.clear()
                self._scan_soon()

    def stop(self) -> None:
        with self.lock:
            self.stopped = True
            self._events.close()
        for waited_for in (self.knows_boxes, self.knows_all, self._wake):
            waited_for.set()

    def _scan_soon(self) -> None:
        self._scan_due, self._next_scan = True, 0.0
        self._wake.set()

    def _look(
        self, store: Store, written: set[str] | None, thorough: bool, named: Iterable[str]
    ) -> None:
        plan = store.plan(self.number)
        if plan.remote:
            return
        if written is None:
            self._scope.reread_rules()
        elif any(split(path)[1] in IGNORE_FILES for path in written):
            self._scope.reread_rules()
            self.follow(plan)
            self._record(store, plan, self._scanner(store, plan).written(written))
            plan = store.plan(self.number)._replace(scanned_globs=(), scanned_all=False)
            store.save(plan)  # what is no longer ignored is not therefore new
            self._scan_soon()
        self.follow(plan)
        scanner = self._scanner(store, plan)
        seen = scanner.written(named if written is None else written)
        self._record(store, plan, chain(seen, self._scan(scanner, written is None, thorough)))

    def _scan(self, scanner: Scanner, blind: bool, thorough: bool) -> Iterable[Sighting | None]:
        """As much as makes up for missing events."""
        if not self.knows_boxes.is_set():
            self._scan_due |= blind and self._events.working
            return ()
        if not blind:
            cheap = self._entries["boxes"] <= _QUICKLY_SCANNED
            return scanner.boxes() if thorough and cheap else ()
        overflowed, small = self._events.working, self._entries["all"] <= _QUICKLY_SCANNED
        if self.knows_all.is_set() and (overflowed or small):
            return scanner.everything()
        self._scan_due = True
        return scanner.boxes()

    def _scanner(self, store: Store, plan: Plan) -> Scanner:
        return Scanner(self._scope, Index(store.db, plan).known, self._events.watch)

    def _record(
        self, store: Store, plan: Plan, seen: Iterable[Sighting | None], late: Index | None = None
    ) -> None:
        index = late or Index(store.db, plan, self._scope.was_scanned)
        written: dict[tuple[str, Writer], list[str]] = {}
        for sighting in filter(None, seen):
            boxes = self._scope.globs.owners(sighting.path)
            by_time = late and (sighting.at or not self._events.working)
            writer = self.writers.at(sighting.at, boxes) if by_time else self.writers.now(boxes)
            if change := index.record(sighting, writer):
                self.unreported[change.path] = change
                for box in boxes or ("",):
                    written.setdefault((box, writer), []).append(change.path)
        for (box, (by, call)), paths in written.items():
            store.log(plan, by, box, f"wrote {listed(paths, 5)}" + f" ({call})" * bool(call))
        if written:
            states.recorded(store, store.plan(self.number))

    def _run(self) -> None:
        try:
            # Held open, because SQLite waits for the disk whenever its last connection closes.
            with opened(self.profile) as store:
                while self._is_wanted(store):
                    self._wake.clear()
                    if self._scan_due and time.monotonic() >= self._next_scan:
                        self._scan_everything(store)
                    else:
                        self._keep_up(store)
                        store.flush()
                        self._wake.wait(_REST_SECONDS)
        except Exception as error:
            if self.profile.state.exists():
                failures.record(self.profile, "the canvas's watch", error)
        finally:
            self.stop()

    def _is_wanted(self, store: Store) -> bool:
        in_use = self.writers.running or time.monotonic() - self._used < _IDLE_SECONDS
        return bool(in_use) and self.holds(store, self.number) and self._is_on()

    def _keep_up(self, store: Store) -> None:
        """Not during a call, whose temporary files would only clutter the history."""
        with self.lock:
            if not self._events.working:
                return
            written = set() if self.writers.running else self._events.paths()
            if written != set() or time.monotonic() - self._vouched > VOUCH_SECONDS:
                self._vouched = time.monotonic()
                with store.db:
                    store.vouch(self.number)
                    self._look(store, written, False, ())

    def _scan_everything(self, store: Store) -> None:
        started, self._scan_due = time.monotonic(), False
        plan = store.plan(self.number)
        self.follow(plan)
        index, scanner = Index(store.db, plan, self._scope.was_scanned), self._scanner(store, plan)
        if plan.remote:
            self.knows_boxes.set()
        elif self._in_slices(store, index, scanner.boxes(), "boxes", scanned_globs=plan.all_globs):
            self.knows_boxes.set()
            if not self._in_slices(store, index, scanner.everything(), "all", scanned_all=True):
                return
        else:
            return
        self.knows_all.set()
        self._next_scan = time.monotonic() + 4 * (time.monotonic() - started)

    def _in_slices(
        self,
        store: Store,
        index: Index,
        steps: Iterator[Sighting | None],
        part: str,
        **done: object,
    ) -> bool:
        """Lets tool calls in between. False if the plan changed, and the scan must start again."""
        count, slices, globs, finished = 0, 0, self._globs, False

        def for_a_moment() -> Iterator[Sighting | None]:
            nonlocal count, finished
            until = time.monotonic() + _SLICE_SECONDS
            for step in steps:
                count += 1
                yield step
                if time.monotonic() > until:
                    return
            finished = True

        while not finished:
            with self.lock, store.db:
                store.db.execute("BEGIN IMMEDIATE")
                if globs != self._globs or not self.holds(store, self.number):
                    return False
                self._record(store, self.plan, for_a_moment(), late=index)
                if count > MOST_ENTRIES and part == "all":
                    finished, done = True, {"only_boxes": True}
                if finished:
                    plan = store.plan(self.number)
                    if (scanned := plan._replace(**done)) != plan:  # type: ignore[arg-type]
                        store.save(scanned)
                    self.follow(scanned)
            slices += 1
            if slices % 100 == 0:
                store.flush()
            # The lock is not fair, and a call that has just looked is about to look again.
            time.sleep(0.01 if time.monotonic() - self._used < 0.02 else 0.0002)
        self._entries[part] = count
        return True
