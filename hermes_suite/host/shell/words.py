"""A command's words as typed, for what must be exact: allowing a command, or filling one in.

Unlike `parser.parse`, on whose tokens it stands, it refuses a command that could hide anything.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from .parser import tokens

_SINGLE = r"""(?:\\.|'[^']*')"""
_QUOTED = re.compile(rf"""{_SINGLE}|"((?:[^"\\]|\\.)*+)\"""", re.DOTALL)
# Constructs with quoting rules of their own, which are not followed here.
_NESTED = re.compile(r"\$[({\[]|`")
_UNFOLLOWED = re.compile(r"<<|[<>(]\(|\[\[|\$\0|(?:^|[\s;|&(])#")
_is_plain = re.compile(r"(?:~/)?[\w@%+=:,./-]+").fullmatch
_before_glob = re.compile(rf"""(?:[^'"\\*?\[]|{_QUOTED.pattern})*?(?=/?[*?\[])""", re.DOTALL).match
_is_assignment = re.compile(r"\w+=").match
_KEYWORDS = ("if", "then", "else", "elif", "while", "until", "do", "!", "{", "time")
_is_flag = re.compile(r"--?[A-Za-z][\w-]*=?|--$").match
is_interpreter = re.compile(
    r"(?:.*/)?(?:(?:ba|z|da|k|fi)?sh|python[\d.]*|py|node|deno|bun|perl|ruby|php|pwsh|powershell"
    r"|osascript|Rscript|lua)(?:\.exe)?"
).fullmatch
has_subcommands = re.compile(
    r"git|gh|npm|pnpm|yarn|npx|pip3?|uv|cargo|go|make|docker|kubectl|systemctl|brew|apt|hermes|ruff"
).fullmatch


class Word(NamedTuple):
    raw: str
    start: int
    role: Literal["separator", "redirection", "merge", "program", "argument"]
    """A redirection is followed by its file. A merge, such as `2>&1`, is not."""

    @property
    def text(self) -> str | None:
        """What the program is given, or None if the shell would expand it."""
        if _is_plain(self.raw):
            return self.raw
        expands = any(re.search(r"[$`]", inner) for inner in _QUOTED.findall(self.raw))
        if expands or re.search(r"[$*?\[{]|^~(?!/)", _QUOTED.sub("", self.raw)):
            return None
        return "".join(shlex.split(self.raw.replace("\\\n", "")))

    def around_glob(self) -> tuple[str | None, str]:
        """The text up to any wildcard, and the rest as typed: `logs` and `/*.txt`."""
        fixed = None if _is_plain(self.raw) else _before_glob(self.raw)
        if not fixed:
            return self.text, ""
        return self._replace(raw=fixed[0]).text, self.raw[fixed.end() :]


@lru_cache(maxsize=4096)
def words(command: str) -> tuple[Word, ...]:
    """Empty for a command that cannot be followed: a substitution, a here-document, a comment."""
    expandable = _QUOTED.sub(lambda quoted: quoted[1] or "\0", command)
    if _NESTED.search(expandable) or _UNFOLLOWED.search(_QUOTED.sub("\0", command)):
        return ()
    found, program_is_next = [], True
    for kind, raw, start, _ in tokens(command):
        if kind == "redirection":
            found.append(Word(raw, start, "redirection"))
        elif kind == "merge":
            found.append(Word(raw, start, "merge"))
        elif kind == "separator":
            found.append(Word(raw, start, "separator"))
            program_is_next = True
        elif kind != "word":
            return ()
        else:
            found.append(Word(raw, start, "program" if program_is_next else "argument"))
            redirected = len(found) > 1 and found[-2].role == "redirection"
            program_is_next &= raw in _KEYWORDS or redirected or bool(_is_assignment(raw))
    return tuple(found)


def simple_commands(command: str) -> Iterator[Sequence[Word]]:
    current: list[Word] = []
    for comment in reversed([token for token in tokens(command) if token.kind == "comment"]):
        command = command[: comment.start] + command[comment.start + len(comment.raw) :]
    for word in (*words(command), Word(";", 0, "separator")):
        if word.role != "separator":
            current.append(word)
        elif current:
            yield current
            current = []


@lru_cache(maxsize=4096)
def skeleton(command: str) -> tuple[str, ...]:
    """The programs, subcommands, scripts, flags and operators, with a blank for any other word."""
    found, verb_is_next, takes_options = [], False, True
    for word in words(command):
        flag = takes_options and _is_flag(word.raw)
        takes_options = word.role == "separator" or (takes_options and word.raw != "--")
        if word.role != "argument":
            found.append(word.raw)
            verb_is_next = bool(has_subcommands(word.raw) or is_interpreter(word.raw))
        elif flag:
            found.append(flag[0] if flag[0].endswith("=") else word.raw)
            verb_is_next &= word.raw != "-C"  # a folder comes first
        else:
            found.append(word.raw if verb_is_next else "")
            verb_is_next = False
    return tuple(found) or (command,)


def meaning(command: str) -> object:
    """Equal for two commands that differ only in quoting and spacing."""
    parts = ((word, word.around_glob()) for word in words(command.strip()))
    return [(w.role, w.raw if part[0] is None else part) for w, part in parts] or command


def quoted(text: str) -> str:
    """One word. A leading `~/` keeps the meaning that it has for Hermes's file tools."""
    return f"~/{shlex.quote(text[2:])}" if text.startswith("~/") else shlex.quote(text)


def open_quote(beginning: str) -> str:
    """The quotation mark that is still open after this much of a command, if any."""
    found = re.match(rf"""(?:[^'"\\]++|{_QUOTED.pattern})*+(?P<open>['"]?)""", beginning, re.DOTALL)
    return found["open"] if found else ""
