"""A branch of a git repository, through a bare copy that is never checked out."""

import base64
import io
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from ....core.errors import SuiteError
from ....core.files import private_folder
from ....core.text import truncate
from . import LISTING_SECONDS, Remote, Secrets, Uploads, content_of

_BRANCH = "refs/heads/hermes-suite"
_FETCHED = "refs/fetched"
_INHERITED = re.compile(
    r"(?i)PATH|HOME|SSH_AUTH_SOCK|SSL_CERT_(?:FILE|DIR)|(?:https?|all|no)_proxy|TE?MP(?:DIR)?"
    r"|SYSTEMROOT|USERPROFILE|HOMEDRIVE|HOMEPATH|PROGRAMDATA"  # without which Windows's ssh fails
).fullmatch
_TOKEN = "HERMES_SUITE_GIT_TOKEN"
_TRIES = 5
_SLACK_BYTES = 20_000_000
_OWN = "Hermes Suite||Sync"  # the committer, their address and the subject
_STILL_THERE = "The branch's history still has the old files."
_AGAIN = "Then run: hermes suite sync prune"


class Repository(Remote):
    def __init__(self, url: str, copy: Path, secret: Secrets) -> None:
        if not shutil.which("git"):
            raise SuiteError("git is not installed. Install it, or use another kind of remote.")
        self._url, self._copy, self._tip = url, copy, ""
        # What is sent is encrypted, so compressing it only costs time.
        config = {"core.compression": "0", "core.bigFileThreshold": "1", "gc.auto": "0"}
        # By default git maps whole packs, and so takes as much memory as it sends.
        config |= {"core.packedGitWindowSize": "8m", "core.packedGitLimit": "32m"}
        if token := secret(_TOKEN):
            login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            config |= {"http.extraHeader": f"Authorization: Basic {login}"}
        config |= {"http.followRedirects": "false", "user.name": "Hermes Suite", "user.email": ""}
        self._environment = {name: value for name, value in os.environ.items() if _INHERITED(name)}
        self._environment |= {
            "GIT_DIR": str(copy),
            "GIT_CONFIG_GLOBAL": "/dev/null",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ALLOW_PROTOCOL": "file:ssh:https:http",
            "GIT_SSH_COMMAND": "ssh -o BatchMode=yes -o ConnectTimeout=20",
            "GIT_CONFIG_COUNT": str(len(config)),
        }
        for number, (key, value) in enumerate(config.items()):
            self._environment |= {
                f"GIT_CONFIG_KEY_{number}": key,
                f"GIT_CONFIG_VALUE_{number}": value,
            }

    def names(self) -> set[str]:
        if not (self._copy / "refs").exists():
            private_folder(self._copy)
            self._git("init", "--bare", "--quiet", "--template=")
        listed = self._text("ls-remote", "--", self._url, _BRANCH, seconds=LISTING_SECONDS)
        self._tip = listed.partition("\t")[0]
        if not self._tip:
            return set()
        for stale in self._copy.glob("refs/*.lock"):  # of a killed sync; only one runs at a time
            stale.unlink()
        if self._tip != (known := self._text("for-each-ref", "--format=%(objectname)", _FETCHED)):
            self._git("fetch", "--quiet", "--no-tags", "--", self._url, f"+{_BRANCH}:{_FETCHED}")
            self._tip = self._text("rev-parse", _FETCHED)
            if known and self._text("rev-list", "-1", known, f"^{self._tip}"):
                self._collect_garbage()  # another device has dropped the history
        return set(self._text("ls-tree", "--name-only", self._tip).splitlines())

    def read(self, names: Sequence[str]) -> list[bytes]:
        asked = "".join(f"{self._tip}:{name}\n" for name in names).encode()
        answers = io.BytesIO(self._git("cat-file", "--batch", feed=[asked]) if names else b"")
        return [answers.read(int(answers.readline().split()[2]) + 1)[:-1] for _ in names]

    def write(self, *stages: Uploads, delete: Collection[str] = ()) -> None:
        """As one commit. If another device has pushed meanwhile, it goes on top of theirs."""
        for attempt in range(1, _TRIES + 1):
            self._git("fast-import", "--quiet", "--force", feed=self._commit(stages, delete))
            try:
                self._git("push", "--quiet", "--", self._url, f"refs/outgoing:{_BRANCH}")
            except SuiteError:
                known, _ = self._tip, self.names()
                if self._tip == known or attempt == _TRIES:
                    raise
            else:
                self._note_pushed(self._text("rev-parse", "refs/outgoing"))
                return

    def _commit(self, stages: Sequence[Uploads], delete: Collection[str]) -> Iterator[bytes]:
        """For fast-import, a file at a time."""
        parent = f"from {self._tip}\n" if self._tip else ""
        header = f"commit refs/outgoing\ncommitter Hermes Suite <> {time.time():.0f} +0000\n"
        yield f"{header}data 5\nSync\n{parent}".encode()
        for name, upload in (item for stage in stages for item in stage.items()):
            content = content_of(upload)
            yield from (f"M 100644 inline {name}\ndata {len(content)}\n".encode(), content, b"\n")
        yield from (f"D {name}\n".encode() for name in delete)

    def is_mostly_history(self) -> bool:
        listed = self._text("ls-tree", "--long", self._tip).splitlines()
        in_use = sum(int(size) for line in listed if (size := line.split()[3]).isdecimal())
        stored = int(self._text("rev-list", "--objects", "--disk-usage", self._tip))
        return stored > 2 * in_use + _SLACK_BYTES

    def drop_history(self) -> str:
        """Sync's commits become one. Anyone else's stay, with all that they build on."""
        for _ in range(_TRIES):
            log = self._text("log", "--topo-order", "--format=%H %cn|%ce|%s", self._tip)
            commits = [line.partition(" ")[::2] for line in log.split("\n")]
            own = next((n for n, (_, made) in enumerate(commits) if made != _OWN), len(commits))
            kept = commits[own:]
            try:
                if own > 1:
                    self._squash(onto=[name for name, _ in kept[:1]])
            except SuiteError as error:
                known, _ = self._tip, self.names()
                if self._tip not in (known, ""):  # another device has pushed meanwhile
                    continue
                return f"{_STILL_THERE} {error} It must allow a forced push. {_AGAIN}"
            if any(made == _OWN for _, made in kept):
                return (
                    f"{_STILL_THERE} Commit {kept[0][0][:8]} is not sync's own and builds on "
                    "them. To be rid of them, start a new remote."
                )
            return ""
        return f"{_STILL_THERE} Other devices kept pushing. {_AGAIN}"

    def _squash(self, onto: Sequence[str]) -> None:
        parents = (word for parent in onto for word in ("-p", parent))
        commit = self._text("commit-tree", "-m", "Sync", *parents, f"{self._tip}^{{tree}}")
        lease = f"--force-with-lease={_BRANCH}:{self._tip}"
        self._git("push", "--quiet", lease, "--", self._url, f"{commit}:{_BRANCH}")
        self._note_pushed(commit)
        self._collect_garbage()

    def _note_pushed(self, commit: str) -> None:
        self._tip = commit
        self._git("update-ref", _FETCHED, commit)

    def _collect_garbage(self) -> None:
        self._git("update-ref", "-d", "refs/outgoing")
        self._git("gc", "--quiet", "--prune=now")

    def _text(self, *words: str, seconds: float = 3600) -> str:
        return self._git(*words, seconds=seconds).decode(errors="replace").strip()

    def _git(self, *words: str, feed: Iterable[bytes] = (), seconds: float = 3600) -> bytes:
        try:
            with tempfile.TemporaryFile(dir=self._copy) as stdin:
                stdin.writelines(feed)
                stdin.seek(0)
                done = subprocess.run(
                    ["git", *words],
                    stdin=stdin,
                    env=self._environment,
                    capture_output=True,
                    timeout=seconds,
                    check=False,
                )
        except subprocess.TimeoutExpired:
            cause = "it does not answer"
        else:
            if not done.returncode:
                return done.stdout
            cause = re.sub(r"(?:fatal|error): ", "", done.stderr.decode(errors="replace"))
        raise SuiteError(
            f"Cannot use the repository {self._url}: {truncate(cause, 200).rstrip('.')}. "
            + self._fix_for(cause)
        )

    def _fix_for(self, cause: str) -> str:
        if re.search(r"returned 30\d", cause):
            ending = (
                "" if self._url.rstrip("/").endswith(".git") else ", which usually ends in .git"
            )
            return (
                "It redirects, and your token is sent to no other address. "
                f"Give the address that it redirects to{ending}."
            )
        if re.search(r"could not read (?:Username|Password)|Authentication failed|d 40[13]", cause):
            return f"Set {_TOKEN} in Hermes's .env file to a token that may read and write it."
        if "Host key verification failed" in cause:
            return "Connect to the host once with ssh, and accept its key."
        if "Permission denied (" in cause:
            return "Add an ssh key that has no passphrase, or is in your agent, to that host."
        return "Check the network, the URL and your access."
