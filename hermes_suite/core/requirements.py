"""Hermes 0.19 installs no plugin dependencies, so the first use names the command that does."""

import sys
from collections.abc import Mapping
from importlib import invalidate_caches
from importlib.util import find_spec

from .errors import SuiteError

ZSTD = {"backports.zstd": "backports.zstd>=1.0,<2"} if sys.version_info < (3, 14) else {}


def require(requirements: Mapping[str, str]) -> None:
    """Raise with one install command for all the modules that are absent."""
    missing = [spec for module, spec in requirements.items() if not _present(module)]
    if not missing:
        return
    invalidate_caches()  # so that the next try sees what the user has installed meanwhile
    if _present("pip"):
        words = [sys.executable, "-m", "pip", "install", *missing]
    else:
        words = ["uv", "pip", "install", "--python", sys.executable, *missing]
    line = " ".join(f'"{word}"' if set(word) & set(" <>") else word for word in words)
    raise SuiteError(f"Libraries are missing. Install them with:\n  {line}")


def _present(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:  # the parent package is absent
        return False
