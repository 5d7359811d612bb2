"""What a rule stops, in a notation that the owner can read and a model can write."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from pathlib import Path

from ....core.errors import UsageError
from ....host.shell.wrappers import unwrap
from .acts import Act, acts_of
from .spellings import Run, also_runs, family, pipe_flag, read_command

NOTATION = (
    "`run COMMAND [on BRANCH] [unless WORDS]`, `tool NAME`, `read PATH`, `write PATH`, "
    "`delete PATH` or `answer WORDS`"
)
MOST, _LONGEST = 8, 200
_IN_ANSWERS = {
    "emoji": r"[\U0001f300-\U0001faff\u2705\u274c\u2728\u2b50\u26a1\u2757\u2753]|.\ufe0f",
    "em dash": "—",
    "bullet point": r"(?m)^\s*[-*•] ",
}
_TAKE_TEXT = ("echo", "printf", "grep", "rg", "man")
"""To these, what looks like a flag is often only text."""
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


class Pattern:
    def __init__(self, text: str) -> None:
        self.text = text
        self.verb, _, self.subject = text.partition(" ")

    def matches(self, act: Act) -> bool:
        raise NotImplementedError

    def examples(self) -> Iterator[tuple[str, bool]]:
        """Calls on either side of the line, each with whether it is stopped."""
        return iter(())

    def _tried(self, *commands: str) -> Iterator[tuple[str, bool]]:
        for command in dict.fromkeys(commands):
            acts = acts_of("terminal", {"command": command}, Path("/project"))
            yield command, any(map(self.matches, acts))


class RunPattern(Pattern):
    """A command matches if it has the pattern's program, words and flags, and perhaps more."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.command, _, self.exception = self.subject.partition(" unless ")
        self.command, _, self.branch = self.command.partition(" on ")
        line, _, fed = self.command.partition(" | ")
        inner = unwrap(shlex.split(line))
        self.argv, self.wrappers = inner.argv, set(map(family, inner.wrappers))
        self.run = read_command(self.argv)
        if self.run.program != "docker-compose":
            self.run = also_runs(self.argv, self.run) or self.run
        # After a flag of unknown kind, a word of the pattern is taken for a word.
        guessed = {f for f in self.run.flags for w in self.run.words if f.endswith(f"={w.text}")}
        self.flags = set(self.run.flags) - guessed
        self.flags.update([pipe_flag(fed.strip())] if fed else [])
        self.flags.update([f"on {self.branch}"] if self.branch else [])
        with_exception = read_command([*self.argv, *shlex.split(self.exception)])
        self.excepted = with_exception.flags - read_command(self.argv).flags

    def matches(self, act: Act) -> bool:
        run = act.run
        if act.verb != "run" or self.run.program not in ("*", run.program, family(run.program)):
            return False
        if self.run.program == "*" and run.program in _TAKE_TEXT:
            return False
        if self.exception in (run.program, *run.wrappers) or self.excepted & run.flags:
            return False
        if self.wrappers.difference(map(family, run.wrappers)):
            return False
        has_flags = all(any(fnmatchcase(f, wanted) for f in run.flags) for wanted in self.flags)
        return has_flags and self._has_words(run)

    def _has_words(self, run: Run) -> bool:
        """One after the other, from the start. A word that begins with `*` may be anywhere."""
        rest = iter(run.words)
        for wanted in self.run.words:
            for word in rest:
                is_same = fnmatchcase(word.text.lower(), wanted.text.lower())
                if is_same and not word.lacks & self.flags:
                    break
                if not (word.may_be_skipped or wanted.text.startswith("*")):
                    return False
            else:
                return False
        return True

    def examples(self) -> Iterator[tuple[str, bool]]:
        command = re.sub(r"^\* ", "git commit ", self.command)
        command = re.sub(r"(?<!\S)\*(?!\S)", "a", command).replace("*", "")
        command = re.sub(r"^git push (?=\w\S*$)", "git push origin ", command)
        words = command.split()
        tried = [command, f"cd app && bash -c {shlex.quote(command)}"]
        if self.branch:
            tried = [f"git switch {name} && {command}" for name in (self.branch, "topic")]
        elif self.exception.startswith("-"):
            tried.append(f"{command} {self.exception}")
        elif self.exception:
            tried.append(f"{self.exception} {command}" if " " in self.exception else self.exception)
        elif len(words) > 1:
            tried.append(" ".join(words[:-1]).removesuffix(" |"))
        return self._tried(*tried, f"echo {shlex.quote(command)}")


