"""Puts files back as they were when the plan was drawn. What that replaces is set aside."""

import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from ...core.command import Call, Result
from ...core.errors import SuiteError
from ...core.files import private_folder, write_atomically
from ...core.text import join_items, pluralize, printable
from .plan import Plan
from .store import Store
from .workspace.index import AGENT, PRESUMED, Change, Index
from .workspace.scanner import ABSENT

_MOST_LISTED, _UNDOS_KEPT, _SECONDS_KEPT = 50, 10, 30 * 86400


def by_the_agent(changes: Sequence[Change], also_presumed: bool) -> tuple[list[Change], str]:
    """Those that are safe to undo, and a sentence on those that may be the user's after all."""
    own = [change for change in changes if set(change.writers) <= {AGENT, PRESUMED}]
    unsure = [change for change in own if PRESUMED in change.writers and not also_presumed]
    remark = (
        f"You may have saved {join_items(_paths(unsure))} yourself, during a long call of the "
        "agent's. To undo that too, name the file or add --all."
    ) * bool(unsure)
    if len(own) == len(unsure):
        raise SuiteError(
            remark or "Nothing there was written by the agent alone. Name the file to undo."
        )
    return sorted(set(own) - set(unsure)), remark


def undo_changes(
    call: Call, store: Store, plan: Plan, changes: Sequence[Change], remark: str, yes: bool
) -> Result:
    index = Index(store.db, plan)
    possible = {c: content for c in changes if (content := index.copy(c.before)) is not None}
    left = _paths([change for change in changes if change not in possible])
    no_copy = f"No earlier copy was kept of {join_items(left)}." * bool(left)
    if not possible:
        raise SuiteError(f"{no_copy} Ask the agent to undo that, or use version control.")
    remark = f"{no_copy} {remark}".strip()
    preview = _preview(list(possible), remark)
    call.confirm(preview, yes)
    aside = _room_aside(call)
    # What was added goes first, as it may stand where an old file or folder was.
    for change in sorted(possible, key=lambda change: change.before != ABSENT):
        _put_back(plan.root, change, possible[change], aside)
    paths = _paths(list(possible))
    store.log(plan, "user", "", f"undid the changes to {join_items(paths, 5)}")
    store.add_note(plan, "", f"The user undid the changes to {join_items(paths, 5)}.")
    done = f"Put back {pluralize(len(paths), 'file')}. What was there is in {aside}. {remark}"
    status = "partial" if remark else "ok"
    return {"status": status, "summary": done.strip(), "restored": paths, "left": left}


def _paths(changes: Sequence[Change]) -> list[str]:
    return [printable(change.path) for change in changes]


def _preview(changes: Sequence[Change], remark: str) -> str:
    lines = [
        f"  {'restore' if change.before else 'delete'} {printable(change.path)} "
        f"(last written by: {change.last_by})"
        for change in changes[:_MOST_LISTED]
    ]
    lines += [f"  and {len(changes) - _MOST_LISTED:,} more"] * (len(changes) > _MOST_LISTED)
    return "\n".join(["Back to when the plan was drawn:", *lines, remark]).strip()


def _room_aside(call: Call) -> Path:
    folder = private_folder(call.profile.state / "canvas-undone")
    for old in sorted(folder.iterdir())[: 1 - _UNDOS_KEPT]:
        if old.stat().st_mtime < time.time() - _SECONDS_KEPT:
            shutil.rmtree(old, ignore_errors=True)  # Windows keeps a read-only file
    return private_folder(folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")


def _put_back(root: Path, change: Change, content: bytes, aside: Path) -> None:
    path = root / change.path
    if not path.parent.resolve().is_relative_to(root):
        raise SuiteError(f"{path.parent} now leads out of the workspace. Put that right first.")
    if path.is_dir() and not path.is_symlink():
        for folder, _, _ in os.walk(path, topdown=False):
            Path(folder).rmdir()  # refused if it still holds a file
    elif os.path.lexists(path):
        private_folder((aside / change.path).parent)
        shutil.copy2(path, aside / change.path, follow_symlinks=False)
    if change.before == ABSENT:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content, change.mode)
        path.chmod(change.mode)  # whatever the umask
