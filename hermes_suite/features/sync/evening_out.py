"""What only this system has done to a file is no edit: other modes, and Windows's line endings."""

from contextlib import suppress
from pathlib import Path

from ...snapshots import platform
from ...vault import trees
from ...vault.store import Vault
from ...vault.trees import FILE, Entry
from .replica import Replica

_PUBLIC = ("skills/", "scripts/", "hooks/", "plugins/", "skins/")


def evened_out(replica: Replica, here: str) -> str:
    """The tree, with those as the other devices have them."""
    vault, state = replica.vault, replica.state
    keeps_modes = _can_be_private(vault.key_files[0])
    if keeps_modes and not platform.WINDOWS:
        return here
    edits, shared = {}, replica.commits.state(state.clock)
    for path, known, entry in trees.file_changes(vault, state.base, here):
        if entry and entry.kind == FILE:
            old = known or trees.lookup(vault, shared, path)
            old = old if old and old.kind == FILE else None
            mode = old.mode if old else 0o644 if path.startswith(_PUBLIC) else 0o600
            is_edited = platform.WINDOWS and not (old and old.id == entry.id)
            new = _with_old_endings(vault, old, entry) if is_edited else entry
            edits[path] = new if keeps_modes else new._replace(mode=mode)
    return trees.edited(vault, here, edits)


def _can_be_private(key: Path) -> bool:
    """On Windows, and on its drives elsewhere, no file can."""
    if key.stat().st_mode & 0o007:
        with suppress(OSError):
            key.chmod(0o600)  # it may only have been opened up, as by chmod -R
    return not key.stat().st_mode & 0o007


def _with_old_endings(vault: Vault, old: Entry | None, new: Entry) -> Entry:
    """Hermes on Windows saves any text with CRLF, with which a script fails everywhere else."""
    text = vault.get(new.id)
    is_crlf = b"\0" not in text and 0 < text.count(b"\r\n") == text.count(b"\n")
    if is_crlf and (b"\r" not in vault.get(old.id) if old else text.startswith(b"#!")):
        text = text.replace(b"\r\n", b"\n")
        return new._replace(size=len(text), id=vault.put(text))
    return new
