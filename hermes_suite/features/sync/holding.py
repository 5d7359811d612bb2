"""Which changes wait for the owner, and why."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from urllib.parse import unquote

from ...host.files import brain, config_keys
from ...snapshots import cautions
from ...snapshots.describing import content
from ...vault import trees
from ...vault.store import Vault
from ...vault.trees import LINK, Change, folders_of
from .replica import Replica
from .travelling import CONFIG

_SEVERAL_SKILLS, _SEVERAL_FILES = 3, 10
_SMALLEST_MEMORY = 100
_CANNOT_RUN = re.compile(
    r"(?i).*(?:\.(?:md|txt|rst|csv|png|jpe?g|gif|webp|pdf)|/LICENSE)"
).fullmatch


def mass_deletion(vault: Vault, changes: Sequence[Change], after: str) -> dict[str, str]:
    """`after` is the tree that the changes lead to."""
    deleted = [change.path for change in changes if not change.after]
    added = {brain.skill_of(change.path) for change in changes if not change.before}
    skills = {path.rpartition("/")[0] for path in deleted if brain.skill_of(path)}
    lost = [path for path in skills if path.rpartition("/")[2] not in added]  # not just moved
    others = [path for path in deleted if not skills & folders_of([path])]
    many = len(lost) >= _SEVERAL_SKILLS or len(others) >= _SEVERAL_FILES
    emptied = {
        kind
        for kind, count in Counter(path.partition("/")[0] for path in deleted).items()
        if (count > 1 or kind in ("skills", "memories", CONFIG)) and _is_empty(vault, after, kind)
    }
    held = {path: "mass deletion" for path in deleted if many or path.partition("/")[0] in emptied}
    for path, old, new in changes:
        if path == "SOUL.md" and old and old.size and not (new and new.size):
            held[path] = "the agent would lose its personality"
        if (
            path in brain.MEMORY_LIMITS
            and old
            and (new.size if new else 0) * 2 <= old.size >= _SMALLEST_MEMORY
        ):
            held[path] = "half or more of the memory would go"
    return held


def _is_empty(vault: Vault, tree: str, kind: str) -> bool:
    return not any(
        trees.file_changes(vault, "", trees.inside(trees.lookup(vault, tree, kind)) or "")
    )


def incoming(replica: Replica, changes: Sequence[Change], here: str, after: str) -> dict[str, str]:
    held = mass_deletion(replica.vault, changes, after)
    for change in changes:
        if why := _risk(replica, change):
            held.setdefault(change.path, why)
    above = folders_of(held)
    new_skills = {
        c.path.rpartition("/")[0] for c in changes if brain.skill_of(c.path) and not c.before
    }
    incomplete = new_skills & above
    for path, before, _ in (change for change in changes if change.path not in held):
        if path in above or (held and held.keys() & folders_of([path])):
            held[path] = "takes the place of something held"
        elif incomplete and incomplete & folders_of([path]):
            held[path] = "is of no use without the skill's held files"
        elif path == f"{CONFIG}/model/default" and f"{CONFIG}/model" in above:
            held[path] = "goes with the other model settings"
        elif (
            path.startswith(f"{CONFIG}/") and not before and trees.lookup(replica.vault, here, path)
        ):
            held[path] = "would replace a whole section"
    return held


def _risk(replica: Replica, change: Change) -> str:
    path, before, after = change
    kind, *keys = path.split("/")
    if kind == CONFIG:
        harmless = config_keys.is_harmless(".".join(map(unquote, keys)))
        if not harmless:
            return "may run code, weaken a guard or redirect data"
        newest = max(
            (head.get("config_version", 0) for head in replica.state.heads.values()), default=0
        )
        is_behind = 0 < config_keys.version(replica.profile.config) < newest
        return "may be for a newer Hermes than this" * is_behind
    if kind in ("scripts", "hooks", "plugins"):
        return "runs code"
    if not after:
        return ""
    if after.kind == LINK:
        return "is a link"
    if kind == "skills" and (not _CANNOT_RUN(path) or after.mode & 0o111):
        return "may run code"
    if brain.skill_of(path) and _inline_commands(replica, after) - _inline_commands(
        replica, before
    ):
        return "has a command that Hermes may run"
    grows = path in brain.MEMORY_LIMITS and after.size > (before.size if before else 0)
    return "is over Hermes's memory limit" * bool(
        grows and cautions.overfull(replica.vault, replica.profile, [change])
    )


def _inline_commands(replica: Replica, skill: trees.Entry | None) -> set[bytes]:
    """Hermes can run what stands in backticks after an exclamation mark."""
    parts = content(replica.vault, skill).split(b"`")
    return {part for before, part in pairwise(parts) if before.endswith(b"!")}


def name_clashes(vault: Vault, changes: Sequence[Change], home: str) -> dict[str, str]:
    """New paths that a disk which ignores case or Unicode form would take for others."""
    new = [c.path for c in changes if not c.before and not c.path.startswith(f"{CONFIG}/")]
    if not new:
        return {}
    gone = {change.path for change in changes if not change.after}
    near = set(map(_folded, folders_of(new).union(new)))
    beside = trees.changes(vault, "", home, lambda path: _folded(path) in near)
    kept = [change.path for change in beside if not _goes(vault, change, gone)]
    spellings: dict[str, set[str]] = {}
    for path in folders_of(new).union(kept, new):
        spellings.setdefault(_folded(path), set()).add(path)
    clashing = {path for same in spellings.values() if len(same) > 1 for path in same}
    why = "differs from another name only in case or Unicode form; rename one where it came from"
    return {path: why for path in new if clashing and clashing & {path, *folders_of([path])}}


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _goes(vault: Vault, found: Change, gone: set[str]) -> bool:
    if not (gone and (folder := trees.inside(found.after))):
        return found.path in gone
    return all(f"{found.path}/{c.path}" in gone for c in trees.file_changes(vault, "", folder))
