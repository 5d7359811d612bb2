"""What a tool call would do, as far as its arguments show: the programs it runs, and its files."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from ....core.paths import typed_path
from ....host.shell.parser import PIPES, Step, parse
from ....host.shell.paths import changed_files
from ....host.shell.wrappers import is_python, unwrap
from ....host.tools.effects import EDITS, patched_files
from ....host.tools.traits import shell_command
from ..habit import repository_root
from . import python_code
from .spellings import Run, Word, also_runs, pipe_flag, read_command, with_words

_DEEPEST, _MOST_EXPANDED = 3, 200
_NOTHING = Run("")
_READERS = re.compile(
    r"cat|bat|tac|nl|head|tail|less|more|cut|sort|uniq|diff|strings|xxd|od|base64|source|\."
)
_FILTERS = ("grep", "egrep", "rg", "sed", "awk", "jq", "yq")
"""Their first operand is a pattern or a program, and the others are read."""
_SAVES_TO = {
    "curl": ("-o", "--output"),
    "wget": ("-O", "--output-document"),
    "sort": ("-o",),
    "unzip": ("-d",),
}
_EXTRACTS = re.compile(r"[vzjJ]*x[vzjJpf]*")
"""tar's options without a dash."""


@dataclass
class Act:
    verb: str
    """tool, run, read, write, delete or answer."""
    path: Path
    """The file, or else the folder in which it happens."""
    text: str = ""
    """The tool's name, or the answer."""
    run: Run = _NOTHING
    is_a_copy: bool = False
    """A new one outside any project, which is not the file that its name stands for."""

    @cached_property
    def forms(self) -> list[tuple[tuple[str, ...], int]]:
        """The path's parts as typed and with links resolved, and where its repository begins."""
        paths = dict.fromkeys((self.path, Path(os.path.realpath(self.path))))
        return [(Path(str(p).lower()).parts, len(repository_root(p.parent).parts)) for p in paths]


def acts_of(tool: str, arguments: Mapping[str, Any], folder: Path) -> Iterator[Act]:
    yield Act("tool", folder, tool)
    if command := shell_command(tool, arguments):
        yield from _of_command(command, folder)
    elif tool == "execute_code":
        yield from _of_script(str(arguments.get("code", "")), folder)
    elif tool in EDITS:
        for typed, deleted in patched_files(arguments):
            yield Act("delete" if deleted else "write", _path(folder, typed))
    elif tool in ("read_file", "search_files") and arguments.get("target") != "files":
        yield Act("read", _path(folder, str(arguments.get("path", "."))))


def _of_script(code: str, folder: Path, depth: int = 0) -> Iterator[Act]:
    for verb, text in python_code.uses(code) if depth < _DEEPEST else ():
        if verb == "run":
            yield from _of_command(text, folder, depth + 1)
        else:
            yield Act(verb, _path(folder, text))


def _of_command(command: str, start: Path, depth: int = 0) -> Iterator[Act]:
    steps = [inner for step in parse(command) for inner in _with_executed(step)]
    variables, branches = dict[str, str](), dict[Path, str]()
    for at, step in enumerate(steps):
        step = _expanded(step, variables)
        folder = _path(start, step.folder)
        for name in step.wrappers:
            yield Act("run", folder, run=read_command(name.split()))
        run = read_command(step.argv)._replace(wrappers=step.wrappers) if step.argv else _NOTHING
        if run.program == "git":
            folder = _path(folder, run.value("-C"))
            run = _on_its_branch(run, folder, branches)
        if step.argv and not run.only_shows:
            fed = {pipe_flag(program) for program in _fed_by(steps, at)}
            yield Act("run", folder, run=run._replace(flags=run.flags | fed))
            if inner := also_runs(step.argv, run):
                yield Act("run", folder, run=inner)
            if "|sh" in fed and run.program in ("echo", "cat") and depth < _DEEPEST:
                yield from _of_command(step.stdin or " ".join(step.operands), folder, depth + 1)
        for verb, typed in _files(step, run, folder):
            for path in _paths(folder, typed):
                copies = verb == "write" and path.name in _copied_names(run)
                yield Act(verb, path, is_a_copy=copies and _is_new_elsewhere(path, folder))
        if is_python(run.program):
            yield from _of_script(run.value("-c") or step.stdin, folder, depth)


