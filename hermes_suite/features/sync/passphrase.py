"""The remote's key, wrapped by a passphrase, in a file named key.FORMAT.ID.NUMBER."""

import hashlib
import os
import re
import time
import unicodedata
from collections.abc import Iterable

from ...core.errors import SuiteError, UsageError
from ...vault.keys import Damaged, Key
from .remotes import Remote

FORMAT = 1
_SALT = 16
_SHORTEST = 8
_NAME = re.compile(r"key\.(\d+)\.([0-9a-f]+)\.(\d+)").fullmatch


def fingerprint(key: Key) -> str:
    return key.name(b"fingerprint")[:12]


def key_files(names: Iterable[str]) -> list[str]:
    """Oldest first. If two devices each began the remote, the earlier one counts."""
    found = [match for match in map(_NAME, names) if match]
    if any(int(match[1]) > FORMAT for match in found):
        raise SuiteError("The remote was written by a newer Hermes Suite. Update the plugin.")
    return sorted(match[0] for match in found if match[2] == min(m[2] for m in found))


def unlock(remote: Remote, files: list[str], passphrase: str) -> Key:
    (wrapped,) = remote.read(files[-1:])
    try:
        return Key(_wrapping(passphrase, wrapped[:_SALT]).unseal(wrapped[_SALT:], files[-1]))
    except Damaged:
        raise SuiteError("That is not this remote's passphrase. Nothing was changed.") from None


def lock(remote: Remote, files: list[str], passphrase: str, key: Key) -> str:
    """Stores the key under this passphrase alone, and gives the new file's name."""
    if len(passphrase) < _SHORTEST:
        raise UsageError(f"Choose a passphrase of at least {_SHORTEST} characters.")
    first = f"key.{FORMAT}.{time.time_ns() // 10**6:012x}{fingerprint(key)}.0"
    stem, _, number = (files[-1] if files else first).rpartition(".")
    name, salt = f"{stem}.{int(number) + 1:06}", os.urandom(_SALT)
    remote.write({name: salt + _wrapping(passphrase, salt).seal(key.master, name)}, delete=files)
    return name


def _wrapping(passphrase: str, salt: bytes) -> Key:
    typed = unicodedata.normalize("NFKC", passphrase).encode()
    return Key(hashlib.scrypt(typed, salt=salt, n=2**16, r=8, p=1, maxmem=2**27, dklen=32))
