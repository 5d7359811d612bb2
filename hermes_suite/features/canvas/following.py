"""One conversation's plan in this process: what each tool call did to it, and what to say."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...core.command import Call
from ...core.redaction import redact
from ...core.text import join_items, printable, truncate
from ...host.shell import environment
from ...host.tools import terminal
from ...host.tools.effects import EDITS, evident_writes, only_reads
from ...host.tools.traits import DELEGATES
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
    span: Span | None = None
    attempt: Attempt | None = None
    folder: Path = Path()
    named: Sequence[str] = ()
    """The workspace's files that it evidently writes."""


class Follower:
    def __init__(self, call: Call, plan: Plan) -> None:
        toggle = call.suite.feature(NAME).toggle
        self.watch = Watch(call.profile, plan, lambda: call.profile.get(toggle))
        self.teller = Teller(self.watch, plan)
        self._steps: list[_Step] = []
        self._waiting: dict[str, Attempt] = {}
        self._has_waited = False
        self.is_in_a_turn = False

    def standing(self, patience: float, thorough: bool = True) -> Standing:
        """Waits that long for the boxes' files, if a scan is on its way to them."""
        self.watch.knows_boxes.wait(patience)
        with self.watch.looking(thorough) as store:
            self._collect(store)
            return states.recorded(store, store.plan(self.watch.number))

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

    def _attempt(self, call: Call, arguments: Mapping[str, Any], folder: Path) -> Attempt | None:
        plan, command = self.watch.plan, str(arguments.get("command", ""))
        wanted = {box.check for box in plan.boxes.values() if box.check and not box.hold}
        root = None if plan.remote else plan.root
        reading = checks.read(command, folder, root, wanted)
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
            remarks = proving.conclude(store, plan, attempt, outcome.code, outcome.output)
            self.teller.after_check(remarks)


def _label(tool: str, arguments: Mapping[str, Any]) -> str:
    detail = arguments.get("command") or arguments.get("path") or ""
    return truncate(f"{tool} {redact(printable(str(detail)[:1000]))}", 100)
