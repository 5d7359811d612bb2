"""A branch of a git repository, through a bare copy that is never checked out."""

import base64
import io
import os
import re
import shutil
import subprocess
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from ....core.errors import SuiteError
from ....core.files import private_folder
from ....core.words import shortened
from . import Secrets, Uploads, content_of

_BRANCH = "refs/heads/hermes-suite"
_FETCHED = "refs/fetched"
_INHERITED = ("PATH", "HOME", "SYSTEMROOT", "USERPROFILE", "SSH_AUTH_SOCK", "SSL_CERT_FILE")
_TRIES = 5


class Repository:
    def __init__(self, url: str, copy: Path, secret: Secrets) -> None:
        if not shutil.which("git"):
            raise SuiteError("git is not installed. Install it, or use another kind of remote.")
        self._url, self._copy, self._tip = url, copy, ""
        # What is sent is encrypted, so compressing it only costs time.
        config = {"core.compression": "0", "core.bigFileThreshold": "1", "gc.auto": "0"}
        if token := secret("HERMES_SUITE_GIT_TOKEN"):
            login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            config |= {"http.extraHeader": f"Authorization: Basic {login}"}
        config |= {"http.followRedirects": "false"}
        self._environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._environment |= {
            "GIT_DIR": str(copy),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ALLOW_PROTOCOL": "file:ssh:https:http",
            "GIT_SSH_COMMAND": "ssh -o BatchMode=yes -o ConnectTimeout=4",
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
        self._tip = ""
        if not self._git("ls-remote", "--", self._url, _BRANCH, seconds=4.5):
            return set()
        for stale in self._copy.glob("refs/*.lock"):  # of a killed sync; only one runs at a time
            stale.unlink()
        self._git("fetch", "--quiet", "--no-tags", "--", self._url, f"+{_BRANCH}:{_FETCHED}")
        self._tip = self._git("rev-parse", _FETCHED).decode().strip()
        return set(self._git("ls-tree", "--name-only", self._tip).decode().splitlines())

    def read(self, names: Sequence[str]) -> list[bytes]:
        asked = "".join(f"{self._tip}:{name}\n" for name in names).encode()
        answers = io.BytesIO(self._git("cat-file", "--batch", feed=asked) if names else b"")
        return [answers.read(int(answers.readline().split()[2]) + 1)[:-1] for _ in names]

    def write(self, *stages: Uploads, delete: Collection[str] = ()) -> None:
        """As one commit. If another device has pushed meanwhile, it goes on top of theirs."""
        changes = []
        for name, upload in (item for stage in stages for item in stage.items()):
            content = content_of(upload)
            changes += [f"M 100644 inline {name}\ndata {len(content)}\n".encode(), content, b"\n"]
        changes += [f"D {name}\n".encode() for name in delete]
        for attempt in range(1, _TRIES + 1):
            parent = f"from {self._tip}\n" * bool(self._tip)
            header = f"commit refs/outgoing\ncommitter Hermes Suite <> {time.time():.0f} +0000\n"
            stream = b"".join([f"{header}data 5\nSync\n{parent}".encode(), *changes])
            self._git("fast-import", "--quiet", "--force", feed=stream)
            try:
                self._git("push", "--quiet", "--", self._url, f"refs/outgoing:{_BRANCH}")
            except SuiteError:
                known, _ = self._tip, self.names()
                if self._tip == known or attempt == _TRIES:
                    raise
            else:
                self._tip = self._git("rev-parse", "refs/outgoing").decode().strip()
                return

    def _git(self, *words: str, feed: bytes = b"", seconds: float = 900) -> bytes:
        try:
            done = subprocess.run(
                ["git", *words],
                input=feed,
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
            f"Cannot use the repository {self._url}: {shortened(cause, 200).rstrip('.')}. "
            "Check the network, the URL and your access."
        )
