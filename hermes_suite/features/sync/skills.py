"""Which skill a path belongs to, and which skills a set of changes has moved."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ...vault import trees
from ...vault.store import Vault
from ...vault.trees import Change, Entry

MAIN_FILE = "SKILL.md"


def folder_of(vault: Vault, path: str, *versions: str) -> str | None:
    """The outermost folder above `path` that is a skill in one of these trees."""
    top, *names = path.split("/")[:-1] or [""]
    if top == "skills":
        inner = [trees.inside(trees.read(vault, tree).get(top)) for tree in versions]
        for depth, name in enumerate(names, 1):
            inner = [trees.inside(trees.read(vault, tree).get(name)) for tree in inner]
            if any(MAIN_FILE in trees.read(vault, tree) for tree in inner):
                return "/".join([top, *names[:depth]])
    return None


def main_files(changes: Iterable[Change]) -> dict[str, Change]:
    """By their skill's folder. Archived skills count too."""
    return {
        change.path.removesuffix(f"/{MAIN_FILE}"): change
        for change in changes
        if change.path.endswith(f"/{MAIN_FILE}")
        and change.path.startswith("skills/")
        and change.path.count("/") > 1
    }


def find_moves(vault: Vault, changes: Iterable[Change], before: str, after: str) -> dict[str, str]:
    """Old folder and new, where a skill came with the name or the content of one that went."""
    mains = main_files(changes)
    gone = [folder for folder, change in mains.items() if not change.after]
    new = [folder for folder, change in mains.items() if not change.before]
    if not (gone and new):
        return {}
    having: dict[str, list[str]] = {}
    for folder in new:
        for trait in _traits(vault, after, folder):
            having.setdefault(trait, []).append(folder)
    scores = Counter[tuple[str, str]]()
    for folder in gone:
        traits = _traits(vault, before, folder)
        for trait, weight in traits.items():
            scores.update({(folder, other): weight for other in having.get(trait, ())[:20]})
    moves, taken = dict[str, str](), set[str]()
    for (old, to), score in scores.most_common():
        is_nested = f"{to}/".startswith(f"{old}/") or old.startswith(f"{to}/")
        if score > 500 and old not in moves and to not in taken and not is_nested:
            moves[old] = to
            taken.add(to)
    return moves


def _traits(vault: Vault, tree: str, folder: str) -> dict[str, int]:
    """Weights out of 1,000: its name, its main file, and its other files and lines between them."""
    files = files_in(vault, tree, folder)
    main = files.pop(MAIN_FILE)
    lines = (line.strip() for line in vault.get(main.id).splitlines())
    parts = {f"line {line!r}" for line in lines if len(line) > 3}
    parts |= {f"file {path} {entry.id}" for path, entry in files.items()}
    whole = {f"name {folder.rpartition('/')[2]}": 1000, f"main {main.id}": 1000}
    return whole | {part: max(1, 1000 // len(parts)) for part in sorted(parts)}


def files_in(vault: Vault, tree: str, folder: str) -> dict[str, Entry]:
    """By their path inside the folder."""
    inside = trees.inside(trees.lookup(vault, tree, folder)) or ""
    return {path: entry for path, _, entry in trees.file_changes(vault, "", inside) if entry}


def walk_skills(vault: Vault, entry: Entry | None, path: str) -> Iterator[tuple[str, str]]:
    """The path and the tree of each skill at or under `entry`."""
    inside = trees.read(vault, trees.inside(entry))
    if entry and MAIN_FILE in inside:
        yield path, entry.id
    else:
        for name, inner in inside.items():
            yield from walk_skills(vault, inner, f"{path}/{name}")


def follow(vault: Vault, tree: str, folder: str) -> str:
    """Where the skill that was in `folder` is now, as far as its name tells."""
    if trees.lookup(vault, tree, f"{folder}/{MAIN_FILE}"):
        return folder
    every = walk_skills(vault, trees.lookup(vault, tree, "skills"), "skills")
    name = folder.rpartition("/")[2]
    return next((path for path, _ in every if path.endswith(f"/{name}")), folder)
