"""A shell command as words and steps. This reads intent; what a command did is always observed."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from .shell_words import tokens

Words = tuple[str, ...]

PIPES = ("|", "|&")
JOINS = ("&&", "||", *PIPES, ";", "&", "\n")
_CHANGE_ALL, _CHANGE_LAST = ("tee", "touch", "rm", "mv", "truncate"), ("cp", "install", "ln")


@lru_cache(maxsize=1024)
def words_of(command: str) -> Words:
    """With their quotes, which change the meaning, and without what does not."""
    found: list[str] = []
    for kind, word, _ in tokens(command.replace("\\\n", " ")):
        is_idle_break = word == "\n" and (not found or found[-1] in JOINS)
        if not (kind == "comment" or word == "2>&1" or is_idle_break):
            found.append(word)
    while found and found[-1] in (";", "\n"):
        found.pop()
    return tuple(found)


def steps_of(words: Words) -> Iterator[tuple[Words, str]]:
    """Each simple command, with the sign that follows it."""
    cuts = [-1, *(at for at, word in enumerate(words) if word in JOINS), len(words)]
    for start, end in pairwise(cuts):
        if step := words[start + 1 : end]:
            yield step, "".join(words[end : end + 1])


def unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word


def written_by(step: Words) -> list[str]:
    """The files that its words give away."""
    redirects = [at for at, word in enumerate(step) if word.endswith(">")]
    redirected = [word for at in redirects for word in step[at + 1 : at + 2]]
    program, *given = step[: min(redirects, default=len(step))] or ("",)
    operands = [word for word in given if not word.startswith("-")]
    if program == "sed" and any(word.startswith(("-i", "--in-place")) for word in given):
        changed = operands[1:]
    elif program in _CHANGE_LAST:
        changed = operands[-1:]
    else:
        changed = operands if program in _CHANGE_ALL else []
    return [unquoted(word) for word in (*redirected, *changed)]
