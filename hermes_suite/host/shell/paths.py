"""The files that a command's words name."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ...core.paths import typed_path
from .parser import Step

_WRITE_ALL, _WRITE_LAST = ("tee", "touch", "truncate"), ("cp", "install", "ln", "mv")


def named_path(folder: Path, word: str) -> Path:
    return real_path(folder, re.sub(r"^\$(?:HOME\b|\{HOME\})", "~", word))


def real_path(folder: Path, typed: str) -> Path:
    """What a path means to Hermes's tools, with its links resolved."""
    with suppress(ValueError):  # no file can have that name
        return Path(os.path.realpath(typed_path(folder, typed.replace("\0", ""))))
    return folder / "\N{REPLACEMENT CHARACTER}"


def changed_files(step: Step) -> list[tuple[str, bool]]:
    """The files that its words give away, and whether each is deleted."""
    program, operands = step.program, step.operands
    if program == "git" and operands[:1] in (["rm"], ["mv"]) and "--cached" not in step.argv:
        program, *operands = operands
    written = list(step.outputs)
    if program in ("sed", "perl") and any(re.match(r"-\w?i|--in-place", w) for w in step.argv):
        written += [operand for operand in operands if operand][1:]
    elif program in _WRITE_LAST:
        written += operands[-1:]
    elif program in _WRITE_ALL:
        written += operands
    deleted = {"rm": operands, "unlink": operands, "mv": operands[:-1]}.get(program, [])
    return [(path, False) for path in written] + [(path, True) for path in deleted]
