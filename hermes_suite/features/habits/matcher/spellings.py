"""One form for the many spellings of a command: short and bundled flags, aliases, refspecs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_JS = "--prefix --dir -C --cwd --filter --workspace --registry --location --tag --loglevel"
_PLACES = "-n --namespace --context --kube-context --kubeconfig -f --filename -l -o"
_SELECTS = "--include --exclude --exclude-from"
# By program, or by program and subcommand: the options that take a value.
_VALUED = {
    name: frozenset(options.split())
    for names, options in (
        ("git", "-C -c --git-dir --work-tree"),
        ("git commit,git tag,git merge", "-m --message -F --file -C -c --author --date --fixup"),
        ("git push", "-o --push-option --repo"),
        ("git checkout,git switch", "-b -B -c -C"),
        ("git restore", "-s --source"),
        ("git clean", "-e --exclude"),
        ("npm,pnpm,yarn", _JS),
        ("kubectl,kubectl delete,kubectl get,kubectl apply,helm", _PLACES),
        ("docker,podman", "-H --host -c --context --config"),
        ("docker compose,docker-compose", "-f --file -p --project-name --profile --env-file"),
        ("kill", "-s --signal"),
        ("cp,mv,install", "-t --target-directory -m"),
        ("touch,truncate", "-r --reference -d -t -s"),
        ("sed,perl,awk", "-e --expression -f -F -v"),
        ("grep,rg", f"-e --regexp -f -A -B -C -m -g --glob --iglob -t {_SELECTS} --exclude-dir"),
        ("rsync", f"-e --rsh -f --filter {_SELECTS}"),
        ("diff", f"-x -X -I {_SELECTS}"),
        ("tar", f"-f --file -C --directory {_SELECTS}"),
        ("unzip", "-d -x"),
        ("curl", "-X --request -o --output -H --header -d --data -u"),
    )
    for name in names.split(",")
}
# Likewise: `word=others` says that the word stands for those.
_SAME = {
    name: {word: tuple(others.split("+")) for word, others in (p.split("=", 1) for p in pairs)}
    for names, *pairs in map(
        str.split,
        (
            "rm -r=--recursive -R=--recursive -f=--force",
            "chmod,chown -R=--recursive 0777=777 a+rwx=777 ugo+rwx=777",
            "kill,pkill,killall -KILL=-9 -SIGKILL=-9 KILL=-9 SIGKILL=-9 9=-9",
            "sed -i=--in-place",
            "tar -x=--extract -C=--directory",
            "curl -k=--insecure -X=--request",
            "git:push -f=--force -d=--delete -n=--dry-run",
            "git:commit -n=--no-verify -a=--all -s=--signoff -S=--gpg-sign",
            "git:add -A=--all -f=--force -n=--dry-run",
            "git:clean -f=--force -n=--dry-run",
            "git:branch,git:tag -d=--delete -f=--force -D=--delete+--force",
            "git:checkout,git:switch -f=--force",
            "git:rebase -i=--interactive",
            "git:pull -r=--rebase",
            "npm,pnpm,bun i=install add=install un=uninstall rm=uninstall remove=uninstall "
            "-g=--global -f=--force",
            "pip -U=--upgrade",
            "kubectl,helm -n=--namespace -A=--all-namespaces ns=namespace namespaces=namespace "
            "po=pod pods=pod deploy=deployment deployments=deployment",
            "docker:compose,docker-compose -v=--volumes",
            "docker:system,docker:image -a=--all",
        ),
    )
    for name in names.replace(":", " ").split(",")
}
_ONE_DASH = frozenset(("find", "terraform", "tofu", "go", "java", "kill", "pkill", "killall"))
"""Their long options take one dash, so none is a bundle."""
_ONLY_SHOWS = frozenset(("--help", "-help", "--dry-run", "--abort"))
_SHELL = re.compile(r"(?:ba|z|da|k)sh")
_INTERPRETERS = ("python", "node", "ruby", "source", ".")
_VARIANTS = {"apt-get": "apt", "egrep": "grep", "fgrep": "grep"}
_TAKE_A_LIST = ("push", "add", "install", "uninstall")
_SIGNS = {"+": "--force", ":": "--delete"}
"""At the start of a refspec."""
_VERSIONED = re.compile(r"(pip|python)[\d.]+")


class Word(NamedTuple):
    text: str
    may_be_skipped: bool = False
    """It is one of a list, or follows an option that may take a value."""
    lacks: frozenset[str] = frozenset()
    """The command's flags that only other words bring: `main +work` does not force `main`."""


class Run(NamedTuple):
    """One program that is started."""

    program: str
    words: tuple[Word, ...] = ()
    flags: frozenset[str] = frozenset()
    """One with a value is there as `--name` and as `--name=value`."""
    wrappers: tuple[str, ...] = ()

    @property
    def only_shows(self) -> bool:
        asks_version = not self.words and self.flags == {"--version"}
        return asks_version or bool(self.flags & _ONLY_SHOWS and "--dry-run=none" not in self.flags)

    def value(self, flag: str) -> str:
        given = (f.partition("=")[2] for f in sorted(self.flags) if f.startswith(f"{flag}="))
        return next(given, "")


