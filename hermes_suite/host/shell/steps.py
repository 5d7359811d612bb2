"""Any shell command as steps, each in its folder. This is intent: what it did is observed."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from ...core.paths import typed_path
from .parser import Step, tokens

Words = tuple[str, ...]

PIPES = ("|", "|&")
JOINS = ("&&", "||", *PIPES, ";", "&", "\n")
_WRITE_ALL, _WRITE_LAST = ("tee", "touch", "truncate"), ("cp", "install", "ln", "mv")
_LONGEST_REMEMBERED = 2000


def words_of(command: str) -> Words:
    """With their quotes, which change the meaning, and without what does not."""
    return (_words if len(command) > _LONGEST_REMEMBERED else _remembered)(command)


def _words(command: str) -> Words:
    found: list[str] = []
    for kind, word, _, _ in tokens(command):
        is_idle_break = word == "\n" and (not found or found[-1] in JOINS)
        if not (kind == "comment" or word == "2>&1" or is_idle_break):
            found.append(word.replace("\\\n", ""))
    while found and found[-1] in (";", "\n"):
        found.pop()
    return tuple(found)


_remembered = lru_cache(maxsize=1024)(_words)


def steps_of(words: Words) -> Iterator[tuple[Words, str]]:
    """Each simple command, with the sign that follows it."""
    cuts = [-1, *(at for at, word in enumerate(words) if word in JOINS), len(words)]
    for start, end in pairwise(cuts):
        if step := words[start + 1 : end]:
            yield step, "".join(words[end : end + 1])


def placed(command: str, folder: Path) -> Iterator[tuple[Words, Path]]:
    """Each simple command, with the folder that it runs in."""
    outer = list[Path]()
    for step, _ in steps_of(words_of(command)):
        outer += [folder] * step.count("(")
        if bare := tuple(word for word in step if word not in ("(", ")")):
            yield bare, folder
            folder = moved(folder, bare)
        for _ in range(min(step.count(")"), len(outer))):
            folder = outer.pop()


def moved(folder: Path, step: Words) -> Path:
    """Where the shell is after that step."""
    match step:
        case ["cd"]:
            return real_path(folder, "~")
        case ["cd" | "pushd", place] | ["cd", "--" | "-P", place]:
            return named_path(folder, place)
    return folder


def named_path(folder: Path, word: str) -> Path:
    """What a word of a command stands for."""
    return real_path(folder, unquoted(re.sub(r'^("?)\$(?:HOME\b|\{HOME\})', r"\1~", word)))


def real_path(folder: Path, typed: str) -> Path:
    """What a path means to Hermes's tools, with its links resolved."""
    with suppress(ValueError):  # no file can have that name
        return Path(os.path.realpath(typed_path(folder, typed.replace("\0", ""))))
    return folder / "\N{REPLACEMENT CHARACTER}"


def unquoted(word: str) -> str:
    with suppress(ValueError):
        return " ".join(shlex.split(word)) if len(word) < _LONGEST_REMEMBERED else word
    return word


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
