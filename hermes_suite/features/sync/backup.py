"""An off-site copy of a device's checkpoints: PROFILE.copy.VAULT.PACK, and a list of its records.

The packs go as they are. The list holds their key, sealed with the remote's.
"""

import json
import platform
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ...core.command import Call, Result
from ...core.errors import SuiteError, UsageError
from ...core.text import format_time, join_items, pluralize, truncate
from ...snapshots import conversations, create, scanner, timeline
from ...snapshots.journal import open_vault
from ...vault import keys, trees
from ...vault.keys import Damaged
from ...vault.packs import PACK_NAME
from ...vault.store import Vault
from .passphrase import fingerprint
from .replica import Replica, open_replica
from .settings import sync_folder
from .transfer import Transfer


class Copy:
    def __init__(self, replica: Replica, transfer: Transfer, vault: str) -> None:
        self.vault, self._key, self._remote = vault, replica.vault.key, transfer.remote
        self.prefix = f"{replica.prefix}.copy.{vault}"
        self.packs = {m[1]: m[0] for m in transfer.matching(rf"copy\.{vault}\.({PACK_NAME})")}
        self.lists = [m[0] for m in transfer.matching(rf"copy\.{vault}\.list\.\d+\.[0-9a-f]+")]

    def listed(self) -> dict[str, Any]:
        (sealed,) = self._remote.read(self.lists[-1:])
        return dict(json.loads(self._unsealed(sealed)))

    def download(self, into: Vault, packs: Collection[str]) -> None:
        for pack in packs:
            with suppress(Damaged):  # what is then missing is named by whoever needs it
                into.receive(pack, self._remote.read([self.packs[pack]])[0])

    def _unsealed(self, sealed: bytes) -> bytes:
        try:
            return self._key.unseal(sealed, self.lists[-1])
        except Damaged:
            raise SuiteError(
                f"{self.lists[-1]} on the remote is altered. Delete it there."
            ) from None


def send(replica: Replica, transfer: Transfer) -> int:
    """What `prune` and `forget` removed here goes from the copy too."""
    with open_vault(replica.profile) as local:
        if not (names := local.record_names()):
            return 0
        copy = Copy(replica, transfer, fingerprint(local.key))
        records = {name: local.read_record(name) for name in names}
        for record in records.values():
            record.pop("links", None)  # they mean nothing on another machine
        local.refresh()
        state = local.key.name(json.dumps([records, sorted(local.indexes)]).encode())
        if (
            copy.lists
            and copy.lists[-1].endswith(state)
            and copy.packs.keys() == local.indexes.keys()
        ):
            return 0
        gone = [name for pack, name in copy.packs.items() if pack not in local.indexes]
        if gone:
            _ensure_whole(local, records.values())
        number = int(copy.lists[-1].split(".")[-2]) + 1 if copy.lists else 1
        name = f"{copy.prefix}.list.{number:010}.{state}"
        listed = {"device": platform.node(), "time": time.time(), "key": local.key.master.hex()}
        sealed = replica.vault.key.seal(json.dumps(listed | {"records": records}).encode(), name)
        new = {f"{copy.prefix}.{p}": local.packs / p for p in local.indexes if p not in copy.packs}
        transfer.remote.write(new, {name: sealed}, delete=gone + copy.lists)
        return len(sealed) + sum(path.stat().st_size for path in new.values())


def _ensure_whole(local: Vault, records: Collection[dict[str, Any]]) -> None:
    """Damage here must not cost the copy that can mend it."""
    seen, read = set[str](), set[str]()
    for root in (record.get(key) for record in records for key in ("tree", "history")):
        if not all(map(local.has, trees.reach(local, root, seen, read))):
            raise SuiteError("A checkpoint is damaged. Run: hermes suite checkpoints repair")


def heal(
    replica: Replica,
    transfer: Transfer,
    local: Vault,
    packs: Collection[str],
    records: Collection[str],
) -> None:
    copy = Copy(replica, transfer, fingerprint(local.key))
    copy.download(local, [p for p in copy.packs if p in packs or p not in local.indexes])
    for name, record in (copy.listed()["records"] if records and copy.lists else {}).items():
        if name in records:
            local.write_record(name, record)


def of_others(replica: Replica, transfer: Transfer) -> list[tuple[Copy, dict[str, Any]]]:
    """Each copy but this device's own, with its list."""
    with open_vault(replica.profile) as local:
        own = fingerprint(local.key)
    vaults = {match[1] for match in transfer.matching(r"copy\.([0-9a-f]{12})\.list\..+")} - {own}
    if not vaults:
        raise SuiteError(
            "No other device has sent a copy. That takes sync_backup, a checkpoint and a sync."
        )
    copies = (Copy(replica, transfer, vault) for vault in sorted(vaults))
    return [(copy, copy.listed()) for copy in copies if copy.lists]


@contextmanager
def downloaded(replica: Replica, copy: Copy, listed: dict[str, Any]) -> Iterator[Vault]:
    with Vault(sync_folder(replica.profile) / "copies" / copy.vault / "vault") as vault:
        for path in vault.key_files:
            keys.write(path, bytes.fromhex(listed["key"]))
        for pack in vault.indexes.keys() - copy.packs.keys():
            (vault.packs / pack).unlink()
        vault.refresh()
        copy.download(vault, copy.packs.keys() - vault.indexes.keys())
        yield vault


_MOST_HITS = 20
_TREES = ("tree", "history")


def recover(call: Call, typed: str) -> Result:
    """They are written again under this vault's key, and keep their ids, labels and pins."""
    with open_replica(call.profile) as replica:
        copies = of_others(replica, Transfer(replica))
        chosen = [(c, held) for c, held in copies if typed in ("", c.vault, held["device"])]
        if len(chosen) != 1:
            known = (f"{c.vault} ({h['device']}, {format_time(h['time'])})" for c, h in copies)
            raise UsageError(f"Name one of these copies: {join_items(known)}.")
        ((copy, held),) = chosen
        with downloaded(replica, copy, held) as theirs, open_vault(call.profile) as local:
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
    with open_replica(call.profile) as replica:
        for copy, held in of_others(replica, Transfer(replica)):
            stored = [r["history"] for _, r in sorted(held["records"].items()) if "history" in r]
            with downloaded(replica, copy, held) as vault:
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
