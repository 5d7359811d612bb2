"""What the user should know about a box before they trust its state."""

from collections.abc import Iterator

from ...core.text import join_items
from .checks import weakness
from .plan import DROPPED, Box
from .states import DONE, Verdict


def about(verdict: Verdict) -> list[str]:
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


def _thin_evidence(verdict: Verdict) -> Iterator[str]:
    box = verdict.box
    if "check" not in box.by_user and (flaw := weakness(box.check)):
        yield f"its check `{box.check}` {flaw}"
    if verdict.state == DONE and box.kind == "work" and box.files and not verdict.changes:
        yield f"{'passed' if box.check else 'called done'} with nothing written"
    if verdict.state == DONE and verdict.run and verdict.run.shell:
        yield f"its check passed in a shell where the agent had changed {verdict.run.shell}"
    if box.answer and "answer" not in box.by_user:
        yield f"the agent recorded the answer: {box.answer}"
