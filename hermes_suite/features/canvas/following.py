"""One conversation's plan in this process: what each tool call did to it, and what to say."""

from collections.abc import Mapping
from threading import Lock
from typing import Any, NamedTuple

from ...core.command import Call
from ...core.profile import Profile
from ...core.redaction import redacted
from ...core.words import printable, shortened
from ...host.tools import terminal
from ...host.tools.effects import DELEGATES, evident_writes, only_reads
from . import checks, proving, states, wording
from .plan import Plan
from .proving import Attempt
from .settings import NAME
from .states import Standing
from .store import Store, opened
from .telling import Teller
from .workspace.watch import Watch
from .workspace.writers import Span

_FIRST_WRITE_WAITS, _VERDICT_WAITS = 2, 120


class _Step(NamedTuple):
    call: Call
    span: Span | None
    attempt: Attempt | None


class Follower:
    def __init__(self, call: Call, plan: Plan) -> None:
        toggle = call.suite.feature(NAME).toggle
        self.watch = Watch(call.profile, plan, lambda: call.profile.get(toggle))
        self.teller = Teller(self.watch, plan)
        self._steps: list[_Step] = []
        self._waiting: dict[str, Attempt] = {}
        self._has_waited = False

    def standing(self, patience: float) -> Standing:
        """Waits that long for the boxes' files, if a scan is on its way to them."""
        self.watch.knows_boxes.wait(patience)
        with self.watch.looking(thorough=True) as store:
            self._collect(store)
            return states.recorded(store, store.plan(self.watch.number))

    def before(self, call: Call, tool: str, arguments: Mapping[str, Any], own: bool) -> None:
        """Calls of another conversation are followed too, so as not to pass for the user's."""
        if only_reads(tool) or tool == DELEGATES:
            self._steps.append(_Step(call, None, None))
            return
        if not self._has_waited:
            self._has_waited = True
            self.watch.knows_boxes.wait(_FIRST_WRITE_WAITS)
        attempt = self._attempt(call, arguments) if own and tool == terminal.TOOL else None
        label = _label(tool, arguments) + ("" if own else ", in another conversation")
        with self.watch.looking() as store:
            self._collect(store)
            span = self.watch.writers.begin(call.session or call.task, label, own)
            self._steps.append(_Step(call, span, attempt))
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
        if self.teller.has_observations:
            with self.watch.looking(at_files=False) as store:
                standing = states.recorded(store, store.plan(self.watch.number))
                notes += self.teller.observations(standing, call.session)
        return wording.tagged(self.watch.plan, notes)

    def notes(self, call: Call) -> list[str]:
        with self.watch.lock, opened(self.watch.profile) as store:
            return self.teller.notes(store, call.session)

    def footer(self, patience: float) -> str:
        standing = self.standing(patience)
        text = self.teller.unless_worn_out(wording.footer(standing), standing)
        if (finished := not standing.having(*states.UNPROVEN)) != standing.plan.finished:
            with self.watch.looking(at_files=False) as store:
                store.save(store.plan(self.watch.number)._replace(finished=finished))
        if not self.watch.knows_boxes.is_set():
            text += "\nCanvas: the workspace is still being read, so a change may not show yet."
        return text.strip()

    def current_plan(self) -> Plan:
        with opened(self.watch.profile) as store:
            self.watch.follow(store.plan(self.watch.number))
        return self.watch.plan

    def _attempt(self, call: Call, arguments: Mapping[str, Any]) -> Attempt | None:
        plan, command = self.watch.plan, str(arguments.get("command", ""))
        wanted = {box.check for box in plan.boxes.values() if box.check and not box.hold}
        root = None if plan.remote else plan.root
        reading = checks.read(command, terminal.folder(call, arguments), root, wanted)
        if not (reading.counted or reading.uncounted):
            return None
        start = self.standing(_VERDICT_WAITS) if reading.counted else None
        known = self.watch.knows_boxes.is_set()
        return Attempt(command, _label(terminal.TOOL, arguments), reading, start if known else None)

    def _after_write(
        self, step: _Step, span: Span, tool: str, arguments: Mapping[str, Any], result: str
    ) -> None:
        outcome = terminal.outcome(result) if tool == terminal.TOOL else terminal.Outcome(None)
        evident = evident_writes(step.call, tool, arguments, step.call.cwd)
        named = filter(None, map(self.watch.plan.relative, evident))
        with self.watch.looking(thorough=bool(step.attempt), named=named) as store:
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
            remarks = proving.conclude(store, plan, attempt, outcome.code, outcome.output)
            self.teller.after_check(remarks)


def _label(tool: str, arguments: Mapping[str, Any]) -> str:
    detail = arguments.get("command") or arguments.get("path") or ""
    return shortened(f"{tool} {redacted(printable(str(detail)[:1000]))}", 100)


_followers: dict[tuple[Profile, str], Follower] = {}
_lock = Lock()


def follower_of(call: Call, trusting: bool = False) -> Follower | None:
    """Of the conversation's open plan, whose watch starts here if this process has none.

    `trusting` takes a live watch's word for it, which can be half a second old.
    """
    known = _followers.get((call.profile, call.conversation))
    if trusting and known and not known.watch.stopped:
        return known
    with _lock, opened(call.profile) as store:
        for key in [key for key, follower in _followers.items() if follower.watch.stopped]:
            del _followers[key]
        key, number = (call.profile, call.conversation), store.number_in(call.conversation)
        if number is None:
            _followers.pop(key, None)
        elif key not in _followers or not _followers[key].watch.holds(store, number):
            _followers[key] = Follower(call, store.plan(number))
        return _followers.get(key)


def followers_in(profile: Profile) -> dict[str, Follower]:
    """By conversation."""
    every = list(_followers.items())
    return {key[1]: each for key, each in every if key[0] == profile and not each.watch.stopped}