def _with_executed(step: Step) -> Iterator[Step]:
    """Also the command that `find` runs on what it finds."""
    yield step
    for at, word in enumerate(step.argv if step.program == "find" else ()):
        if word in ("-exec", "-execdir"):
            words = takewhile(lambda word: word not in (";", "+"), step.argv[at + 1 :])
            inner = unwrap([_found_by(step) if word == "{}" else word for word in words])
            yield from parse(inner.script) or [Step(inner.argv, inner.wrappers, (), step.folder)]


def _found_by(find: Step) -> str:
    """As a wildcard, which is wider or narrower than its other tests would make it."""
    start = next(takewhile(lambda word: not word.startswith("-"), find.argv[1:]), ".")
    if "-name" in find.argv[:-1]:
        return f"{start}/{find.argv[find.argv.index('-name') + 1]}"
    return f"{start}/…"


def _expanded(step: Step, variables: dict[str, str]) -> Step:
    """With the values that the command itself has given to variables."""
    given = step.argv[1:] if step.program == "export" else () if step.argv else step.variables
    variables.update(word.partition("=")[::2] for word in given if "=" in word)

    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        return variables.get(name) or {"HOME": "~", "PWD": "."}.get(name, found[0])

    def expand(words: Sequence[str]) -> tuple[str, ...]:
        return tuple(re.sub(r"\$(\w+)|\$\{(\w+)\}", value, w) if "$" in w else w for w in words)

    return step._replace(argv=expand(step.argv), outputs=expand(step.outputs))


def _fed_by(steps: Sequence[Step], at: int) -> Iterator[str]:
    """The programs that get this step's output: down a pipe, or as a script to run."""
    for step, following in zip(steps[at : at + 20], steps[at + 1 : at + 21], strict=False):
        if step.after in PIPES:
            yield following.program
            continue
        if step.substituted and following.argv:
            if following.argv[0].startswith(("$(", "`")):
                yield "sh"
            elif any(word.startswith("<(") for word in following.argv):
                yield "sh" if following.program in ("source", ".") else following.program
        return


def _on_its_branch(run: Run, folder: Path, branches: dict[Path, str]) -> Run:
    """A bare `git push` names the branch that is checked out, and a commit is `on` it."""
    texts = [word.text for word in run.words]
    match texts:
        case ["checkout" | "switch", *named]:
            created = "".join(map(run.value, ("-b", "-B", "-c"))).strip()
            if created or (len(named) == 1 and not os.path.lexists(_path(folder, named[0]))):
                branches[folder] = created or named[0]
        case ["push", *_] if run.flags & {"--all", "--branches", "--mirror"}:
            return with_words(run, [*run.words, *map(Word, _branches(folder))])
        case ["push", *named] if (len(named) < 2 or "HEAD" in named) and "--tags" not in run.flags:
            head = next((word for word in run.words if word.text == "HEAD"), Word(""))
            branch = branches.get(folder) or _checked_out(folder)
            return with_words(run, [*run.words, head._replace(text=branch)])
        case ["commit" | "merge" | "rebase", *_]:
            branch = branches.get(folder) or _checked_out(folder)
            return run._replace(flags=run.flags | {f"on {branch}"})
    return run


def _git_folder(folder: Path) -> Path:
    """Raises if there is none."""
    for place in (folder, *folder.parents):
        if (git := place / ".git").is_file():  # a linked work tree
            return place / git.read_text("utf-8").removeprefix("gitdir:").strip()
        if (git / "HEAD").exists():
            return git
    raise FileNotFoundError(folder)


def _checked_out(folder: Path) -> str:
    with suppress(OSError, ValueError):
        head = (_git_folder(folder) / "HEAD").read_text("utf-8")
        return head.strip().removeprefix("ref: refs/heads/")
    return ""


