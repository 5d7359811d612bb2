"""What the agent and the user are told, unasked, about a plan."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...core.text import join_items, pluralize, printable
from .check_match import weakness
from .plan import DROPPED, Box, Plan
from .states import ASKING, BEGUN, DOING, DONE, FAILED, STALE, TODO, UNPROVEN, BoxStatus, PlanStatus
from .store import Store
from .workspace.index import AGENT, PRESUMED, USER, Change
from .workspace.watcher import Watcher

_MOST_LINES = 8
_MEANING = {
    TODO: "not begun",
    DOING: "not proven",
    FAILED: "failed",
    STALE: "stale, changed since it was done",
    ASKING: "waits for your answer",
}


def tag_lines(plan: Plan, lines: Iterable[str]) -> str:
    text = " ".join(line if line[-1] in ".?!" else f"{line};" for line in lines if line)
    return printable(f"[canvas {plan.tag}] {text.rstrip(';')}") if text else ""


def explain_remote(plan: Plan) -> str:
    return f"The terminal runs in {plan.remote}, so its files cannot be seen and nothing is proven."


def describe_states(verdicts: Sequence[BoxStatus]) -> Iterator[str]:
    for box, state, *_ in verdicts[:_MOST_LINES]:
        if state in (DOING, STALE) and box.check:
            yield f"{box.id} is {state}, until you run `{box.check}` and it passes."
        elif state in (DONE, *BEGUN):
            yield f"{box.id} is {state}."
    if len(verdicts) > _MOST_LINES:
        yield "For the other boxes, call canvas_get."


def describe_writes(standing: PlanStatus, written: Mapping[str, Change]) -> Iterator[str]:
    """No undoing is asked for outright: the user may have saved the file during the call."""
    plan, owners = standing.plan, standing.plan.globs.owners
    lasting = [change for change in written.values() if change.digest != change.before]
    theirs = [c.path for c in lasting if c.writers[-1] == USER and owners(c.path)]
    own = [change.path for change in lasting if change.writers[-1] in (AGENT, PRESUMED)]
    if theirs:
        yield f"The user changed {join_items(theirs, 5)} themselves."
    if not standing.is_over and (outside := [path for path in own if not owners(path)]):
        yield (
            f"Changed, but in no box: {join_items(outside, 5)}. "
            "If that is your work, add it to one."
        )
    if any(box.is_held_by_user for box in plan.boxes.values()) and (
        held := [path for path in own if plan.holder_of(path)]
    ):
        yield (
            f"{join_items(held, 5)} changed, which the user told you to leave. "
            "If you did it, say so."
        )


def list_unfinished(verdicts: Sequence[BoxStatus]) -> str:
    """For the agent."""
    each = (
        f"{b.id} ({state}" + f"; check: {b.check}" * bool(b.check) + ")"
        for b, state, *_ in verdicts
    )
    return join_items(each, _MOST_LINES)


def footer(standing: PlanStatus, only: str = "") -> str:
    """Nothing if all is proven, and nothing was weakened or written outside the plan."""
    plan = standing.plan
    verdicts = [v for name, v in standing.verdicts.items() if only in ("", name)]
    if standing.is_over:
        return ""
    if plan.remote:
        names = join_items((v.box.id for v in verdicts if v.state in UNPROVEN), _MOST_LINES)
        return f"Canvas: unproven: {names}. {explain_remote(plan)}" if names else ""
    lines = [f"- {v.box.id}: {'; '.join(said)}" for v in verdicts if (said := _doubts(v))]
    if len(lines) > _MOST_LINES:
        rest = (line[2:].partition(":")[0] for line in lines[_MOST_LINES:])
        lines[_MOST_LINES:] = [f"- also: {join_items(rest, 30)}"]
    if not only and plan.left_out:
        lines.append(f"- dropped by the agent: {join_items(plan.left_out, _MOST_LINES)}")
    if not only and (outside := [change.path for change in standing.outside if change.by_agent]):
        lines.append(f"- unplanned: {join_items(sorted(outside), 5)}")
    return printable("\n".join([f"Canvas: {progress(standing)}.", *lines])) if lines else ""


def progress(standing: PlanStatus) -> str:
    done, total = standing.progress
    return f"{done} of {pluralize(total, 'box', 'boxes')} done"


def _doubts(verdict: BoxStatus) -> list[str]:
    box, state = verdict.box, verdict.state
    meaning = [_MEANING[state]] if state in _MEANING else []
    if state == DOING and box.check:
        meaning = [f"unproven, `{box.check}` has not passed"]
    return meaning + warnings_for(verdict)


def warnings_for(verdict: BoxStatus) -> list[str]:
    box = verdict.box
    if box.is_held_by_user:
        paths = join_items(sorted(change.path for change in verdict.changes if change.by_agent), 5)
        return [f"{box.hold}, with the agent's changes to {paths} in place"] if paths else []
    if box.hold == DROPPED:
        check = f" with its check `{box.agreed.check}`" if box.agreed.check else ""
        return [] if box.accepted else [f"dropped by the agent{check}"]
    found = [*_weakenings(box), *([] if box.accepted else _thin_evidence(verdict))]
    return [*found, box.uncounted] if box.uncounted else found


def _weakenings(box: Box) -> Iterator[str]:
    agreed = box.agreed
    if not agreed.check:
        return
    if box.check != agreed.check:
        now = f"swapped for `{box.check}`" if box.check else "dropped"
        yield f"its check `{agreed.check}` was {now}"
    if lost := set(agreed.files) - set(box.files):
        yield f"no longer covers {join_items(sorted(lost))}"
    if lost := set(agreed.after) - set(box.after):
        yield f"no longer depends on {join_items(sorted(lost))}"


def _thin_evidence(verdict: BoxStatus) -> Iterator[str]:
    box = verdict.box
    if "check" not in box.by_user and (flaw := weakness(box.check)):
        yield f"its check `{box.check}` {flaw}"
    if verdict.state == DONE and box.kind == "work" and box.files and not verdict.changes:
        yield f"{'passed' if box.check else 'called done'} with nothing written"
    if verdict.state == DONE and verdict.run and verdict.run.shell:
        yield f"its check passed in a shell where the agent had changed {verdict.run.shell}"
    if box.answer and "answer" not in box.by_user:
        yield f"the agent recorded the answer: {box.answer}"


_REPEATED_AT_MOST = 3


class Notifier:
    def __init__(self, watch: Watcher, plan: Plan) -> None:
        self._watch = watch
        self._states = {box.id: box.state for box in plan.boxes.values()}
        self._remarks: list[str] | None = None
        self._copied: set[tuple[int, str]] = set()
        self._mail: dict[str, list[str]] = {}
        self._footer, self._repeats = "", 0

    @property
    def has_observations(self) -> bool:
        return bool(self._watch.unreported) or self._remarks is not None

    @property
    def has_tired(self) -> bool:
        """The work has stopped, and the user knows what is left."""
        return self._repeats >= _REPEATED_AT_MOST

    def after_check(self, remarks: list[str]) -> None:
        self._remarks = [*(self._remarks or ()), *remarks]

    def shown(self, standing: PlanStatus) -> None:
        """The agent has seen the whole plan."""
        self._states = {name: verdict.state for name, verdict in standing.verdicts.items()}
        self._watch.unreported.clear()
        if standing.having(*UNPROVEN):
            self._repeats = 0

    def notes(self, store: Store, session: str) -> list[str]:
        """The main agent gets each once. A subagent also gets those on its box or the plan."""
        subagents, waiting = self._watch.writers.subagents, store.notes(self._watch.number)
        for note in (n for n in waiting if (n["rowid"], n["text"]) not in self._copied):
            self._copied.add((note["rowid"], note["text"]))
            for other in (other for other, box in subagents.items() if note["box"] in ("", box)):
                self._mail.setdefault(other, []).append(note["text"])
        if session in subagents:
            return self._mail.pop(session, [])
        self._copied.clear()
        return [note["text"] for note in waiting if store.take_note(note)]

    def observations(self, standing: PlanStatus, session: str) -> list[str]:
        own = self._watch.writers.subagents.get(session)
        written, self._watch.unreported = self._watch.unreported, {}
        remarks, self._remarks = self._remarks or [], None
        moved = [
            verdict
            for name, verdict in standing.verdicts.items()
            if self._states.get(name) != verdict.state and (not own or name == own)
        ]
        self._states |= {verdict.box.id: verdict.state for verdict in moved}
        if not standing.is_over:
            self._repeats = 0
        return [*remarks, *describe_states(moved), *describe_writes(standing, written)]

    def unless_worn_out(self, footer: str, standing: PlanStatus) -> str:
        """Repeated while boxes are unproven, but only a few times once the work has stopped."""
        self._repeats = self._repeats + 1 if footer == self._footer else 1
        self._footer = footer
        allowed = _REPEATED_AT_MOST if standing.having(*UNPROVEN) else 1
        return footer if self._repeats <= allowed else ""
