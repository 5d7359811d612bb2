"""Whether a shell command's exit code can speak for a check."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...core.errors import UsageError
from ...host.shell.environment import activates
from ...host.shell.steps import (
    JOINS,
    PIPES,
    Words,
    moved,
    placed,
    real_path,
    steps_of,
    unquoted,
    words_of,
)
from .workspace.globs import fold

_LONGEST = 2000
_CANNOT_FAIL = ("true", ":", "echo", "printf", "pwd", "sleep", "date", "cd")
_FEEDS = ("echo", "printf", "cat")
_FILTERS = ("tail", "head", "cat", "tee", "sort", "wc", "sed", "tr", "cut", "less", "uniq")
_SHELLS = ("sh", "bash", "zsh", "dash")
_PIPEFAIL = ("set", "-o", "pipefail", "&&")
_NESTING = re.compile(r"\$[({']|`")
_PLAIN_EXPANSION = re.compile(r"""\$\([^()'"`#\\]*+\)|\$\{\w++\}|^'[^']*+'$""")
_is_a_test = re.compile(
    r"(?i)(?:^|[/_.-])(?:tests?|specs?|checks?|verify)(?:$|[/_.-])|\.sh$|^\./"
).search


class Reading(NamedTuple):
    counted: Sequence[str] = ()
    """The checks that passed if the command exits with 0."""
    alone: bool = False
    """Whether any other exit code is the check's too."""
    uncounted: Mapping[str, str] = {}
    """The checks that it holds in a way that proves nothing, each with the reason."""


def valid_check(check: str) -> str:
    if len(check) > _LONGEST:
        raise UsageError(f"A check has at most {_LONGEST:,} characters. Put it in a script.")
    if check.strip() and not any(steps_of(words_of(check))):
        raise UsageError(f"`{check}` runs nothing. Give a command, or leave the check out.")
    if sign := next(_masks(words_of(check)), None):
        raise UsageError(
            f"In the check `{check}`, {sign!r} can hide a failure. Give the bare command, join "
            "several with &&, start with `set -o pipefail &&`, or put them in a script."
        )
    return check.strip()


def weakness(check: str) -> str:
    """Why passing it may mean little, or nothing."""
    words = words_of(check)
    steps = list(steps_of(words))
    if steps and all(_program(s) in _CANNOT_FAIL or s == ("exit", "0") for s, _ in steps):
        return "cannot fail"
    piped = (step for step, sign in steps if sign in PIPES and words[:4] != _PIPEFAIL)
    hidden = next((step for step in piped if _program(step) not in _FEEDS + _FILTERS), None)
    return f"ignores whether {hidden[0]} fails" if hidden else ""


def tests_named(check: str, root: Path) -> Iterator[Path]:
    """The tests and scripts that it runs, as far as its words show."""
    for step, folder in placed(check, root):
        for word in (unquoted(word).partition("::")[0] for word in step if step[0] != "cd"):
            if _is_a_test(word) and re.fullmatch(r"\w[\w./-]*|\./[\w./-]+", word):
                path = real_path(folder, word)
                yield from [path] if "." in path.name or os.path.isdir(path) else ()  # noqa: PTH112


def read(command: str, folder: Path, root: Path | None, checks: Collection[str]) -> Reading:
    """`folder` is where the command starts. It must run the check in `root`, if that is known."""
    words = words_of(command)
    if not (ends := {c: end for c in checks if (end := _end_within(words, words_of(c)))}):
        return Reading()
    counted, rest, folder = _leading_checks(words, folder, root, ends)
    if _can_override(rest):
        counted = []
    uncounted = {}
    for check, end in ends.items():
        if any(_end_within(words_of(other), words_of(check)) for other in counted):
            continue  # it ran, or is only a part of another that did
        if _can_override(words[end:]):
            uncounted[check] = "its exit code was hidden"
        elif root not in (None, folder):
            uncounted[check] = f"it ran in {folder}"
        else:
            uncounted[check] = "it was not the exact command"
    return Reading(counted, len(set(map(words_of, counted))) == 1 and not rest, uncounted)


def _leading_checks(
    words: Words, folder: Path, root: Path | None, checks: Collection[str]
) -> tuple[list[str], Words, Path]:
    """Those that run before anything that could skip or bend them; what is left; and where."""
    found = list[str]()
    while words:
        fitting = [c for c in checks if _starts(words, c) and _is_in_place(c, folder, root)]
        step, sign = next(steps_of(words), ((), ""))
        if fitting:
            found += fitting
            done = words[: max(len(words_of(check)) for check in fitting)]
            for moving, _ in steps_of(done):
                folder = moved(folder, moving)
            words = words[len(done) + 1 :]
        elif step[:1] == ("timeout",) and re.fullmatch(r"[\d.]+[smh]?", "".join(step[1:2])):
            words = words[2:]
        elif _only_prepares(step, sign, folder) and (sign == "&&" or not found):
            folder, words = moved(folder, step), words[len(step) + 1 :]
        else:
            break
    return found, words, folder


def _only_prepares(step: Words, sign: str, folder: Path) -> bool:
    if len(step) == 2 and step[0] == "cd":
        return sign == "&&" or (sign in (";", "\n") and os.path.isdir(moved(folder, step)))  # noqa: PTH112
    return sign == "&&" and activates(step, folder)


def _is_in_place(check: str, folder: Path, root: Path | None) -> bool:
    """A check that starts with `cd` may reach its place from elsewhere too."""
    first, _ = next(steps_of(words_of(check)), ((), ""))
    return root is None or fold(str(moved(folder, first))) == fold(str(moved(root, first)))


def _can_override(words: Words) -> bool:
    """Also where quotes within quotes leave it open which signs the shell will see."""
    joined = any(word in JOINS and word != "&&" for word in words)
    return joined or any(_NESTING.search(_PLAIN_EXPANSION.sub("", word)) for word in words)


def _end_within(words: Words, check: Words) -> int:
    starts = (at for at, word in enumerate(words) if (word,) == check[:1])
    return next((at + len(check) for at in starts if words[at : at + len(check)] == check), 0)


def _starts(words: Words, check: str) -> bool:
    own = words_of(check)
    return words[: len(own)] == own and words[len(own) : len(own) + 1] in ((), ("&&",))


def _program(step: Words) -> str:
    return step[0].rpartition("/")[2]


def _masks(words: Words) -> Iterator[str]:
    steps = list(steps_of(words))
    for at, (step, sign) in enumerate(steps):
        following, later_sign = steps[at + 1] if steps[at + 1 :] else (("",), "")
        if sign in (";", "&", "\n") or (sign == "||" and following != ("exit", "1")):
            yield sign
        ends_in_a_filter = (
            later_sign not in PIPES and _program(following) in _FILTERS + _CANNOT_FAIL
        )
        if sign in PIPES and ends_in_a_filter and words[:4] != _PIPEFAIL:
            yield sign
        if _program(step) in _SHELLS and step[2:] and re.fullmatch(r"-\w*c", step[1]):
            yield from _masks(words_of(unquoted(step[2])))
