"""Looking at checkpoints without changing anything: list, log, diff and show."""

import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from ...core.command import Call, Caller, Result
from ...core.errors import SuiteError
from ...core.profile import Profile
from ...host.auth import agent_processes
from ...host.history.sessions import database_of, read_only
from ...host.home.brain import KINDS
from ...host.home.profiles import all_profiles
from ...snapshots import diff, timeline
from ...snapshots.create import live_state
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


def mask_for(call: Call) -> diff.Mask:
    """What the agent reads, with its tool or from its shell, goes to the model's provider."""
    if call.caller is Caller.AGENT or agent_processes.started_this_process(all_profiles()):
        from ...host.home.secrets import secret_mask

        return secret_mask(call.profile)
    return str


def log(vault: Vault, call: Call, paths: Sequence[str], text: str, last: int) -> list[Result]:
    """Newest first. With `text`, only where that came or went, or is in a changed file's path."""
    among: list[str] = []
    if not all(path.lower() in KINDS for path in paths):  # a name may be from any time
        among = list(dict.fromkeys(c.tree for c in timeline.newest_first(vault)))
    selection = select(vault, call.profile, paths, among)
    mask = mask_for(call)
    found = list(islice(_entries(vault, selection, text, mask), last))
    titles = _titles(call.profile, {entry["conversation"] for entry in found} - {""})
    return [entry | {"title": mask(titles.get(entry["conversation"], ""))} for entry in found]


def _titles(profile: Profile, sessions: Collection[str]) -> dict[str, str]:
    if sessions:
        with suppress(sqlite3.Error), read_only(database_of(profile)) as db:
            query = "SELECT id, title FROM sessions WHERE id = ? AND title IS NOT NULL"
            return dict(row for session in sessions for row in db.execute(query, (session,)))
    return {}


def _entries(vault: Vault, selection: Selection, text: str, mask: diff.Mask) -> Iterator[Result]:
    for new, old in pairwise(timeline.newest_first(vault)):
        if not new.parent_tree and (new.cause == timeline.FIRST or new.time < old.time):
            continue  # the checkpoints of another device begin here
        every = trees.changes(vault, old.tree, new.tree, selection.leads_to)
        changes = [change for change in every if selection.covers(change.path)]
        items = (
            _search(vault, changes, text, mask) if text else diff.summarise(vault, changes, mask)
        )
        if items:
            entry = about(new) | {"before": old.id, "before_pinned": old.pinned, "changes": items}
            if new.parent_tree != old.tree:
                entry |= {"cause": "several changes", "conversation": ""}
            yield entry


def _search(
    vault: Vault, changes: Sequence[trees.Change], text: str, mask: diff.Mask
) -> list[Result]:
    """A file of a skill that came or went whole stands for that skill."""

    def holds(content: str) -> bool:
        return " ".join(text.casefold().split()) in " ".join(content.casefold().split())

    def is_in(path: str, entry: trees.Entry | None) -> bool:
        stored = diff.content(vault, entry)
        return holds(stored.decode(errors="replace")) and holds(diff.as_text(path, stored, mask))

    found, by_path = [], {change.path: change for change in changes}
    for item in diff.summarise(vault, changes, mask):
        is_whole, own = "files" in item, [by_path[item["path"]]]
        if is_whole:
            own += [change for change in changes if change.path.startswith(f"{item['path']}/")]
        was, now = (
            any(is_in(c.path, c.before) for c in own),
            any(is_in(c.path, c.after) for c in own),
        )
        entries = {
            key: list(filter(holds, item[key])) for key in ("removed", "added") if key in item
        }
        if was != now or any(entries.values()):
            how = "changed in" if was == now else "appeared in" if now else "disappeared from"
            found.append(item | entries | {"change": item["change"] if is_whole else how})
        elif any(_is_named(change.path, text) for change in own):
            found.append(item)
    return found


def _is_named(path: str, text: str) -> bool:
    """By whole words, since "tea" should not find every change under team/."""
    words = re.escape(text.strip())
    return bool(re.search(rf"(?<![^\W_]){words}(?![^\W_])", path, re.IGNORECASE))


def compare(vault: Vault, call: Call, start: str, end: str, paths: Sequence[str]) -> Result:
    profile, mask = call.profile, mask_for(call)
    old = timeline.find(vault, start)
    new = timeline.find(vault, end) if end else None
    tree = new.tree if new else live_state(vault, profile).tree
    selection = select(vault, profile, paths, [old.tree, tree])
    changes = [
        c
        for c in trees.changes(vault, old.tree, tree, selection.leads_to)
        if selection.covers(c.path)
    ]
    lines = list(islice(diff.patch(vault, changes, mask), _LONGEST_PATCH + 1))
    result = {
        "from": old.id,
        "to": new.id if new else "now",
        "changes": diff.summarise(vault, changes, mask),
        "diff": "\n".join(lines[:_LONGEST_PATCH]),
    }
    cut = {"status": "partial", "cut": f"The diff stops at {_LONGEST_PATCH:,} lines. Name a path."}
    return result | (cut if len(lines) > _LONGEST_PATCH else {})


def show(vault: Vault, call: Call, typed: str, path: str | None) -> Result:
    """A file's text, what a folder holds, or the conversations."""
    checkpoint, profile = timeline.find(vault, typed), call.profile
    if path == "history":
        from ...snapshots import conversations

        tree, mask = conversations.checkpoint_holding(vault, checkpoint).history, mask_for(call)
        stored = conversations.list_stored(vault, tree)
        masked = [one | {"title": one["title"] and mask(one["title"])} for one in stored]
        return {"id": checkpoint.id, "conversations": masked}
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
        return {"id": checkpoint.id, "text": diff.as_text(roots[0], content, mask_for(call))}
    inside = trees.read(vault, entry.id if entry else checkpoint.tree)
    return {
        "id": checkpoint.id,
        "entries": [{"name": n, "kind": e.kind, "size": e.size} for n, e in inside.items()],
    }
