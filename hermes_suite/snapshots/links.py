"""Links that lead out of the brain. A restore writes through one only if it led there then too."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..core.profile import Profile
from ..host.home import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import FILE, LINK, Entry

Links = Mapping[str, str]
"""Where each leads, by its path in the home."""


_SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/etc",
    "/proc",
    "/sys",
    "/dev",
    "/nix",
    "/opt/homebrew",
)


def needs_no_copy(profile: Profile, target: Path, around: Iterable[str]) -> bool:
    """What the brain holds already, or the system does. `around` are the links above this one."""
    home = profile.home.resolve()
    places = (*(home / part for part in brain.KINDS.values()), *map(Path, around))
    is_stored = any(target.is_relative_to(place) for place in places)
    is_a_loop = any(Path(place).is_relative_to(target) for place in around)
    return is_stored or is_a_loop or any(map(target.is_relative_to, _SYSTEM))


def may_be_copied(profile: Profile, target: Path) -> bool:
    """Hermes's home holds credentials under many names, so only a skill there is followed."""
    root = profile.root.resolve()
    if target.is_relative_to(root):
        is_skill = "skills" in target.relative_to(root).parts or (target / "SKILL.md").exists()
        if not is_skill:
            return False
    return brain.may_be_followed(profile.home, target)


def still_leading(home: Path, links: Links | None) -> dict[str, str]:
    return {
        path: target
        for path, target in (links or {}).items()
        if (home / path).is_symlink() and os.path.realpath(home / path) == target
    }


def is_intact(vault: Vault, entry: Entry | None, target: Path) -> bool:
    """Whether what a link led to still has each stored file, so that the link alone can return."""
    if entry and entry.kind == trees.FOLDER:
        inside = trees.read(vault, entry.id).items()
        return target.is_dir() and all(is_intact(vault, e, target / name) for name, e in inside)
    if entry and entry.kind == FILE and not brain.is_database(target.name):
        return target.is_file() and vault.key.name(target.read_bytes()) == entry.id
    return os.path.lexists(target)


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
