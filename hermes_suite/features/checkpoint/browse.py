"""Looking at checkpoints without changing anything: list, log, diff and show."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

from ...core.command import Result
from ...core.errors import SuiteError
from ...core.profile import Profile
from ...host.home.brain import KINDS
from ...snapshots import diff, timeline
from ...snapshots.create import live_tree
from ...snapshots.selection import Selection, select
from ...snapshots.timeline import Checkpoint
from ...vault import trees
from ...vault.store import Vault

_LONGEST_PATCH = 2000


def about(checkpoint: Checkpoint) -> Result:
    fields = {
        key: getattr(checkpoint, key) for key in ("id", "time", "cause", "conversation", "label")
    }
    return fields | {"pinned": checkpoint.pinned, "history": bool(checkpoint.history)}


def log(vault: Vault, profile: Profile, paths: Sequence[str], text: str, last: int) -> list[Result]:
    """Newest first. With `text`, only where that came or went."""
    among: list[str] = []
    if not all(path.lower() in KINDS for path in paths):  # a name may be from any time
        among = list(dict.fromkeys(c.tree for c in timeline.newest_first(vault)))
    selection = select(vault, profile, paths, among)
    return list(islice(_entries(vault, timeline.newest_first(vault), selection, text), last))


def _entries(
    vault: Vault, checkpoints: Iterator[Checkpoint], selection: Selection, text: str
) -> Iterator[Result]:
    for new, old in pairwise(chain(checkpoints, [None])):
        if not new or not old:
            return
        changes = [
            c
            for c in trees.changes(vault, old.tree, new.tree, selection.leads_to)
            if selection.covers(c.path)
        ]
        items = _where_text_moved(vault, changes, text) if text else diff.summarise(vault, changes)
        if items:
            merged = (
                {}
                if new.parent_tree == old.tree
                else {"cause": "several changes", "conversation": ""}
            )
            yield about(new) | merged | {"before": old.id, "changes": items}


def _where_text_moved(vault: Vault, changes: Sequence[trees.Change], text: str) -> list[Result]:
    def holds(content: str) -> bool:
        return " ".join(text.casefold().split()) in " ".join(content.casefold().split())

    found = []
    for change in changes:
        was, now = (holds(diff.content(vault, e).decode(errors="replace")) for e in change[1:])
        (item,) = diff.summarise(vault, [change]) if was or now else [{}]
        entries = {
            key: list(filter(holds, item[key])) for key in ("removed", "added") if key in item
        }
        if was != now or any(entries.values()):
            how = "changed in" if was == now else "appeared in" if now else "disappeared from"
            found.append(item | entries | {"change": how})
    return found


def compare(vault: Vault, profile: Profile, start: str, end: str, paths: Sequence[str]) -> Result:
    old = timeline.find(vault, start)
    new = timeline.find(vault, end) if end else None
    tree = new.tree if new else live_tree(vault, profile)
    selection = select(vault, profile, paths, [old.tree, tree])
    changes = [
        c
        for c in trees.changes(vault, old.tree, tree, selection.leads_to)
        if selection.covers(c.path)
    ]
    lines = list(islice(diff.patch(vault, changes), _LONGEST_PATCH + 1))
    result = {
        "from": old.id,
        "to": new.id if new else "now",
        "changes": diff.summarise(vault, changes),
        "diff": "\n".join(lines[:_LONGEST_PATCH]),
    }
    cut = {"status": "partial", "cut": f"The diff stops at {_LONGEST_PATCH:,} lines. Name a path."}
    return result | (cut if len(lines) > _LONGEST_PATCH else {})


def show(vault: Vault, profile: Profile, typed: str, path: str | None) -> Result:
    """A file's text, what a folder holds, or the conversations."""
    checkpoint = timeline.find(vault, typed)
    if path == "history":
        from ...snapshots import conversations

        return {
            "id": checkpoint.id,
            "conversations": conversations.list_stored(
                vault, conversations.checkpoint_holding(vault, checkpoint).history
            ),
        }
    roots = select(vault, profile, [path], [checkpoint.tree]).roots if path else ()
    entry = trees.lookup(vault, checkpoint.tree, roots[0]) if roots else None
    if roots and not entry:
        raise SuiteError(
            f"{checkpoint.id} holds no {path}. "
            f"To see when it did: hermes suite checkpoints log {path}"
        )
    if entry and entry.kind != trees.FOLDER:
        content = diff.content(vault, entry)
        if entry.kind == trees.SKIPPED or b"\0" in content:
            why = "is not text. Restore it to use it" if content else f"was not stored: {entry.id}"
            raise SuiteError(f"{path} {why}.")
        return {"id": checkpoint.id, "text": content.decode(errors="replace")}
    inside = trees.read(vault, entry.id if entry else checkpoint.tree)
    return {
        "id": checkpoint.id,
        "entries": [{"name": n, "kind": e.kind, "size": e.size} for n, e in inside.items()],
    }
