"""Reads the whole vault, names what is damaged, and mends what can be."""

import time
from contextlib import suppress
from typing import NamedTuple

from ...core.command import Call, Progress, Result
from ...core.errors import SuiteError
from ...core.events import VaultDamaged
from ...core.files import private_folder
from ...core.text import join_items, pluralize
from ...host.history.sessions import database_of
from ...host.home import brain
from ...snapshots import conversations, scanner, timeline
from ...snapshots.create import take
from ...snapshots.journal import JOURNAL, open_vault
from ...snapshots.settings import vault_folder
from ...vault import keys, trees
from ...vault.keys import Damaged
from ...vault.packs import index_copies
from ...vault.store import Vault

_RECOVERED_STAY = 30 * 86_400


class _Findings(NamedTuple):
    damage: list[str]
    packs: set[str]
    """Those with any damage."""
    sound: set[str]
    """The objects that have a whole copy."""
    records: list[str]
    checkpoints: int


def verify_vault(call: Call) -> Result:
    with open_vault(call.profile) as vault:
        return _report(_examine(vault, call.progress), "Run: hermes suite checkpoints repair")


def repair_vault(call: Call) -> Result:
    """From the remote, or else from the live file, which heals every checkpoint that has it."""
    with Vault(vault_folder(call.profile)) as vault, vault.keeping_packs():
        first = _examine(vault, call.progress)
    notes = call.suite.emit(VaultDamaged(call, first.packs, first.records)) if first.damage else []
    with Vault(vault_folder(call.profile)) as vault, vault.keeping_packs(), vault.publishing():
        found = _examine(vault, call.progress)
        for path in vault.key_files:
            if keys.read(path) is None:
                keys.write(path, vault.key.master)
        lost = [vault.packs / pack for pack in found.packs if pack not in vault.indexes]
        lost += [vault.records / name for name in found.records]
        with suppress(FileNotFoundError):
            try:
                vault.key.unseal((vault.folder / JOURNAL).read_bytes(), JOURNAL)
            except Damaged:
                lost.append(vault.folder / JOURNAL)
        for path in lost:
            path.replace(private_folder(vault.folder / "damaged") / path.name)
        vault.repack(found.packs & vault.indexes.keys(), found.sound)
        if vault.records_lost.exists():
            _recover_records(vault, found.sound)
        scanner.start_afresh(vault)
        take(vault, call.profile)
        if found.damage and timeline.with_history(vault):
            with suppress(SuiteError):
                conversations.store(vault, database_of(call.profile), call.progress)
        vault.flush()
        left = _examine(vault, call.progress)
    advice = (
        "The home no longer has it. To drop a checkpoint: hermes suite checkpoints forget "
        "--checkpoint ID"
    )
    mended = [line for line in first.damage if line not in left.damage]
    return (
        _report(left, " ".join([*notes, advice]))
        | {"mended": mended}
        | ({"status": "partial"} if left.damage else {})
    )


def _recover_records(vault: Vault, objects: set[str]) -> None:
    """A checkpoint for each brain that has none. Their times, labels and history are lost."""
    top_level = {path.partition("/")[0] for path in brain.PARTS}
    brains, inner = set[str](), set[str]()
    for name in objects:
        with suppress(Damaged, ValueError, TypeError, AttributeError, RecursionError):  # no tree
            entries = trees.read(vault, name)
            inner.update(entry.id for entry in entries.values())
            if entries and entries.keys() <= top_level:
                brains.add(name)
    known, now = {checkpoint.tree for checkpoint in timeline.newest_first(vault)}, time.time()
    for tree in sorted(brains - inner - known):
        recovered = timeline.Checkpoint(timeline.next_name(vault), now, tree, label="recovered")
        timeline.save(vault, recovered._replace(pinned_until=now + _RECOVERED_STAY))
    vault.records_lost.unlink()


def _report(found: _Findings, advice: str) -> Result:
    result = {"checkpoints": found.checkpoints, "objects": len(found.sound), "damage": found.damage}
    return result | (
        {"status": "error", "error": f"The vault is damaged. {advice}"} if found.damage else {}
    )


def _examine(vault: Vault, progress: Progress) -> _Findings:
    names = vault.record_names()  # before the packs, so that every object that they name is seen
    vault.refresh()
    found = _Findings([], set(), set(), [], len(names))
    if vault.records_lost.exists():
        found.damage.append("The records of earlier checkpoints are gone. Their data is here.")
    packs = sorted(vault.packs.glob("*.pack"))
    for number, path in enumerate(packs):
        progress("Verifying", number / len(packs))
        whole = sum(index is not None for index in index_copies(path, vault.key))
        objects = vault.indexes.get(path.name, ())
        sound = [name for name in objects if _is_sound(vault, path.name, name)]
        found.sound.update(sound)
        problems = [["its index", "one copy of its index"][whole]] if whole < 2 else []
        problems += [pluralize(len(objects) - len(sound), "object")] * (len(sound) < len(objects))
        if problems:
            found.packs.add(path.name)
            found.damage.append(f"Pack {path.name}: {' and '.join(problems)}.")
    found.damage.extend(
        f"The key in {path}." for path in vault.key_files if names and keys.read(path) is None
    )
    losses, affected = _Losses(vault, found.sound), dict[str, list[str]]()
    for name in names:
        try:
            checkpoint = timeline.load(vault, name)
        except Damaged:
            found.records.append(name)
            found.damage.append(f"Checkpoint {name.partition('-')[2]}: its record.")
            continue
        in_history = (
            (f"history/{path}" for path in losses.under(checkpoint.history))
            if checkpoint.history
            else ()
        )
        for place in (*losses.under(checkpoint.tree), *in_history):
            affected.setdefault(place or "everything", []).append(checkpoint.id)
    found.damage.extend(f"{path}, in {join_items(ids, 5)}." for path, ids in affected.items())
    return found


def _is_sound(vault: Vault, pack: str, name: str) -> bool:
    try:
        vault.read_from(pack, name)
    except Damaged:
        return False
    return True


class _Losses:
    def __init__(self, vault: Vault, sound: set[str]) -> None:
        self._vault, self._sound = vault, sound
        self._known: dict[str, list[str]] = {}

    def under(self, tree: str) -> list[str]:
        """The paths that cannot be read; the empty path for the tree itself."""
        if tree not in self._known:
            self._known[tree] = lost = []
            try:
                entries = trees.read(self._vault, tree)
            except Damaged:
                lost.append("")
                return lost
            for name, entry in entries.items():
                if entry.kind == trees.FOLDER:
                    lost += [f"{name}/{path}" for path in self.under(entry.id)]
                elif entry.kind != trees.SKIPPED and entry.id not in self._sound:
                    lost.append(name)
        return self._known[tree]
