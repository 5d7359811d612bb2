"""The remote's keys, wrapped by a passphrase, in a file named key.FORMAT.ID.NUMBER and its spare.

The first key names and seals objects for as long as the remote exists. Each change of passphrase
makes a new outer key, under which every file is encrypted once more: see `Envelope`.
"""

import hashlib
import os
import re
import sys
import time
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from ...core.command import Call
from ...core.errors import SuiteError, UsageError
from ...host.home.secrets import secret
from ...vault.keys import Damaged, Key
from .remotes import Remote, Upload, Uploads, content_of

CURRENT, NEW = "HERMES_SUITE_PASSPHRASE", "HERMES_SUITE_NEW_PASSPHRASE"
FORMAT = 2
_SALT, _KEY, _REMOTE_ID = 16, 32, 24
_SHORTEST = 8
_KEY_FILE = re.compile(r"(key\.(\d{1,9})\.([0-9a-f]+)\.(\d{1,9}))(?:\.spare)?").fullmatch
_OWN_FILE = re.compile(r"[0-9a-f]{12}\.(?:pack|head|copy)\.").match


class WrongPassphrase(SuiteError):
    def __init__(self) -> None:
        super().__init__("That is not this remote's passphrase. Nothing was changed.")


class KeyFile(NamedTuple):
    name: str
    content: bytes
    first: bytes
    outer: bytes
    """Empty until the passphrase is changed."""

    @property
    def copies(self) -> dict[str, bytes]:
        return dict.fromkeys(copies_of(self.name), self.content)


def fingerprint(key: Key) -> str:
    return key.name(b"fingerprint")[:12]


def copies_of(key_file: str) -> list[str]:
    return [key_file, f"{key_file}.spare"]


def number_of(key_file: str) -> int:
    return int(key_file.rpartition(".")[2] or 0)


def key_files(names: Iterable[str]) -> list[str]:
    """The one in force is last. If two devices each began or changed it, the earlier counts."""
    found = [match for match in map(_KEY_FILE, names) if match]
    if any(int(match[2]) > FORMAT for match in found):
        raise SuiteError("The remote was written by a newer Hermes Suite. Update the plugin.")
    remote = min((match[3][:_REMOTE_ID] for match in found), default="")
    files = {match[1] for match in found if match[3][:_REMOTE_ID] == remote}
    return sorted(sorted(files, reverse=True), key=number_of)


def is_for(key_file: str, outer: bytes) -> bool:
    """Whether a device with this outer key can read what was written under that file's keys."""
    changed = key_file.split(".")[2][_REMOTE_ID:]
    return changed.endswith(fingerprint(Key(outer))) if outer else not changed


def create(passphrase: str) -> KeyFile:
    first = os.urandom(_KEY)
    return _lock(f"key.1.{_stamp(first)}.000001", passphrase, first, b"")


def successor(key_file: str, passphrase: str, first: bytes) -> KeyFile:
    outer, remote = os.urandom(_KEY), key_file.split(".")[2][:_REMOTE_ID]
    name = f"key.{FORMAT}.{remote}{_stamp(outer)}.{number_of(key_file) + 1:06}"
    return _lock(name, passphrase, first, outer)


def _stamp(key: bytes) -> str:
    return f"{time.time_ns() // 10**6:012x}{fingerprint(Key(key))}"


def _lock(name: str, passphrase: str, first: bytes, outer: bytes) -> KeyFile:
    if len(passphrase) < _SHORTEST:
        raise UsageError(f"Choose a passphrase of at least {_SHORTEST} characters.")
    salt = os.urandom(_SALT)
    return KeyFile(name, salt + _wrapping(passphrase, salt).seal(first + outer, name), first, outer)


def unlock(remote: Remote, names: Collection[str], passphrase: str) -> KeyFile:
    """The key file in force, from whichever of its copies is whole."""
    name, wrapping = key_files(names)[-1], cache(partial(_wrapping, passphrase))
    for content in remote.read([copy for copy in copies_of(name) if copy in names]):
        try:
            both = wrapping(content[:_SALT]).unseal(content[_SALT:], name)
        except Damaged:
            continue
        return KeyFile(name, content, both[:_KEY], both[_KEY:])
    raise WrongPassphrase


def _wrapping(passphrase: str, salt: bytes) -> Key:
    typed = unicodedata.normalize("NFKC", passphrase).encode()
    return Key(hashlib.scrypt(typed, salt=salt, n=2**16, r=8, p=1, maxmem=2**27, dklen=32))


def ask(call: Call, variable: str, twice: bool = False) -> str:
    return secret(call.profile, variable) or prompt(variable, twice)


def prompt(variable: str, twice: bool = False) -> str:
    if not sys.stdin.isatty():
        raise SuiteError(f"Run this in a terminal, or put the passphrase in {variable}.")
    from getpass import getpass

    typed = getpass("Choose a passphrase: " if twice else "Passphrase: ")
    if twice and getpass("Again: ") != typed:
        raise SuiteError("The two differ. Nothing was changed; try again.")
    return typed


class Envelope(Remote):
    """A remote as one outer key sees it: each file encrypted with it, as FINGERPRINT-NAME.

    Without an outer key, and for key files, names and content are as they are stored.
    """

    def __init__(self, storage: Remote, outer: bytes) -> None:
        self._storage, self._key = storage, Key(outer) if outer else None
        self._tag = f"{fingerprint(self._key)}-" if self._key else ""

    def inside(self, stored: Iterable[str]) -> set[str]:
        """Which of the storage's names are sync's files under this key, as they are read here."""
        names = (name.removeprefix(self._tag) for name in stored if name.startswith(self._tag))
        return set(filter(_OWN_FILE, names))

    def stored_name(self, name: str) -> str:
        return name if _KEY_FILE(name) else self._tag + name

    def names(self) -> set[str]:
        return self.inside(self._storage.names())

    def read(self, names: Sequence[str]) -> list[bytes]:
        contents = self._storage.read([self.stored_name(name) for name in names])
        return list(map(self._open, names, contents))

    def write(self, *stages: Uploads, delete: Collection[str] = ()) -> None:
        self._storage.write(*map(self.wrap, stages), delete=list(map(self.stored_name, delete)))

    def wrap(self, uploads: Uploads) -> Mapping[str, Callable[[], bytes]]:
        return {self.stored_name(n): partial(self._close, n, u) for n, u in uploads.items()}

    def drop_history(self) -> str:
        return self._storage.drop_history()

    def _open(self, name: str, content: bytes) -> bytes:
        """Empty if it is not authentic, which whoever reads it then reports."""
        if not self._key or _KEY_FILE(name):
            return content
        try:
            return self._key.decrypt(content, name)
        except Damaged:
            return b""

    def _close(self, name: str, upload: Upload) -> bytes:
        content = content_of(upload)
        return self._key.encrypt(content, name) if self._key and not _KEY_FILE(name) else content
