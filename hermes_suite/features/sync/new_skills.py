"""On a new machine, writes the folders of skills that are not there at all straight out.

They replace nothing, so they need no checkpoint and no journal, which take most of a sync's time.
If this is cut short, what has arrived equals the shared state, and the next sync brings the rest.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from typing import Any

from ...core.command import Progress
from ...host.home import brain
from ...snapshots import platform
from ...vault import trees
from ...vault.store import Vault
from ...vault.trees import FILE, FOLDER, Entry
from .holds import fold_name
from .replica import Replica
from .settings import EXCLUDE
from .skills import MAIN_FILE

_STAGING = "skills/.arriving.tmp"


def find(replica: Replica) -> dict[str, Entry]:
    """By path. Whatever could clash, is excluded or is no plain file is left to the plan."""
    vault, profile, state = replica.vault, replica.profile, replica.state
    skills = trees.inside(trees.lookup(vault, replica.commits.state(state.clock), "skills"))
    is_broken = os.path.lexists(profile.home / "skills") and not (profile.home / "skills").is_dir()
    is_first = not trees.lookup(vault, state.base, "skills")
    if not (skills and is_first) or is_broken or platform.WINDOWS or profile.get(EXCLUDE):
        return {}
    return dict(_absent(replica, "skills", skills))


def _absent(replica: Replica, path: str, tree: str) -> Iterator[tuple[str, Entry]]:
    entries, folder = trees.read(replica.vault, tree), replica.profile.home / path
    here = {fold_name(inner.name) for inner in folder.iterdir()} if folder.is_dir() else set()
    if MAIN_FILE in entries or not _fits(path, entries):
        return
    for name, entry in entries.items():
        if entry.kind == FOLDER and fold_name(name) not in here:
            if _is_plain(replica.vault, f"{path}/{name}", entry.id):
                yield f"{path}/{name}", entry
        elif entry.kind == FOLDER and (folder / name).is_dir() and not (folder / name).is_symlink():
            yield from _absent(replica, f"{path}/{name}", entry.id)


def _fits(path: str, entries: Mapping[str, Entry]) -> bool:
    is_allowed = all(brain.includes(path, n) and not brain.is_credential_name(n) for n in entries)
    return is_allowed and len(set(map(fold_name, entries))) == len(entries)


def _is_plain(vault: Vault, path: str, tree: str) -> bool:
    entries = trees.read(vault, tree)
    return _fits(path, entries) and all(
        entry.kind == FILE
        or (entry.kind == FOLDER and _is_plain(vault, f"{path}/{name}", entry.id))
        for name, entry in entries.items()
    )


def write(
    replica: Replica, folders: Mapping[str, Entry], progress: Progress
) -> list[dict[str, Any]]:
    """Each folder arrives whole, by one rename. Returns them as a result lists changes."""
    vault, home, items = replica.vault, replica.profile.home, []
    staging = home / _STAGING
    for number, (path, entry) in enumerate(folders.items()):
        progress("Writing skills", number / len(folders))
        shutil.rmtree(staging, ignore_errors=True)
        staging.parent.mkdir(exist_ok=True)
        items.append(
            {"path": path, "change": "added", "files": _write(vault, str(staging), entry.id)}
        )
        staging.rename(home / path)
    replica.state.base = trees.edited(vault, replica.state.base, folders)
    replica.save()
    return items


def _write(vault: Vault, folder: str, tree: str) -> int:
    """Plain calls to the system, since this runs for each of thousands of files."""
    os.mkdir(folder)  # noqa: PTH102
    count = 0
    for name, entry in trees.read(vault, tree).items():
        if entry.kind == FOLDER:
            count += _write(vault, f"{folder}/{name}", entry.id)
            continue
        content, count = vault.get(entry.id), count + 1
        descriptor = os.open(f"{folder}/{name}", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            while content:
                content = content[os.write(descriptor, content) :]
            os.fchmod(descriptor, entry.mode)
        finally:
            os.close(descriptor)
    return count
