"""Compressed files and zip archives, written out as the plain files that they hold."""

import bz2
import errno
import gzip
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from ....core.errors import SuiteError
from ....core.zstd import zstd
from ..formats import COMPRESSIONS, format_of, uncompressed

MOST_MEMBERS = 1000
_MOST_GROWTH = 500  # real tables shrink by 3 to 50 times
_OPENERS: dict[str, Any] = dict(zip(COMPRESSIONS, (gzip, bz2, lzma, zstd), strict=True))
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, RuntimeError)


@contextmanager
def damage_as(message: str, *more: type[Exception]) -> Iterator[None]:
    """Whatever a damaged archive raises becomes the message, with the cause in its braces."""
    damage: tuple[type[Exception], ...] = (*_DAMAGE, *more, OSError, KeyError, ValueError)
    try:
        yield
    except damage as error:
        if getattr(error, "errno", None) not in (None, errno.EINVAL):  # the disk's fault
            raise
        raise SuiteError(message.replace("{}", str(error))) from error


def unpack(path: Path, scratch: Path) -> Iterator[Path]:
    room = min(
        100_000_000 + _MOST_GROWTH * path.stat().st_size, shutil.disk_usage(scratch).free // 3
    )
    with damage_as(f"{path.name} cannot be unpacked ({{}}). Get a fresh copy."):
        if opener := _OPENERS.get(path.suffix.lower()):
            with opener.open(path) as stream:
                yield _written(stream, uncompressed(path).name, scratch, room)
        elif format_of(path) == "archive":
            with zipfile.ZipFile(path) as archive:
                for member in _tables_in(archive):
                    with archive.open(member) as stream:
                        file = _written(stream, PurePosixPath(member).name, scratch, room)
                    room -= file.stat().st_size
                    yield file
        else:
            yield path


def _tables_in(archive: zipfile.ZipFile) -> list[str]:
    names = [PurePosixPath(name) for name in archive.namelist()]
    tables = [
        name
        for name in names
        if format_of(name) not in (None, "archive")
        and name == uncompressed(name)
        and not name.name.startswith(".")
    ]
    tables = [name for name in tables if name.suffix.lower() != ".txt"] or tables  # a README
    if not 0 < len(tables) <= MOST_MEMBERS:
        raise SuiteError(
            f"The archive holds {len(tables):,} tables, and 1 to {MOST_MEMBERS:,} can be read. "
            "Unpack it and open what you need."
        )
    return [str(name) for name in tables]


def _written(stream: Any, name: str, scratch: Path, room: int) -> Path:
    target = Path(tempfile.mkdtemp(dir=scratch)) / Path(name).name
    with target.open("wb") as file:
        while block := stream.read(1 << 20):
            if file.tell() > room:
                raise SuiteError(
                    f"{name} unpacks to more than {room // 10**6:,} MB. "
                    "Unpack it yourself and open the result."
                )
            file.write(block)
    return target
