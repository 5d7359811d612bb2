"""What the agent and the user are told, unasked, about a plan."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...core.words import counted, listed, printable
from .plan import DROPPED, Plan
from .states import ASKING, BEGUN, DOING, DONE, FAILED, STALE, TODO, UNPROVEN, Standing, Verdict
from .workspace.index import USER, Change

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
    plan = standing.plan
    lasting = [change for change in written.values() if change.digest != change.before]
    if theirs := [change.path for change in lasting if change.writers[-1] == USER]:
        yield f"The user changed {listed(theirs, 5)} themselves."
    own = [change.path for change in lasting if change.writers[-1] != USER]
    if outside := [path for path in own if not plan.globs.owners(path)]:
        yield f"Not in any box: {listed(outside, 5)} (undo that, or add it to a box's files)."
    if held := [path for path in own if plan.holder_of(path)]:
        yield f"You changed {listed(held, 5)}, which the user told you to leave. Undo that."


def unfinished(verdicts: Sequence[Verdict]) -> str:
    """For the agent."""
    each = (
        f"{b.id} ({state}" + f"; check: {b.check}" * bool(b.check) + ")"
        for b, state, *_ in verdicts
    )
    return listed(each, _MOST_LINES)


def footer(standing: Standing, only: str = "") -> str:
    """Nothing if all is proven, and nothing was weakened or written outside the plan."""
    plan = standing.plan
    verdicts = [v for name, v in standing.verdicts.items() if only in ("", name)]
    if plan.remote:
        names = listed((v.box.id for v in verdicts if v.state in UNPROVEN), _MOST_LINES)
        return f"Canvas: unproven: {names}. {unobserved(plan)}" if names else ""
    lines = [f"- {v.box.id}: {'; '.join(said)}" for v in verdicts if (said := _doubts(v))]
    if len(lines) > _MOST_LINES:
        rest = (line[2:].partition(":")[0] for line in lines[_MOST_LINES:])
        lines[_MOST_LINES:] = [f"- also: {listed(rest, 30)}"]
    if not only and (outside := [change.path for change in standing.outside if change.by_agent]):
        lines.append(f"- unplanned: {listed(outside, 5)}")
    if not lines:
        return ""
    return printable("\n".join([f"Canvas: {progress(standing)}.", *lines]))


def progress(standing: Standing) -> str:
    done, total = standing.progress
    return f"{done} of {counted(total, 'box', 'boxes')} done"


def _doubts(verdict: Verdict) -> list[str]:
    box, state = verdict.box, verdict.state
    meaning = [_MEANING[state]] if state in _MEANING else []
    if state == DOING and box.check:
        meaning = [f"unproven, `{box.check}` has not passed"]
    elif state == DROPPED and not box.agreed.check and verdict.changes:
        meaning = ["dropped by the agent, half done"]
    return meaning + verdict.warnings
