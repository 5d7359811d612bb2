"""Uses of another device's copy: taking over its checkpoints, and searching its conversations."""

from collections.abc import Iterator
from typing import Any

from ...core.command import Call, Result
from ...core.errors import UsageError
from ...core.text import format_time, join_items, pluralize, truncate
from ...snapshots import conversations, create, scanner, timeline
from ...snapshots.journal import open_vault
from ...vault import trees
from ...vault.store import Vault
from . import backup
from .replica import opened
from .transfer import Transfer

_MOST_HITS = 20
_TREES = ("tree", "history")


def recover(call: Call, typed: str) -> Result:
    """They are written again under this vault's key, and keep their ids, labels and pins."""
    with opened(call.profile) as replica:
        copies = backup.of_others(replica, Transfer(replica))
        chosen = [(c, held) for c, held in copies if typed in ("", c.vault, held["device"])]
        if len(chosen) != 1:
            known = (f"{c.vault} ({h['device']}, {format_time(h['time'])})" for c, h in copies)
            raise UsageError(f"Name one of these copies: {join_items(known)}.")
        ((copy, held),) = chosen
        with backup.downloaded(replica, copy, held) as theirs, open_vault(call.profile) as local:
            added = _adopt(call, theirs, local, held["records"])
    advice = "To list them: hermes suite checkpoints list"
    return {
        "added": added,
        "summary": f"Added {pluralize(added, 'checkpoint')} of {held['device']}. {advice}",
    }


def _adopt(call: Call, theirs: Vault, local: Vault, records: dict[str, dict[str, Any]]) -> int:
    known = {name.partition("-")[2] for name in local.record_names()}
    new = {
        n.partition("-")[2]: r
        for n, r in sorted(records.items())
        if n.partition("-")[2] not in known
    }
    ids: dict[str, str] = {}
    for number, record in enumerate(new.values()):
        call.progress("Copying checkpoints", number / len(new))
        record |= {
            key: trees.copied(theirs, local, record[key], ids) for key in _TREES if key in record
        }
    with local.publishing():
        create.take(local, call.profile, watched=False)
        for name, record in new.items():
            place = timeline.next_name(local).partition("-")[0]
            # `undo` is for this home's own restores.
            fields: dict[str, Any] = {
                "parent_tree": ids.get(record.get("parent_tree", ""), ""),
                "restore": None,
            }
            timeline.save(local, timeline.from_record(f"{place}-{name}", record | fields))
        scanner.start_afresh(local)
        create.take(local, call.profile, watched=False, cause="back to this device")
    return len(new)


def search(call: Call, words: str) -> Result:
    hits: list[dict[str, Any]] = []
    with opened(call.profile) as replica:
        for copy, held in backup.of_others(replica, Transfer(replica)):
            stored = [r["history"] for _, r in sorted(held["records"].items()) if "history" in r]
            with backup.downloaded(replica, copy, held) as vault:
                found = _messages(vault, stored[-1], words.casefold().split()) if stored else ()
                hits += [hit | {"device": held["device"]} for hit in found]
    hits.sort(key=lambda hit: -hit["time"])
    return {"hits": hits[:_MOST_HITS], "total": len(hits)}


def _messages(vault: Vault, tree: str, words: list[str]) -> Iterator[dict[str, Any]]:
    for conversation, folder in conversations.trees_by_session(vault, tree).items():
        for _, columns, rows in conversations.rows_in(vault, folder, "messages"):
            said, at = columns.index("content"), columns.index("timestamp")
            for row in rows:
                folded = str(row[said] or "").casefold()
                if words and all(word in folded for word in words):
                    start = max(0, folded.index(words[0]) - 40)
                    text = truncate(str(row[said])[start : start + 400], 160)
                    yield {"conversation": conversation, "time": row[at] or 0, "text": text}
