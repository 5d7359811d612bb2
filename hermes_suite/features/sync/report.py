"""A plan as results and previews show it."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from ...core.command import Result
from ...core.text import printable
from ...host.home import brain
from ...snapshots.diff import patch, summarise
from ...snapshots.views import change_lines
from ...vault.trees import FOLDER, Change, Entry
from .plan import Plan
from .portable import display_name
from .replica import Replica

_DIFF_LINES = 200


def report(replica: Replica, plan: Plan) -> Result:
    moving = {
        "outgoing": _items(replica, plan.outgoing),
        "incoming": _items(replica, plan.incoming),
    }
    return moving | {"held": held(plan)}


def held(plan: Plan) -> list[dict[str, Any]]:
    return [
        {
            "path": display_name(change.path),
            "direction": direction,
            "reason": why,
            "in_inbox": change not in plan.misfits,
        }
        for direction, reasons in (("out", plan.held_out), ("in", plan.held_in | plan.misfits))
        for change, why in reasons.items()
    ]


def preview(replica: Replica, plan: Plan) -> str:
    sections = (
        ("To send:", change_lines(_items(replica, plan.outgoing))),
        ("To change here:", change_lines(_items(replica, plan.incoming))),
        ("Held for you:", _reasons(plan.held | plan.misfits, 10)),
    )
    lines = [line for title, lines in sections if lines for line in (title, *lines)]
    return printable("\n".join(lines)) or "This device and the remote agree."


def held_preview(replica: Replica, plan: Plan, chosen: Mapping[Change, str]) -> str:
    out = {change: why for change, why in plan.held_out.items() if change in chosen}
    into = {change: why for change, why in chosen.items() if change not in out} if out else chosen
    lines = ["Passed on to every device:", *_reasons(out, 200)] * bool(out)
    lines += ["Changed here:", *_reasons(into, 200)] * bool(into)
    return "\n".join([*lines, *diff(replica, [change for change in into if change.after])])


def diff(replica: Replica, changes: Sequence[Change]) -> list[str]:
    lines = list(islice(patch(replica.vault, changes), _DIFF_LINES + 1))
    cut = [f"The diff stops at {_DIFF_LINES} lines."] * (len(lines) > _DIFF_LINES)
    return [f"  {line}" for line in lines[:_DIFF_LINES]] + cut


def devices(replica: Replica) -> list[dict[str, Any]]:
    return [
        {
            "id": device,
            "name": head["name"],
            "sent": head["time"],
            "this": device == replica.state.device,
        }
        for device, head in replica.state.heads.items()
    ]


def _items(replica: Replica, changes: Sequence[Change]) -> list[dict[str, Any]]:
    """A skill that comes or goes is one item, which `summarise` knows by its folder's change."""
    folder = Entry(FOLDER, 0, 0, "")
    skills = [
        Change(path.rpartition("/")[0], before and folder, after and folder)
        for path, before, after in changes
        if brain.skill_of(path) and not (before and after)
    ]
    items = summarise(replica.vault, sorted([*skills, *changes], key=lambda c: c.path))
    return [item | {"path": display_name(item["path"])} for item in items]


def _reasons(held: Mapping[Change, str], most: int) -> list[str]:
    first = islice(held.items(), most)
    lines = [f"  {'' if c.after else 'DELETE '}{display_name(c.path)}: {why}" for c, why in first]
    return lines + [f"  and {len(held) - most:,} more"] * (len(held) > most)
