"""What changed in a box's files, by the copies kept when the plan was drawn, and its undoing."""

import difflib
import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from ...core.command import Call, Result, unconfirmed
from ...core.errors import SuiteError
from ...core.files import private_folder, write_atomically
from ...core.words import counted, did_you_mean, listed, printable
from .plan import Plan
from .states import Standing
from .store import Store
from .workspace.index import AGENT, Change, Index, may_be_shown
from .workspace.scanning import ABSENT, BY_STATUS, LARGEST_COPY, digest_of

UNPLANNED = "unplanned"
_MOST_FILES, _MOST_LINES, _MOST_COMPARED, _UNDOS_KEPT = 50, 2000, 5000, 10


def selected(standing: Standing, target: str) -> list[Change]:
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
        | _difference(_before(index, c), _current(plan, c))
        for c in changes[:_MOST_FILES]
    ]


def undo(
    call: Call, store: Store, plan: Plan, changes: Sequence[Change], by_name: bool, yes: bool
) -> Result:
    """What it replaces is set aside, so that this too can be taken back."""
    index = Index(store.db, plan)
    if not by_name:
        changes = [change for change in changes if change.writers == (AGENT,)]
    if not changes:
        raise SuiteError("Nothing there was written by the agent alone. Name the file to undo.")
    old = {change: _before(index, change) for change in changes}
    possible = {change: content for change, content in old.items() if content is not None}
    left = [printable(change.path) for change in changes if change not in possible]
    no_copy = f"No earlier copy was kept of {listed(left)}." * bool(left)
    if not possible:
        raise SuiteError(f"{no_copy} Ask the agent to undo that, or use version control.")
    lines = [
        f"  {'restore' if c.before else 'delete'} {printable(c.path)} (last written by: "
        f"{c.last_by})"
        for c in possible
    ]
    preview = "\n".join(["Back to when the plan was drawn:", *lines[:_MOST_FILES], no_copy]).strip()
    if not (yes or call.ask(preview)):
        return unconfirmed(preview)
    aside = _room_aside(call)
    for change, content in possible.items():
        _put_back(plan.root, change, content, aside)
    paths = [printable(change.path) for change in possible]
    store.log(plan, "user", "", f"undid the changes to {listed(paths, 5)}")
    store.add_note(plan, "", f"The user undid the changes to {listed(paths, 5)}.")
    done = f"Put back {counted(len(paths), 'file')}. What was there is in {aside}. {no_copy}"
    status = "partial" if left else "ok"
    return {"status": status, "summary": done.strip(), "restored": paths, "left": left}


def _before(index: Index, change: Change) -> bytes | None:
    return b"" if change.before == ABSENT else index.copy(change.before)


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


def _room_aside(call: Call) -> Path:
    folder = private_folder(call.profile.state / "canvas-undone")
    for old in sorted(folder.iterdir())[: 1 - _UNDOS_KEPT]:
        shutil.rmtree(old)
    return private_folder(folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")


def _put_back(root: Path, change: Change, content: bytes, aside: Path) -> None:
    path = root / change.path
    if not path.parent.resolve().is_relative_to(root):
        raise SuiteError(f"{path.parent} now leads out of the workspace. Put that right first.")
    if os.path.lexists(path):
        private_folder((aside / change.path).parent)
        shutil.copy2(path, aside / change.path, follow_symlinks=False)
    if change.before == ABSENT:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content, change.mode)
        path.chmod(change.mode)  # whatever the umask
