"""One conversation's plan in this process: what each tool call did to it, and what to say."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from ...core.command import Call
from ...core.profile import Profile
from ...core.redaction import redact
from ...core.text import join_items, printable, truncate
from ...host.shell import environment
from ...host.tools import terminal
from ...host.tools.effects import EDITS, evident_writes, only_reads
from ...host.tools.traits import DELEGATES
from . import check_match, check_runs, messages, states
from .check_runs import Attempt
from .messages import Notifier
from .plan import Plan
from .settings import NAME, database_of
from .states import PlanStatus
from .store import Store, open_store
from .workspace.authors import Span
from .workspace.watcher import Watcher

_FIRST_WRITE_WAITS, _VERDICT_WAITS = 2, 120


class _Step(NamedTuple):
    call: Call
    span: Span | None = None
    attempt: Attempt | None = None
    folder: Path = Path()
    named: Sequence[str] = ()
    """The workspace's files that it evidently writes."""


class Tracker:
    def __init__(self, call: Call, plan: Plan) -> None:
        toggle = call.suite.feature(NAME).toggle
        self.watch = Watcher(call.profile, plan, lambda: call.profile.get(toggle))
        self.notifier = Notifier(self.watch, plan)
        self._steps: list[_Step] = []
        self._waiting: dict[str, Attempt] = {}
        self._has_waited = False
        self.is_in_a_turn = False

    def standing(self, patience: float, thorough: bool = True) -> PlanStatus:
        """Waits that long for the boxes' files, if a scan is on its way to them."""
        self.watch.knows_boxes.wait(patience)
        with self.watch.looking(thorough) as store:
            self._collect(store)
            return states.record_status(store, store.plan(self.watch.number))

    def before(self, call: Call, tool: str, arguments: Mapping[str, Any], own: bool) -> None:
        """Calls of another conversation are followed too, so as not to pass for the user's."""
        if only_reads(call, tool) or tool == DELEGATES:
            self._steps.append(_Step(call))
            return
        if not self._has_waited:
            self._has_waited = True
            self.watch.knows_boxes.wait(_FIRST_WRITE_WAITS)
        is_command = tool == terminal.TOOL
        folder = terminal.folder(call, arguments) if is_command else call.cwd
        if is_command:
            environment.remember(call.task)
        attempt = self._attempt(call, arguments, folder) if own and is_command else None
        label = _label(tool, arguments) + ("" if own else ", in another conversation")
        evident = evident_writes(call, tool, arguments, folder)
        named = list(filter(None, map(self.watch.plan.relative, evident)))
        paths, only = [path.as_posix() for path in evident], tool in EDITS and bool(evident)
        with self.watch.looking() as store:
            self._collect(store)
            span = self.watch.writers.begin(call.session or call.task, label, own, paths, only)
            self._steps.append(_Step(call, span, attempt, folder, named))
            store.set_running(self.watch.number, label)

    def after(self, call: Call, tool: str, arguments: Mapping[str, Any], result: str) -> None:
        if not (step := next((step for step in self._steps[:] if step.call is call), None)):
            return
        try:
            if step.span:
                self._after_write(step, step.span, tool, arguments, result)
        finally:
            with self.watch.lock:
                self._steps = [other for other in self._steps if other is not step]
                if step.span in self.watch.writers.running:
                    self.watch.writers.end(step.span)

    def is_inside_a_call(self, call: Call) -> bool:
        """If so, its result goes to a script or a kata, and the model may never see it."""
        return not call.session or any(step.call.session == call.session for step in self._steps[:])

    def news(self, call: Call) -> str:
        """What the user has said and the suite has seen since this agent last heard."""
        notes = self.notes(call)
        if self.notifier.has_observations:
            with self.watch.looking(at_files=False) as store:
                standing = states.record_status(store, store.plan(self.watch.number))
                notes += self.notifier.observations(standing, call.session)
        return messages.tag_lines(self.watch.plan, notes)

    def notes(self, call: Call) -> list[str]:
        with self.watch.lock, open_store(self.watch.profile) as store:
            return self.notifier.notes(store, call.session)

    def footer(self, patience: float) -> str:
        standing = self.standing(patience)
        text = self.notifier.unless_worn_out(messages.footer(standing), standing)
        if (finished := not standing.having(*states.UNPROVEN)) != standing.plan.finished:
            with self.watch.looking(at_files=False) as store:
                store.save(store.plan(self.watch.number)._replace(finished=finished))
        if not self.watch.knows_boxes.is_set():
            text += "\nCanvas: the workspace is still being read, so a change may not show yet."
        return text.strip()

    def current_plan(self) -> Plan:
        with open_store(self.watch.profile) as store:
            self.watch.follow(store.plan(self.watch.number))
        return self.watch.plan

    def _attempt(self, call: Call, arguments: Mapping[str, Any], folder: Path) -> Attempt | None:
        plan, command = self.watch.plan, str(arguments.get("command", ""))
        wanted = {box.check for box in plan.boxes.values() if box.check and not box.hold}
        root = None if plan.remote else plan.root
        reading = check_match.read(command, folder, root, wanted)
        if not (reading.counted or reading.uncounted):
            return None
        start = self.standing(_VERDICT_WAITS) if reading.counted else None
        known = self.watch.knows_boxes.is_set()
        label, shell = (
            _label(terminal.TOOL, arguments),
            join_items(environment.changed(call.task), 5),
        )
        return Attempt(command, label, reading, start if known else None, shell)

    def _after_write(
        self, step: _Step, span: Span, tool: str, arguments: Mapping[str, Any], result: str
    ) -> None:
        outcome = terminal.Outcome(None)
        if tool == terminal.TOOL:
            outcome = terminal.outcome(result)
            environment.remember(step.call.task, str(arguments.get("command", "")), step.folder)
        with self.watch.looking(thorough=bool(step.attempt), named=step.named) as store:
            writers = self.watch.writers
            writers.end(span)
            store.set_running(
                self.watch.number, writers.running[-1].label if writers.running else ""
            )
            if outcome.process:
                writers.background[outcome.process] = span.label
                if step.attempt:
                    self._waiting[outcome.process] = step.attempt
            elif step.attempt:
                self._conclude(store, step.attempt, outcome)
            self._collect(store)

    def _collect(self, store: Store) -> None:
        """The processes that have ended, now that their last writes are in."""
        for process in list(self.watch.writers.background):
            if not (outcome := terminal.outcome_in_background(process)).process:
                del self.watch.writers.background[process]
                if attempt := self._waiting.pop(process, None):
                    self._conclude(store, attempt, outcome)

    def _conclude(self, store: Store, attempt: Attempt, outcome: terminal.Outcome) -> None:
        if outcome.code is not None:
            plan = store.plan(self.watch.number)
            remarks = check_runs.conclude(store, plan, attempt, outcome.code, outcome.output)
            self.notifier.after_check(remarks)


