"""Takes in checkpoints that are under another key: another device's, or from before an import."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.files import private_folder
from ..core.profile import Profile
from ..vault import keys, trees
from ..vault.keys import Damaged, Key
from ..vault.store import Vault
from . import create, scanner, timeline

TREES = ("tree", "history")
Record = dict[str, Any]


def copy_record(source: Vault, target: Vault, record: Record, ids: dict[str, str]) -> Record:
    """With its trees written again under the target's key. `ids` remembers their new ids."""
    copied = {k: trees.copied(source, target, record[k], ids) for k in TREES if k in record}
    parent = ids.get(record.get("parent_tree", ""), "")
    return record | copied | {"parent_tree": parent, "restore": None}  # `undo` is for its own


def append(vault: Vault, profile: Profile, records: Mapping[str, Record], cause: str) -> None:
    """Needs `vault.publishing`. They keep their ids and pins, and the live brain follows them."""
    for checkpoint_id, record in records.items():
        place = timeline.next_name(vault).partition("-")[0]
        timeline.save(vault, timeline.from_record(f"{place}-{checkpoint_id}", record))
    scanner.start_afresh(vault)
    create.take(vault, profile, watched=False, cause=cause)


def is_settled(vault: Vault) -> bool:
    """`hermes import` writes another home's key over this one's, but leaves the packs and records.

    So the key is also kept under a name of its own, which no other home's backup has.
    """
    return list(vault.folder.glob("keys/*")) == [_own_file(vault)]


def settle(vault: Vault, profile: Profile) -> None:
    """Needs `vault.publishing`. If this is cut short, the next call goes on with it."""
    if is_settled(vault):
        return
    with suppress(OSError):  # a full disk must not stop the prune that makes room
        private_folder((own := _own_file(vault)).parent)
        keys.write(own, vault.key.master)
        for file in sorted(set(own.parent.iterdir()) - {own}):
            master = keys.read(file)
            if master and master != vault.key.master and not _take_in(vault, profile, Key(master)):
                file.replace(private_folder(vault.folder / "damaged") / f"key-{file.name}")
            file.unlink(missing_ok=True)


def _own_file(vault: Vault) -> Path:
    return vault.folder / "keys" / vault.key.name(b"key file")


def _take_in(vault: Vault, profile: Profile, key: Key) -> bool:
    """Whether all could be read. What could not stays, for `repair` to name and set aside."""
    with Vault(vault.folder) as earlier:
        earlier.key = key
        found, known = list(timeline.newest_first(earlier)), timeline.newest_first(vault)
        done, new, ids = {c.id for c in known}, dict[str, Record](), dict[str, str]()
        for checkpoint in (c for c in reversed(found) if c.id not in done):
            with suppress(Damaged):
                record = earlier.read_record(checkpoint.name)
                new[checkpoint.id] = copy_record(earlier, vault, record, ids)
        packs = list(earlier.indexes)
    append(vault, profile, new, "import of a backup")
    moved = [c.name for c in found if c.id in done or c.id in new]
    vault.remove_records(moved)
    for pack in packs if len(moved) == len(found) else ():
        (vault.packs / pack).unlink()
    return len(moved) == len(found)
