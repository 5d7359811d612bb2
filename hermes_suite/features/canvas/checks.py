"""Whether a shell command's exit code can speak for a check."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ...core.errors import UsageError
from ...host.effects import real_path

_LONGEST = 2000
_TOKEN = re.compile(
    r"""(?:\d?>&\d|&>|\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)|[^\s;&|()])+|&&|\|[|&]?|[;&()\n]""",
    re.DOTALL,
)
_PIPES = ("|", "|&")
_JOINS = ("&&", "||", *_PIPES, ";", "&", "\n")
_JUDGES = ("grep", "egrep", "rg", "diff", "cmp", "jq", "xargs", "sha256sum", "shasum", "python3")
_CANNOT_FAIL = ("true", ":", "echo", "printf", "pwd", "sleep", "date", "cd")
_SHELLS = ("sh", "bash", "zsh", "dash")

Words = tuple[str, ...]


class Reading(NamedTuple):
    counted: list[str] = []  # noqa: RUF012
    """The checks that passed if the command exits with 0."""
    alone: bool = False
    """Whether any other exit code is the check's too."""
    uncounted: dict[str, str] = {}  # noqa: RUF012
    """The checks that it holds in a way that proves nothing, each with the reason."""


def valid_check(check: str) -> str:
    if len(check) > _LONGEST:
        raise UsageError(f"A check has at most {_LONGEST:,} characters. Put it in a script.")
    if sign := _mask_in(_words(check)):
        raise UsageError(
            f"In the check `{check}`, {sign!r} can hide a failure. Give the bare command, join "
            "several with &&, or put them in a script."
        )
    return check.strip()


def cannot_fail(check: str) -> bool:
    steps = _steps(_words(check))
    harmless = (s[0].rpartition("/")[2] in _CANNOT_FAIL or s == ("exit", "0") for s in steps if s)
    return bool(check) and all(harmless)


def read(command: str, folder: Path, root: Path | None, checks: Collection[str]) -> Reading:
    """`folder` is where the command starts. It must run the check in `root`, if that is known."""
    words = _words(command)
    if not (held := [check for check in checks if _holds(words, _words(check))]):
        return Reading()
    counted, rest = list[str](), words
    while rest:
        fitting = [check for check in held if _starts(rest, _words(check))]
        if fitting and root in (None, folder):
            counted += fitting
            rest = rest[max(len(_words(check)) for check in fitting) + 1 :]
        elif rest[0] == "cd" and rest[2:3] == ("&&",):
            folder, rest = real_path(folder, rest[1].strip("'\"")), rest[3:]
        else:
            break
    if any(word in _JOINS[1:] for word in rest):
        counted = []
    if any(word in _JOINS[1:] for word in words):
        reason = "its exit code was hidden"
    elif root not in (None, folder):
        reason = f"it ran in {folder}"
    else:
        reason = "it was not the exact command"
    alone = len(set(map(_words, counted))) == 1 and not rest
    # A check that is the start of a longer one, which did run, was not meant.
    missed = (c for c in held if not any(_holds(_words(other), _words(c)) for other in counted))
    return Reading(counted, alone, dict.fromkeys(missed, reason))


@lru_cache(maxsize=1024)
def _words(command: str) -> Words:
    """With their quotes, which change the meaning."""
    words = _TOKEN.findall(command.replace("\\\n", " ").strip().removesuffix(";"))
    return tuple(word for word in words if word != "2>&1")


def _holds(words: Words, check: Words) -> bool:
    starts = (at for at, word in enumerate(words) if word == check[0])
    return bool(check) and any(words[at + 1 : at + len(check)] == check[1:] for at in starts)


def _starts(words: Words, check: Words) -> bool:
    return words[: len(check)] == check and words[len(check) : len(check) + 1] in ((), ("&&",))


def _steps(words: Words) -> Iterator[Words]:
    cuts = [-1, *(at for at, word in enumerate(words) if word in _JOINS), len(words)]
    return (words[start + 1 : end] for start, end in pairwise(cuts))


def _mask_in(words: Words) -> str | None:
    pipes_fail = words[:4] == ("set", "-o", "pipefail", "&&")
    for at, word in enumerate(words):
        following = words[at + 1 : at + 3]
        if word in (";", "&", "\n") or (word == "||" and following != ("exit", "1")):
            return word
        ends_pipe = next((later for later in words[at + 1 :] if later in _JOINS), "") not in _PIPES
        judges = bool(following) and following[0] in _JUDGES
        if word in _PIPES and ends_pipe and not (judges or pipes_fail):
            return word
        is_script = word in _SHELLS and following[1:] and re.fullmatch(r"-\w*c", following[0])
        if is_script and (inner := _mask_in(_words(following[1][1:-1]))):
            return inner
    return None
