"""The lines of an ignore file, as git reads them."""

import re
from collections.abc import Callable, Sequence
from fnmatch import translate
from functools import lru_cache
from typing import NamedTuple

from .globs import ANY_DEPTH, fold

_ESCAPE = re.compile(r"\\(.)|\[\^")


class _Rule(NamedTuple):
    ignores: bool
    only_folders: bool
    parts: Sequence[str]


class Rules:
    """A rule speaks only of the path that it matches. What lies below an ignored folder is the
    caller's matter, and no later rule can bring that back."""

    def __init__(self, text: str) -> None:
        self._rules = [rule for line in fold(text).split("\n")[::-1] if (rule := _rule(line))]
        last_parts = {translate(rule.parts[-1]) for rule in self._rules}
        self._may_match = re.compile("|".join(last_parts)).match

    def verdict(self, path: str) -> bool | None:
        """Whether it is ignored, if any rule says. A folder's path ends with a slash."""
        names = fold(path).removesuffix("/").split("/")
        for ignores, only_folders, parts in self._rules if self._may_match(names[-1]) else ():
            if (path.endswith("/") or not only_folders) and _matches(parts, names):
                return ignores
        return None


def _rule(line: str) -> _Rule | None:
    bare = line.removesuffix("\r").rstrip(" ")
    pattern = bare.removeprefix("!") + " " * (bare.endswith("\\") and bare != line.rstrip("\r"))
    if bare.startswith("#") or not pattern.strip("/"):
        return None
    path = _ESCAPE.sub(_as_for_fnmatch, pattern).removesuffix("/")
    parts = path.removeprefix("/").split("/") if "/" in path else [ANY_DEPTH, path]
    parts += ["*"] * (parts[-1] == ANY_DEPTH)  # all that is inside, but not the folder itself
    return _Rule(not bare.startswith("!"), pattern.endswith("/"), parts)


def _as_for_fnmatch(found: re.Match[str]) -> str:
    return "[!" if found[1] is None else f"[{found[1]}]" if found[1] in "*?[" else found[1]


def _matches(parts: Sequence[str], names: Sequence[str]) -> bool:
    places = {0}  # how many of the names the parts so far can have used up
    for part in parts:
        if part == ANY_DEPTH:
            places = set(range(min(places, default=len(names)), len(names)))
        else:
            places = {at + 1 for at in places if at < len(names) and _fits(part)(names[at])}
    return len(names) in places


@lru_cache(maxsize=4096)
def _fits(part: str) -> Callable[[str], object]:
    return re.compile(translate(part)).match
