"""Parts of the brain that are links. A restore writes through one only if it led there then too."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import LINK, Entry

Links = Mapping[str, str]
"""Where each leads, by its path in the home."""


def shared(one: Links | None, other: Links | None) -> dict[str, str]:
    return dict((one or {}).items() & (other or {}).items())


def unfollow(vault: Vault, home: Path, tree: str, links: Links | None, only: Iterable[str]) -> str:
    """The tree with these links themselves, in the place of what they lead to."""
    edits = {}
    for path in (links or {}).keys() & set(only):
        target = Path((links or {})[path])
        if (home / path).is_symlink() and (home / path).resolve() == target:
            target = (home / path).readlink()
        edits[path] = Entry(LINK, 0, len(os.fsencode(target)), vault.put(os.fsencode(target)))
    outermost = {p: link for p, link in edits.items() if not edits.keys() & trees.folders_of([p])}
    return trees.edited(vault, tree, outermost)
