"""zstd where it is installed. Hermes 0.19 installs nothing, and checkpoints cannot wait."""

import zlib
from collections.abc import Callable
from functools import partial

from ..core.dependencies import require
from ..core.errors import SuiteError

_ZLIB = 0x78  # the first byte of a zlib stream; a zstd frame starts with 0x28


try:
    from ..core.zstd import zstd
except ImportError:
    _HAS_ZSTD = False
else:
    _HAS_ZSTD = True


def compressor() -> Callable[[bytes], bytes]:
    if _HAS_ZSTD:
        return partial(zstd.ZstdCompressor(3).compress, mode=zstd.ZstdCompressor.FLUSH_FRAME)
    return partial(zlib.compress, level=1)


def decompress(packed: bytes) -> bytes:
    if packed[0] == _ZLIB:
        return zlib.decompress(packed)
    if not _HAS_ZSTD:
        require(["backports.zstd"])
        raise SuiteError("zstd has been installed since Hermes started. Start it again.")
    return zstd.ZstdDecompressor().decompress(packed)