def _branches(folder: Path) -> list[str]:
    found = list[str]()
    with suppress(OSError, ValueError):
        git = _git_folder(folder)
        if (common := git / "commondir").exists():
            git /= common.read_text("utf-8").strip()
        heads = git / "refs/heads"
        found += (ref.relative_to(heads).as_posix() for ref in heads.rglob("*") if ref.is_file())
        found += re.findall(r" refs/heads/(.+)", (git / "packed-refs").read_text("utf-8"))
    return found


def _restored(argv: Sequence[str], run: Run, folder: Path) -> Sequence[str]:
    """The files that a git command overwrites with another version."""
    match [word.text for word in run.words]:
        case ["restore", *paths] if "--staged" not in run.flags or "--worktree" in run.flags:
            return paths
        case ["checkout", *_] if "--" in argv:
            return argv[argv.index("--") + 1 :]
        case ["checkout", first, *others] if not run.flags & {"-b", "-B"}:
            is_path = os.path.lexists(_path(folder, first)) and first not in _branches(folder)
            return [first, *others] if is_path else others
    return ()


def _files(step: Step, run: Run, folder: Path) -> Iterator[tuple[str, str]]:
    program, words = run.program, [word.text for word in run.words]
    if run.only_shows:
        return
    if program == "git":
        yield from (("write", typed) for typed in _restored(step.argv, run, folder))
    if program in (*_FILTERS, "perl") and run.flags & {"-e", "-f", "--regexp", "--expression"}:
        words.insert(0, "script")  # which is otherwise its first operand
    if program in ("cp", "mv", "install") and run.flags & {"-t", "--target-directory"}:
        words.append(f"{run.value('-t') or run.value('--target-directory')}/")
    if step.argv:  # without the values of options
        step = step._replace(argv=(program, *words, *(f for f in run.flags if f[0] == "-")))
    for typed, deleted in changed_files(step):
        yield "delete" if deleted else "write", typed
    if program in ("cp", "mv", "rsync", "scp") and words:
        yield from (("read", source) for source in words[:-1] if program != "mv")
        if words[-1].endswith("/") or os.path.isdir(_path(folder, words[-1])):  # noqa: PTH112
            yield from (("write", f"{words[-1]}/{Path(source).name}") for source in words[:-1])
    elif _READERS.fullmatch(program) or program in _FILTERS:
        yield from (("read", typed) for typed in words[program in _FILTERS :])
    elif program in ("rmdir", "shred", "trash"):
        yield from (("delete", typed) for typed in words)
    elif program == "mkdir":
        yield from (("write", new) for new in words if not os.path.lexists(_path(folder, new)))
    elif program in ("chmod", "chown", "vi", "vim", "nano"):
        yield from (("write", typed) for typed in words[program.startswith("ch") :])
    elif program == "tar" and ("--extract" in run.flags or _EXTRACTS.fullmatch("".join(words[:1]))):
        yield "write", run.value("--directory")
    elif program == "find" and "-delete" in run.flags:
        yield "delete", _found_by(step)
    elif program == "dd":
        yield from (("write", word[3:]) for word in words if word.startswith("of="))
    yield from (("write", run.value(flag)) for flag in _SAVES_TO.get(program, ()))


def _copied_names(run: Run) -> list[str]:
    sources = run.words[:-1] if run.program in ("cp", "rsync") else ()
    return [Path(source.text).name for source in sources]


def _is_new_elsewhere(path: Path, folder: Path) -> bool:
    return not (os.path.lexists(path) or path.is_relative_to(folder) or repository_root(path).name)


def _paths(folder: Path, typed: str) -> list[Path]:
    if not typed:
        return []
    path = _path(folder, typed)
    # Wildcards at many levels would have this walk the disk.
    if not 0 < sum(bool(re.search(r"[*?\[]", part)) for part in path.parts) <= 2:
        return [path]
    return [path, *map(Path, islice(glob.iglob(str(path)), _MOST_EXPANDED))]  # noqa: PTH207


def _path(folder: Path, typed: str) -> Path:
    if typed in ("", "."):
        return folder
    return Path(os.path.normpath(typed_path(folder, typed.replace("\0", ""))))
