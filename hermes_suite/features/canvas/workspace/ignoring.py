"""Ignore files, read as git reads them, and the folders that no one wants watched."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from .globs import split

IGNORE_FILES = (".gitignore", ".ignore")
_is_clutter = re.compile(
    r"(?:\.(?:git|hg|svn|jj|tox|nox|venv|\w+_cache|hypothesis)|node_modules|__pycache__)/?"
    r"|\.DS_Store|Thumbs\.db|\..*\.sw[a-p]|\.coverage(?:\..*)?|.*\.(?:egg-info/|tsbuildinfo)"
).fullmatch


class _Rules(NamedTuple):
    """One folder's ignore files."""

    folder: str
    above: str
    """For rules from higher up in the repository, the way from there to the root."""
    spec: GitIgnoreSpec


class Ignores:
    """As they are when first asked about. A folder's path ends with a slash."""

    def __init__(self, root: Path, hermes: Path) -> None:
        self._root, self._hermes = root, hermes
        self._rules: dict[str, tuple[_Rules, ...]] = {}
        self._ignored_at = {"": 0}
        self._rules_in("")

    def depth(self, path: str) -> int:
        """How many names lead to the first that is ignored, or 0."""
        if path in self._ignored_at:
            return self._ignored_at[path]
        folder, name = split(path)
        depth = self.depth(folder)
        if not depth and self._is_ignored(folder, name):
            depth = folder.count("/") + 1
        if path.endswith("/"):
            self._ignored_at[path] = depth
        return depth

    def _is_ignored(self, folder: str, name: str) -> bool:
        if _is_clutter(name):
            return True
        if name.endswith("/"):
            place = self._root / folder / name
            if place == self._hermes or _is_file(place / "pyvenv.cfg"):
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
            self._rules[folder] = (*_read(self._root / folder, folder, ""), *inherited)
        return self._rules[folder]

    def _rules_above(self) -> tuple[_Rules, ...]:
        """None if they ignore the root itself, which the plan has asked for by name."""
        found = list[_Rules]()
        for inner, outer in zip(
            (self._root, *self._root.parents), self._root.parents, strict=False
        ):
            if (inner / ".git").exists():
                hides_root = any(rules.spec.match_file(rules.above) for rules in found)
                hides_all = any(rules.spec.match_file(f"{rules.above}-") for rules in found)
                return () if hides_root or hides_all else tuple(found)
            found += _read(outer, "", f"{self._root.relative_to(outer).as_posix()}/")
        return ()


def _is_file(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file()
    return False


def _read(place: Path, folder: str, above: str) -> list[_Rules]:
    files = filter(_is_file, (place / name for name in (".git/info/exclude", *IGNORE_FILES)))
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