def program_name(typed: str) -> str:
    return re.sub(r"\.(?:exe|cmd)$", "", typed.rpartition("/")[2].lower())


def family(program: str) -> str:
    """pip3.12 is pip, and apt-get is apt."""
    versioned = _VERSIONED.fullmatch(program)
    return versioned[1] if versioned else _VARIANTS.get(program, program)


def pipe_flag(program: str) -> str:
    """That the output goes into a program is noted among the flags. All shells are one."""
    return "|sh" if _SHELL.fullmatch(program) else f"|{family(program)}"


def read_command(argv: Sequence[str]) -> Run:
    program = program_name(argv[0])
    name = place = family(program)
    words, flags, after_flag = list[Word](), set[str](), ""
    rest = iter(argv[1:])
    for word in rest:
        same = _SAME.get(name, {}) | _SAME.get(place, {})
        if word == "--":
            words += map(Word, rest)
        elif re.match(r"-[^\s=]+(?:=|$)|-[a-zA-Z]", word):
            valued = _VALUED.get(place) or _VALUED.get(name, frozenset())
            for flag, value in _options(word, name, valued):
                after_flag = same.get(flag, (flag,))[0]
                flags.update(same.get(flag, (flag,)))
                if value or flag in valued:
                    value = value or next(rest, "")
                    flags.add(f"{after_flag}={value}")
                    flags.update(same.get(value, ()) if name == "kill" else ())
                    after_flag = ""
        else:
            text = same.get(word, (word,))[0] if name not in ("pkill", "killall") else word
            flags.update([f"{after_flag}={word}"] if after_flag else [])
            words.append(Word(text, bool(after_flag) and place not in _VALUED))
            place, after_flag = f"{name} {words[0].text}", ""
    return _with_equivalents(Run(program, tuple(words), frozenset(flags)))


def also_runs(argv: Sequence[str], run: Run) -> Run | None:
    """What it amounts to: the script that an interpreter is given, or `docker compose`."""
    if run.program == "docker-compose":
        return read_command(["docker", "compose", *argv[1:]])._replace(wrappers=(run.program,))
    interprets = _SHELL.fullmatch(run.program) or family(run.program) in _INTERPRETERS
    if interprets and run.words and not run.flags & {"-c", "-e", "-n", "--check"}:
        script = next((at for at, word in enumerate(argv) if word == run.words[0].text), 0)
        return read_command(argv[script:])._replace(wrappers=(*run.wrappers, run.program))
    return None


def _options(word: str, program: str, valued: frozenset[str]) -> list[tuple[str, str]]:
    """Each option in a word, with any value that is attached to it."""
    name, _, value = word.partition("=")
    if word.startswith("--") or program in _ONE_DASH:
        return [(name, value)]
    found = list[tuple[str, str]]()
    for at, letter in enumerate(word[1:], 2):
        flag = f"-{letter}"
        if flag in valued or not word[at : at + 1].isalpha():
            return [*found, (flag, word[at:].removeprefix("="))]
        found.append((flag, ""))
    return found


def _with_equivalents(run: Run) -> Run:
    """Where a program has a second way to say the same thing."""
    texts, flags = [word.text for word in run.words], set(run.flags)
    match [run.program, *texts]:
        case ["git", "push", *remote_and_refs]:
            flags.update(["--force"] if "--mirror" in flags else [])
            refspecs = remote_and_refs[1:]
            signed = frozenset(_SIGNS[ref[0]] for ref in refspecs if ref[:1] in _SIGNS) - flags
            flags.update(signed)
            targets = (Word(_target(ref), lacks=signed - {_SIGNS.get(ref[:1])}) for ref in refspecs)
            run = run._replace(words=(*map(Word, texts[:2]), *targets))
        case ["git", "stash", "list" | "show", *_]:
            return run._replace(words=run.words[1:])
        case ["make" | "just", *targets]:  # in any order
            run = run._replace(words=tuple(Word(target, True) for target in targets))
        case ["git", "add", *paths] if "." in paths:
            flags.add("--all")
        case ["terraform" | "tofu", "apply", *_] if flags & {"-destroy", "--destroy"}:
            run = run._replace(words=(Word("apply", True), Word("destroy")))
        case ["npm", *_] if "--location=global" in flags:
            flags.add("--global")
        case ["yarn", "global", _, *_]:
            run = run._replace(words=(Word("global", True), *run.words[1:]))
            flags.add("--global")
    return with_words(run._replace(flags=frozenset(flags)), run.words)


def _target(refspec: str) -> str:
    return refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")


def with_words(run: Run, words: Sequence[Word]) -> Run:
    """What follows a subcommand such as `install` comes in any order."""
    last = next((at for at, word in enumerate(words) if word.text in _TAKE_A_LIST), len(words))
    listed = (word._replace(may_be_skipped=True) for word in words[last + 1 :])
    return run._replace(words=(*words[: last + 1], *listed))
