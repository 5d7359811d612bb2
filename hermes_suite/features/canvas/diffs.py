"""What changed in a box's files, by the copies kept when the plan was drawn."""

import difflib
from collections.abc import Sequence

from ...core.command import Result
from ...core.errors import SuiteError
from ...core.text import did_you_mean, printable
from .plan import Plan
from .states import PlanStatus
from .store import Store
from .workspace.index import Change, Index, may_be_shown
from .workspace.scanner import ABSENT, BY_STATUS, LARGEST_COPY, digest_of

UNPLANNED = "unplanned"
_MOST_FILES, _MOST_LINES, _MOST_COMPARED = 50, 2000, 5000


def select_changes(standing: PlanStatus, target: str) -> list[Change]:
    """A box's changes, the unplanned ones, one file's, or all."""
    if target in standing.verdicts:
        return sorted(standing.verdicts[target].changes)
    if target == UNPLANNED:
        return sorted(change for change in standing.outside if change.by_agent)
    groups = (standing.outside, *(verdict.changes for verdict in standing.verdicts.values()))
    every = {change.path: change for group in groups for change in group}
    if target and target not in every:
        hint = did_you_mean(target, [*standing.verdicts, *list(every)[:1000]])
        raise SuiteError(
            f"{target} is no box, and no changed file.{hint} See: hermes suite canvas show"
        )
    return [every[target]] if target else sorted(every.values())


def diffs(store: Store, plan: Plan, changes: Sequence[Change]) -> list[Result]:
    index = Index(store.db, plan)
    return [
        {"path": printable(c.path), "change": c.kind, "by": c.last_by, "call": c.call}
        | _difference(index.copy(c.before), _current(plan, c))
        for c in changes[:_MOST_FILES]
    ]


def _current(plan: Plan, change: Change) -> bytes | None:
    """None unless it is text, and still as it was seen."""
    path = plan.root / change.path
    if change.digest == ABSENT:
        return b""
    if change.digest.startswith(BY_STATUS) or path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        content = file.read(LARGEST_COPY + 1)
    is_same = digest_of(content) == change.digest
    return content if is_same and may_be_shown(change.path, content) else None


def _difference(before: bytes | None, after: bytes | None) -> Result:
    if before is None or after is None:
        return {"diff": "", "note": "No diff: it is large, binary, secret, or has changed since."}
    old, new = (content.decode(errors="replace").splitlines() for content in (before, after))
    if len(set(old) ^ set(new)) > _MOST_COMPARED and old and new:  # difflib is quadratic there
        return {"diff": "", "note": "No diff: most of it was rewritten."}
    lines = list(difflib.unified_diff(old, new, lineterm=""))[2:]
    note = f"Cut after {_MOST_LINES:,} lines." * (len(lines) > _MOST_LINES)
    only_ends = "Only line ends differ." * bool(before and after and not lines)
    return {"diff": "\n".join(lines[:_MOST_LINES]), "note": note or only_ends}
