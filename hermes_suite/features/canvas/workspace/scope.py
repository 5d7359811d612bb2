"""What in a workspace is looked at. A folder's path ends with a slash, and the root's is empty."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from ....core.profile import Profile
from ..plan import Plan
from .globs import Globs, compiled

IGNORE_FILES = (".gitignore", ".ignore")
_is_clutter = re.compile(
    r"(?:\.(?:git|hg|svn|jj|tox|nox|venv|\w+_cache|hypothesis)|node_modules|__pycache__)/?"
    r"|\.DS_Store|Thumbs\.db|\..*\.sw[a-p]"
).fullmatch


class _Rules(NamedTuple):
    """One folder's ignore files."""

    folder: str
    above: str
    """For rules from higher up in the repository, the way from there to the root."""
    spec: GitIgnoreSpec


class Scope:
    """All that is not ignored, and what is if a box spells it out."""

    def __init__(self, profile: Profile, plan: Plan) -> None:
        self.root = plan.root
        self._hermes, self._state = profile.root.resolve(), profile.state.resolve()
        self._rules: dict[str, tuple[_Rules, ...]] = {}
        self._ignored_at = {"": 0}
        self.follow(plan)

    def follow(self, plan: Plan) -> None:
        self.plan, self.globs = plan, plan.globs
        self._scanned = compiled((("", tuple(plan.scanned_globs)),))

    def admits(self, path: str) -> bool:
        is_own = path.endswith("/") and self.root / path == self._state
        return not is_own and self._admits(path, self.globs)

    def was_scanned(self, path: str) -> bool:
        """If so, and the index lacks it, it is new."""
        covered = self.plan.scanned_all or self._scanned.owners(path)
        return bool(covered) and self._admits(path, self._scanned)

    def _admits(self, path: str, globs: Globs) -> bool:
        depth = self._depth_ignored_at(path) or int(self.plan.only_boxes)
        return not depth or globs.reach(path, from_depth=depth)

    def may_open(self, path: str) -> bool:
        """Closing a database that Hermes has open would drop its locks."""
        is_database = path.endswith((".db", ".sqlite", ".sqlite3", "-wal", "-shm"))
        return not (is_database and (self.root / path).is_relative_to(self._hermes))

    def reread_rules(self) -> None:
        self._rules, self._ignored_at = {}, {"": 0}

    def _depth_ignored_at(self, path: str) -> int:
        """How many names lead to the first that is ignored, or 0."""
        if path in self._ignored_at:
            return self._ignored_at[path]
        folder, name = split(path)
        depth = self._depth_ignored_at(folder)
        if not depth and self._is_ignored(folder, name):
            depth = folder.count("/") + 1
        if path.endswith("/"):
            self._ignored_at[path] = depth
        return depth

    def _is_ignored(self, folder: str, name: str) -> bool:
        if _is_clutter(name):
            return True
        if name.endswith("/"):
            place = self.root / folder / name
            if place == self._hermes or is_file(place / "pyvenv.cfg"):
                return True
        for rules in self._rules_in(folder):
            path = rules.above + folder[len(rules.folder) :] + name
            if (verdict := rules.spec.check_file(path).include) is not None:
                return verdict
        return False

    def _rules_in(self, folder: str) -> tuple[_Rules, ...]:
        """The nearest first, as it has the last word."""
        if folder not in self._rules:
            inherited = self._rules_in(split(folder)[0]) if folder else self._rules_above()
            self._rules[folder] = (*_read(self.root / folder, folder, ""), *inherited)
        return self._rules[folder]

    def _rules_above(self) -> tuple[_Rules, ...]:
        """None if they ignore the root itself, which the plan has asked for by name."""
        found = list[_Rules]()
        for inner, outer in zip((self.root, *self.root.parents), self.root.parents, strict=False):
            if (inner / ".git").exists():
                hides_root = any(rules.spec.match_file(rules.above) for rules in found)
                hides_all = any(rules.spec.match_file(f"{rules.above}-") for rules in found)
                return () if hides_root or hides_all else tuple(found)
            found += _read(outer, "", f"{self.root.relative_to(outer).as_posix()}/")
        return ()


def split(path: str) -> tuple[str, str]:
    """The folder and the name, each with its slash if it has one."""
    cut = path.rfind("/", 0, -1) + 1
    return path[:cut], path[cut:]


def is_file(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file()
    return False


def _read(place: Path, folder: str, above: str) -> list[_Rules]:
    files = filter(is_file, (place / name for name in (".git/info/exclude", *IGNORE_FILES)))
    texts = list[str]()
    for file in files:
        with suppress(OSError):
            texts.append(file.read_text("utf-8-sig", "replace"))
    return [_Rules(folder, above, _parsed("\n".join(texts)))] if texts else []


@lru_cache(maxsize=256)
def _parsed(text: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(filter(_is_rule, text.splitlines()))


def _is_rule(line: str) -> bool:
    """Git passes over a malformed one."""
    with suppress(ValueError, re.error):
        return bool(GitIgnoreSpec.from_lines([line]))
    return False
