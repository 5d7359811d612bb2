"""Pack files: sealed objects end to end, then two sealed copies of their index."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ..core.files import replace, sync_folder
from .keys import Damaged, Key

Index = dict[str, tuple[int, int]]
"""An object's id, and the offset and length of its sealed form."""

PACK_NAME = r"[0-9a-f]{24}-\d+\.pack"
_ENTRY = struct.Struct(">16sI")


class PackWriter:
    """Nothing is visible until `publish`."""

    def __init__(self, folder: Path) -> None:
        self._stem = os.urandom(12).hex()
        self._draft = folder / f".{self._stem}.tmp"
        self._draft.touch(0o600)
        self._file = self._draft.open("w+b", buffering=1 << 18)
        self.index: Index = {}
        self.size = 0

    def add(self, name: str, sealed: bytes) -> None:
        self._file.write(sealed)
        self.index[name] = self.size, len(sealed)
        self.size += len(sealed)

    def sealed(self, name: str) -> bytes:
        offset, length = self.index[name]
        self._file.seek(offset)
        content = self._file.read(length)
        self._file.seek(self.size)
        return content

    def publish(self, key: Key) -> Path:
        entries = (_ENTRY.pack(bytes.fromhex(name), size) for name, (_, size) in self.index.items())
        sealed = key.seal(b"".join(entries), f"index {self._stem}")
        self._file.write(sealed * 2)
        self.size += len(sealed) * 2
        self._file.flush()
        os.fsync(self._file.fileno())
        self._file.close()
        path = self._draft.with_name(f"{self._stem}-{len(sealed)}.pack")
        replace(self._draft, path)
        sync_folder(path.parent)
        return path

    def abandon(self) -> None:
        with suppress(OSError):  # closing flushes, and the disk may be full
            self._file.close()
        self._draft.unlink(missing_ok=True)


def index_copies(path: Path, key: Key) -> Iterator[Index | None]:
    with path.open("rb") as file:
        yield from indexes_in(path.name, file, key)


def indexes_in(pack: str, file: BinaryIO, key: Key) -> Iterator[Index | None]:
    """Each of the two, or None for one that is damaged."""
    stem, _, length = pack.removesuffix(".pack").partition("-")
    size = int(length) if length.isdecimal() else 0
    file.seek(max(0, file.seek(0, os.SEEK_END) - 2 * size))
    both = file.read(2 * size)
    for sealed in (both[:size], both[size:]):
        try:
            entries = _ENTRY.iter_unpack(key.unseal(sealed, f"index {stem}"))
        except Damaged:
            yield None
            continue
        index, offset = {}, 0
        for name, length_of_object in entries:
            index[name.hex()] = offset, length_of_object
            offset += length_of_object
        yield index
