"""What the agent and the user are told, unasked, about a plan."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...core.text import join_items, pluralize, printable
from . import doubts
from .plan import Plan
from .states import ASKING, BEGUN, DOING, DONE, FAILED, STALE, TODO, UNPROVEN, Standing, Verdict
from .workspace.index import AGENT, PRESUMED, USER, Change

_MOST_LINES = 8
_MEANING = {
    TODO: "not begun",
    DOING: "not proven",
    FAILED: "failed",
    STALE: "stale, changed since it was done",
    ASKING: "waits for your answer",
}


def tagged(plan: Plan, lines: Iterable[str]) -> str:
    text = " ".join(line if line[-1] in ".?!" else f"{line};" for line in lines if line)
    return printable(f"[canvas {plan.tag}] {text.rstrip(';')}") if text else ""


def unobserved(plan: Plan) -> str:
    return f"The terminal runs in {plan.remote}, so its files cannot be seen and nothing is proven."


def on_states(verdicts: Sequence[Verdict]) -> Iterator[str]:
    for box, state, *_ in verdicts[:_MOST_LINES]:
        if state in (DOING, STALE) and box.check:
            yield f"{box.id} is {state}, until you run `{box.check}` and it passes."
        elif state in (DONE, *BEGUN):
            yield f"{box.id} is {state}."
    if len(verdicts) > _MOST_LINES:
        yield "For the other boxes, call canvas_get."


def on_writes(standing: Standing, written: Mapping[str, Change]) -> Iterator[str]:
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


def unfinished(verdicts: Sequence[Verdict]) -> str:
    """For the agent."""
    each = (
        f"{b.id} ({state}" + f"; check: {b.check}" * bool(b.check) + ")"
        for b, state, *_ in verdicts
    )
    return join_items(each, _MOST_LINES)


def footer(standing: Standing, only: str = "") -> str:
    """Nothing if all is proven, and nothing was weakened or written outside the plan."""
    plan = standing.plan
    verdicts = [v for name, v in standing.verdicts.items() if only in ("", name)]
    if standing.is_over:
        return ""
    if plan.remote:
        names = join_items((v.box.id for v in verdicts if v.state in UNPROVEN), _MOST_LINES)
        return f"Canvas: unproven: {names}. {unobserved(plan)}" if names else ""
    lines = [f"- {v.box.id}: {'; '.join(said)}" for v in verdicts if (said := _doubts(v))]
    if len(lines) > _MOST_LINES:
        rest = (line[2:].partition(":")[0] for line in lines[_MOST_LINES:])
        lines[_MOST_LINES:] = [f"- also: {join_items(rest, 30)}"]
    if not only and plan.left_out:
        lines.append(f"- dropped by the agent: {join_items(plan.left_out, _MOST_LINES)}")
    if not only and (outside := [change.path for change in standing.outside if change.by_agent]):
        lines.append(f"- unplanned: {join_items(sorted(outside), 5)}")
    return printable("\n".join([f"Canvas: {progress(standing)}.", *lines])) if lines else ""


def progress(standing: Standing) -> str:
    done, total = standing.progress
    return f"{done} of {pluralize(total, 'box', 'boxes')} done"


def _doubts(verdict: Verdict) -> list[str]:
    box, state = verdict.box, verdict.state
    meaning = [_MEANING[state]] if state in _MEANING else []
    if state == DOING and box.check:
        meaning = [f"unproven, `{box.check}` has not passed"]
    return meaning + doubts.about(verdict)
