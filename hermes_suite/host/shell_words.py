"""Reads a shell command as words, far enough to compare, classify and fill it in safely."""

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

_TOKEN = re.compile(
    r"""(?P<operator>&&|\|\||&>>?|\d*(?:>>|>&|[<>])|[;|&()\n])"""
    r"""|(?:[^\s'"\\;|&<>()]++|\\.|'[^']*+'|"(?:[^"\\]++|\\.)*+")++|(?P<stray>\S)""",
    re.DOTALL,
)
_SINGLE = r"""(?:\\.|'[^']*')"""
_QUOTED = re.compile(rf"""{_SINGLE}|"((?:[^"\\]|\\.)*+)\"""", re.DOTALL)
# Constructs with quoting rules of their own, which are not followed here.
_NESTED = re.compile(r"\$[({\[]|`")
_UNFOLLOWED = re.compile(r"<<|[<>(]\(|\[\[|\$\0|(?:^|[\s;|&(])#")
_is_plain = re.compile(r"(?:~/)?[\w@%+=:,./-]+").fullmatch
_is_assignment = re.compile(r"\w+=").match
_KEYWORDS = ("if", "then", "else", "elif", "while", "until", "do", "!", "{", "time")
_is_flag = re.compile(r"--?[A-Za-z][\w-]*=?|--$").match
is_interpreter = re.compile(
    r"(?:.*/)?(?:(?:ba|z|da|k|fi)?sh|python[\d.]*|node|deno|bun|perl|ruby|php|pwsh)"
).fullmatch
_has_subcommands = re.compile(
    r"git|gh|npm|pnpm|yarn|npx|pip3?|uv|cargo|go|make|docker|kubectl|systemctl|brew|apt|hermes|ruff"
).fullmatch


class Word(NamedTuple):
    raw: str
    start: int
    role: Literal["separator", "redirection", "program", "argument"]

    @property
    def text(self) -> str | None:
        """What the program is given, or None if the shell would expand it."""
        if _is_plain(self.raw):
            return self.raw
        expands = any(re.search(r"[$`]", inner) for inner in _QUOTED.findall(self.raw))
        if expands or re.search(r"[$*?\[{]|^~(?!/)", _QUOTED.sub("", self.raw)):
            return None
        return "".join(shlex.split(self.raw))


@lru_cache(maxsize=4096)
def words(command: str) -> tuple[Word, ...]:
    """Empty for a command that cannot be followed: a substitution, a here-document, a comment."""
    expandable = _QUOTED.sub(lambda quoted: quoted[1] or "\0", command)
    if _NESTED.search(expandable) or _UNFOLLOWED.search(_QUOTED.sub("\0", command)):
        return ()
    found, program_is_next = [], True
    for token in _TOKEN.finditer(command):
        raw = token[0]
        if token["stray"]:
            return ()
        if token["operator"] and ("<" in raw or ">" in raw):
            found.append(Word(raw, token.start(), "redirection"))
        elif token["operator"]:
            found.append(Word(raw, token.start(), "separator"))
            program_is_next = True
        else:
            found.append(Word(raw, token.start(), "program" if program_is_next else "argument"))
            redirected = len(found) > 1 and found[-2].role == "redirection"
            program_is_next &= raw in _KEYWORDS or redirected or bool(_is_assignment(raw))
    return tuple(found)


def simple_commands(command: str) -> Iterator[Sequence[Word]]:
    current: list[Word] = []
    for word in (*words(command), Word(";", 0, "separator")):
        if word.role != "separator":
            current.append(word)
        elif current:
            yield current
            current = []


@lru_cache(maxsize=4096)
def skeleton(command: str) -> tuple[str, ...]:
    """The programs, subcommands, scripts, flags and operators, with a blank for any other word."""
    found, verb_is_next = [], False
    for word in words(command):
        flag = _is_flag(word.raw)
        if word.role != "argument":
            found.append(word.raw)
            verb_is_next = bool(_has_subcommands(word.raw) or is_interpreter(word.raw))
        elif flag:
            found.append(flag[0] if flag[0].endswith("=") else word.raw)
            verb_is_next &= word.raw != "-C"  # a folder comes first
        else:
            found.append(word.raw if verb_is_next else "")
            verb_is_next = False
    return tuple(found) or (command,)


def meaning(command: str) -> object:
    """Equal for two commands that differ only in quoting and spacing."""
    return [(w.role, w.text or (w.raw,)) for w in words(command.strip())] or command


def quoted(text: str) -> str:
    """One word. A leading `~/` keeps the meaning that it has for Hermes's file tools."""
    return f"~/{shlex.quote(text[2:])}" if text.startswith("~/") else shlex.quote(text)


def open_quote(beginning: str) -> str:
    """The quotation mark that is still open after this much of a command, if any."""
    found = re.match(rf"""(?:[^'"\\]++|{_QUOTED.pattern})*+(?P<open>['"]?)""", beginning, re.DOTALL)
    return found["open"] if found else ""
