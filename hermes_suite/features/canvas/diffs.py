"""What changed in a plan's files, and who made each change."""

from collections.abc import Sequence
from typing import NamedTuple

from ...core.command import Result
from ...core.errors import SuiteError
from ...core.text import did_you_mean, printable
from .blame import Blame
from .plan import LATER, Plan
from .states import DONE, STALE, PlanStatus
from .workspace.authors import BACKGROUND, PRESUMED, USER, Writer
from .workspace.index import Change, FileEdit, Index, may_be_shown
from .workspace.scanner import ABSENT, BY_STATUS, LARGEST_COPY, digest_of

UNPLANNED = "unplanned"
MOST_FILES, _MOST_LINES = 50, 2000


class FileHistory(NamedTuple):
    change: Change
    original: bytes | None
    edits: list[FileEdit]
    """Ending with the file as it is."""

    def blame(self) -> Blame | None:
        """None unless every version is at hand."""
        versions = [edit.content for edit in self.edits if edit.content is not None]
        if self.original is None or len(versions) < len(self.edits):
            return None
        return Blame(self.original, versions)


def select_changes(status: PlanStatus, target: str) -> list[Change]:
    """A box's changes, the unplanned ones, one file's, or all."""
    if target in status.boxes:
        return sorted(status.boxes[target].changes)
    if target == UNPLANNED:
        return sorted(change for change in status.outside if change.by_agent)
    groups = (status.outside, *(entry.changes for entry in status.boxes.values()))
    every = {change.path: change for group in groups for change in group}
    if target and target not in every:
        hint = did_you_mean(target, [*status.boxes, *list(every)[:1000]])
        raise SuiteError(
            f"{target} is no box, and no changed file.{hint} See: hermes suite canvas show"
        )
    return [every[target]] if target else sorted(every.values())


def read_history(index: Index, status: PlanStatus, change: Change) -> FileHistory:
    edits = index.edits(change.path)
    if not edits or edits[-1].digest != change.digest:  # no watcher has recorded it yet
        edits.append(FileEdit(Writer(change.writers[-1], change.call), change.digest, None))
    if edits[-1].content is None:
        edits[-1] = edits[-1]._replace(content=_read_current(status.plan, change))
    edits = _assign_boxes(status, change.path, edits)
    return FileHistory(change, index.original(change), _merge_uncopied(edits))


def describe_file(plan: Plan, history: FileHistory) -> Result:
    change, writers = history.change, [edit.writer for edit in history.edits]
    hunks, note = list[Result](), ""
    if blame := history.blame():
        authors = [(writer.shown, writer.boxes) for writer in writers]
        found, room = list(blame.hunks(authors)), _MOST_LINES
        for hunk in found:
            if room > 0:
                writer = writers[hunk.edit]
                header = f"{hunk.header} {_name_author(plan, writer)}"
                text = "\n".join([header, *hunk.lines[:room]])
                hunks.append({"by": writer.shown, "boxes": list(writer.boxes), "diff": text})
            room -= len(hunk.lines)
        if room < 0:
            note = f"Cut after {_MOST_LINES:,} lines."
        elif not found and change.kind == "changed":
            note = "Only line ends differ."
        writers = [writers[edit] for edit in sorted({hunk.edit for hunk in found})] or writers
    else:
        note = "No diff: it is large, binary, secret, or has changed since."
    everyone = {writer.shown for writer in writers}
    return {
        "path": printable(change.path),
        "change": change.kind,
        "by": writers[-1].shown if len(everyone) == 1 else "several",
        "call": writers[-1].call if len(everyone) == 1 else "",
        "diff": "\n".join(hunk["diff"] for hunk in hunks),
        "hunks": hunks,
        "note": note,
    }


def _name_author(plan: Plan, writer: Writer) -> str:
    if writer.by == USER:
        return "by you"
    if writer.by in (PRESUMED, BACKGROUND):
        return "author unknown"
    if LATER in writer.boxes:
        return "by the agent, after the plan"
    titles = " or ".join(f"“{plan.boxes[name].title}”" for name in writer.boxes)
    return f"by the agent, for {titles}" if titles else "by the agent"


def _assign_boxes(status: PlanStatus, path: str, edits: Sequence[FileEdit]) -> list[FileEdit]:
    """Narrows each edit's possible boxes by what has happened since it was made."""
    plan, owners = status.plan, status.plan.globs.owners(path)
    passed = {entry.box.id for entry in status.having(DONE, STALE)}
    later, result = set[str](), list[FileEdit]()
    for edit in reversed(edits):
        boxes = list(edit.writer.boxes)
        if LATER not in boxes and edit.writer.by != USER:
            possible = plan.boxes if plan.from_todo else owners  # a file can move to another box
            boxes = [name for name in boxes if name in possible] or list(owners)
            # A box that had a turn of its own later was waiting then, as is one never done.
            boxes = [name for name in boxes if name not in later] or boxes
            boxes = [name for name in boxes if name in passed] or boxes
            later.update(boxes if len(boxes) == 1 else ())
        result.append(edit._replace(writer=edit.writer._replace(boxes=tuple(boxes))))
    return result[::-1]


def _merge_uncopied(edits: Sequence[FileEdit]) -> list[FileEdit]:
    """An edit with no copy cannot be told from the next, so their author may be unknown."""
    merged: list[FileEdit] = []
    for edit in edits:
        writer = edit.writer
        if merged and merged[-1].content is None:
            earlier = merged.pop().writer
            by = writer.by if writer.by == earlier.by else PRESUMED
            writer = Writer(by, writer.call, tuple(dict.fromkeys(earlier.boxes + writer.boxes)))
        merged.append(edit._replace(writer=writer))
    return merged


def _read_current(plan: Plan, change: Change) -> bytes | None:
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
