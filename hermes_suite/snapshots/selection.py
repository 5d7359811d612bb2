"""From what someone typed (a kind, a skill, a plugin or a path) to paths in the brain."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..core.errors import SuiteError
from ..core.profile import Profile
from ..core.text import did_you_mean
from ..host.home import brain
from ..vault import trees
from ..vault.store import Vault
from ..vault.trees import Change

_HOLDERS = ("skills", "plugins", "hooks", "scripts", "memories")


class Selection:
    def __init__(self, roots: Sequence[str]) -> None:
        """No roots means everything."""
        self.roots = roots
        self._prefixes = tuple(f"{root}/" for root in roots) or ("",)
        self._above = trees.folders_of(roots)

    def covers(self, path: str) -> bool:
        return f"{path}/".startswith(self._prefixes)

    def leads_to(self, path: str) -> bool:
        return path in self._above or self.covers(path)


def select(vault: Vault, profile: Profile, typed: Sequence[str], among: Sequence[str]) -> Selection:
    """A name means whatever bears it in any of the trees `among`."""
    roots: list[str] = []
    named: dict[str, set[str]] = {}
    for word in typed:
        path = _relative(profile, word)
        if path.lower() in brain.KINDS:
            roots.append(brain.KINDS[path.lower()])
            if roots[-1] == "memories":
                roots += sorted({p for tree in among for p in _memory_plugin_data(vault, tree)})
        elif any(trees.lookup(vault, tree, path) for tree in among):
            roots.append(path)
        else:
            read: set[str] = set()
            for name, found in (
                () if named else (pair for tree in among for pair in _named(vault, tree, read))
            ):
                named.setdefault(name.lower(), set()).add(found)
            if path.lower() not in named:
                hint = did_you_mean(path, [*named, *brain.KINDS])
                raise SuiteError(
                    f"No kind, skill, plugin or file here is called {word!r}.{hint} "
                    "To see what changed when: hermes suite checkpoints log"
                )
            roots += sorted(named[path.lower()])
    return Selection(roots)


def skill_folder(vault: Vault, among: Sequence[str], path: str) -> str | None:
    """The skill that this path is, or is in, in any of the trees `among`."""
    parts = path.split("/")
    for depth in range(2, len(parts) + 1) if parts[0] == "skills" else ():
        folder = "/".join(parts[:depth])
        if any(trees.lookup(vault, tree, f"{folder}/SKILL.md") for tree in among):
            return folder
    return None


def with_whole_skills(vault: Vault, selection: Selection, goal: str, live: str) -> Selection:
    """A skill comes, goes or moves whole. One file can be chosen only of a skill that stays."""
    whole = set()
    for root in selection.roots:
        skill = skill_folder(vault, [goal, live], root)
        if skill and not all(trees.lookup(vault, t, f"{skill}/SKILL.md") for t in (goal, live)):
            whole.add(skill)
    if not any(root.startswith("skills/") for root in selection.roots):
        return selection
    selection, places = Selection([*selection.roots, *whole]), dict[str, list[Change]]()
    for change in trees.changes(vault, live, goal, Selection(["skills"]).leads_to):
        if change.path.endswith("/SKILL.md") and not (change.before and change.after):
            places.setdefault(change.path.split("/")[-2], []).append(change)
    moved = [
        change.path.rpartition("/")[0]
        for changes in places.values()
        if len(changes) == 2 and bool(changes[0].after) != bool(changes[1].after)
        if any(selection.covers(change.path) for change in changes)
        for change in changes
    ]
    return Selection([*selection.roots, *moved])


def _memory_plugin_data(vault: Vault, tree: str) -> Iterator[str]:
    top = trees.read(vault, tree)
    inner = trees.read(vault, trees.inside(top.get(brain.PASSAGES[0])))
    paths = (*top, *(f"{brain.PASSAGES[0]}/{name}" for name in inner))
    return filter(brain.is_memory_plugin_data, paths)


def _relative(profile: Profile, word: str) -> str:
    path = Path(os.path.normpath(os.path.expanduser(word)))  # noqa: PTH111
    for home in (profile.home, profile.home.resolve()):
        if path.is_relative_to(home):
            return path.relative_to(home).as_posix()
    return path.as_posix()


def _named(vault: Vault, tree: str, read: set[str]) -> Iterator[tuple[str, str]]:
    """Each skill, and each thing directly in another holder, with the names that it goes by."""

    def below(folder: str, inner: str | None) -> Iterator[tuple[str, str]]:
        if not inner or folder + inner in read:
            return
        read.add(folder + inner)
        entries = trees.read(vault, inner)
        if "SKILL.md" in entries:
            return
        for name, entry in entries.items():
            path = f"{folder}/{name}"
            yield from ((name, path), (path.partition("/")[2], path))
            if folder.startswith("skills"):
                yield from below(path, trees.inside(entry))

    top = trees.read(vault, tree)
    for holder in _HOLDERS:
        yield from below(holder, trees.inside(top.get(holder)))