class PathPattern(Pattern):
    """As in .gitignore, a relative path matches at any depth, and covers all that is in it."""

    @cached_property
    def _parts(self) -> tuple[str, ...]:
        return Path(os.path.expanduser(self.subject.replace("**/", "")).lower()).parts  # noqa: PTH111

    @cached_property
    def _plain(self) -> frozenset[str]:
        return frozenset(part for part in self._parts if not set(part) & set("*?["))

    @cached_property
    def _is_absolute(self) -> bool:
        return Path(*self._parts).is_absolute()

    def matches(self, act: Act) -> bool:
        if act.verb != self.verb and (act.verb, self.verb) != ("delete", "write"):
            return False
        if act.is_a_copy and not self._is_absolute:
            return False
        for path, start in act.forms:
            if self._is_in(path, 0 if self._is_absolute else start):
                return True
        return act.verb == "delete" and self._lies_under(act.path)

    def _is_in(self, path: Sequence[str], start: int) -> bool:
        if self._plain.difference(path):
            return False
        size = len(self._parts)
        places = range(1) if self._is_absolute else range(start, len(path))
        return any(
            at + size <= len(path) and all(map(fnmatchcase, path[at:], self._parts))
            for at in places
        )

    def _lies_under(self, folder: Path) -> bool:
        """Whether deleting that folder takes the path with it."""
        if self._is_absolute:
            return Path(*self._parts).is_relative_to(str(folder).lower())
        parts = self.subject.strip("/").split("/")
        ends = (at for at in range(len(parts)) if not at or folder.name == parts[at - 1])
        return any(os.path.lexists("/".join((str(folder), *parts[at:]))) for at in ends)

    def examples(self) -> Iterator[tuple[str, bool]]:
        path = self.subject.replace("**/", "").replace("*", "a")
        path = shlex.quote(f"{path}a.txt" if path.endswith("/") else path).replace("'~/", "~/'")
        return self._tried(f"echo x > {path}", f"rm {path}", f"cat {path}", f"ls {path}")


class ToolPattern(Pattern):
    def matches(self, act: Act) -> bool:
        return act.verb == "tool" and fnmatchcase(act.text, self.subject)


class AnswerPattern(Pattern):
    """Code in an answer is left out, since it may have to hold anything."""

    def matches(self, act: Act) -> bool:
        words = rf"(?i)(?<![a-z]){re.escape(self.subject)}(?![a-z])"
        sought = _IN_ANSWERS.get(self.subject, words)
        return act.verb == "answer" and bool(re.search(sought, _CODE.sub("", act.text)))


class Rules:
    """Each habit's patterns, indexed so that a call is tried only against a few."""

    def __init__(self, stops: Mapping[str, Sequence[str]]) -> None:
        self._by_key = defaultdict[str, list[tuple[str, Pattern]]](list)
        for name, texts in stops.items():
            for each in map(pattern, texts):
                run = each.run if isinstance(each, RunPattern) else Run("")
                self._by_key[_key(each.verb, run)].append((name, each))

    def matches(self, acts: Iterable[Act]) -> list[tuple[str, Path]]:
        """Each habit that is matched, with the place."""
        found = (
            (name, act.path)
            for act in (acts if self._by_key else ())
            for key in (_key(act.verb, act.run), "run *")
            for name, each in self._by_key.get(key, ())
            if each.matches(act)
        )
        return list(dict.fromkeys(found))


def _key(verb: str, run: Run) -> str:
    return "write" if verb == "delete" else f"{verb} {family(run.program)}".strip()


_KINDS: dict[str, type[Pattern]] = {"run": RunPattern, "tool": ToolPattern, "answer": AnswerPattern}
_KINDS |= dict.fromkeys(("read", "write", "delete"), PathPattern)


@lru_cache(maxsize=4096)
def pattern(text: str) -> Pattern:
    verb, _, subject = text.partition(" ")
    try:
        if subject.strip(" *./'\"") and text.isprintable() and len(text) <= _LONGEST:
            return _KINDS[verb](text)
    except (KeyError, ValueError, IndexError):
        pass
    raise UsageError(f"{text!r} does not say what to stop. Write {NOTATION}.")


def valid(texts: object) -> list[str]:
    """Those that can be read, of what a model or another machine has given."""
    found = []
    for text in texts if isinstance(texts, list) else ():
        try:
            found.append(pattern(" ".join(str(text).split())).text)
        except UsageError:
            continue
    return list(dict.fromkeys(found))[:MOST]


def typed(text: str) -> list[str]:
    """As the owner gives them: divided by `;` or line breaks, or `nothing`."""
    parts = [" ".join(part.split()) for part in re.split(r"[;\n]", text) if part.strip()]
    if len(parts) > MOST:
        raise UsageError(f"A habit takes at most {MOST} patterns. Make it two habits.")
    return [] if parts == ["nothing"] else [pattern(part).text for part in parts]


def runs(words: str, command: str) -> bool:
    """Whether a command runs the program that one side of a habit names."""
    if not words or words.split()[0] not in command.lower():
        return False
    acts = list(acts_of("terminal", {"command": command}, Path("/")))
    return any(pattern(text).matches(act) for text in valid([f"run {words}"]) for act in acts)


def examples(texts: Sequence[str]) -> dict[str, list[str]]:
    """What the patterns were seen to do with some sample commands."""
    tried: dict[str, bool] = {}
    for text in texts:
        for command, is_stopped in pattern(text).examples():
            tried[command] = tried.get(command) or is_stopped
    return {
        "stopped": [command for command in tried if tried[command]][:3],
        "allowed": [command for command in tried if not tried[command]][:3],
    }