def _label(tool: str, arguments: Mapping[str, Any]) -> str:
    detail = arguments.get("command") or arguments.get("path") or ""
    return truncate(f"{tool} {redact(printable(str(detail)[:1000]))}", 100)


_MOST_RESTING = 2

_trackers: dict[tuple[Profile, str], Tracker] = {}
_lock = Lock()


def tracker_of(call: Call, trusting: bool = False) -> Tracker | None:
    """Of the conversation's open plan, whose watch starts here if this process has none.

    `trusting` takes a live watch's word for it, which can be half a second old.
    """
    tracker = _trackers.get((call.profile, call.conversation))
    if not (trusting and tracker and not tracker.watch.stopped):
        tracker = _start_tracker(call) if database_of(call.profile).exists() else None
    if tracker:
        tracker.is_in_a_turn, tracker.watch.wanted = True, time.monotonic()
    return tracker


def trackers_in(profile: Profile) -> dict[str, Tracker]:
    """By conversation."""
    every = list(_trackers.items())
    return {key[1]: each for key, each in every if key[0] == profile and not each.watch.stopped}


def rest(tracker: Tracker) -> None:
    """After a turn, only the latest few stay. Another starts with a scan when it is next needed."""
    tracker.is_in_a_turn = False
    with _lock:
        watches = (each.watch for each in _trackers.values() if not each.is_in_a_turn)
        idle = [w for w in watches if not (w.stopped or w.is_busy or w.writers.subagents)]
        for watch in sorted(idle, key=lambda watch: -watch.wanted)[_MOST_RESTING:]:
            watch.stop()
        _drop_stopped()


def _start_tracker(call: Call) -> Tracker | None:
    with _lock, open_store(call.profile) as store:
        _drop_stopped()
        key, number = (call.profile, call.conversation), store.number_in(call.conversation)
        if number is None:
            _trackers.pop(key, None)
        elif key not in _trackers or not _trackers[key].watch.holds(store, number):
            _trackers[key] = Tracker(call, store.plan(number))
        return _trackers.get(key)


def _drop_stopped() -> None:
    for key in [key for key, tracker in _trackers.items() if tracker.watch.stopped]:
        del _trackers[key]
