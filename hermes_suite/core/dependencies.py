"""Hermes 0.19 installs no plugin dependencies, so the first use names the command that does."""

import sys
from collections.abc import Mapping, Sequence
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path

from .errors import SuiteError

ZSTD = {"backports.zstd": "backports.zstd>=1.0,<2"} if sys.version_info < (3, 14) else {}


MISSING = "Libraries are missing. Install them with:"


def missing(requirements: Mapping[str, str]) -> list[str]:
    return [spec for module, spec in requirements.items() if not _present(module)]


def require(requirements: Mapping[str, str]) -> None:
    """Raise with one install command for all the modules that are absent."""
    if absent := missing(requirements):
        invalidate_caches()  # so that the next try sees what the user has installed meanwhile
        raise SuiteError(f"{MISSING}\n  {install_line(absent)}")


def all_absent() -> list[str]:
    """What pip would have installed with the plugin. A wheel has no list, and needs none."""
    import tomllib
    from importlib.metadata import distributions

    project = Path(__file__).parents[2] / "pyproject.toml"
    if not project.with_name("plugin.yaml").exists():
        return []
    specs = tomllib.loads(project.read_text("utf-8"))["project"]["dependencies"]
    return [spec for spec in specs if not any(distributions(name=spec.partition(">")[0]))]


def install(specs: Sequence[str]) -> None:
    """Only for a command that has shown `install_line` to the owner and got a yes."""
    import shutil
    import subprocess

    words, cause = _install_words(specs), "neither pip nor uv was found"
    if shutil.which(words[0]):
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
        invalidate_caches()
        if done.returncode == 0:
            return
        cause = done.stderr.strip().rpartition("\n")[2]
    raise SuiteError(f"Installing failed ({cause}). To try by hand:\n  {install_line(specs)}")


def install_line(specs: Sequence[str]) -> str:
    words = _install_words(specs)
    return " ".join(f'"{word}"' if set(word) & set(" <>") else word for word in words)


def _install_words(specs: Sequence[str]) -> list[str]:
    if _present("pip"):
        return [sys.executable, "-m", "pip", "install", *specs]
    return ["uv", "pip", "install", "--python", sys.executable, *specs]


def _present(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:  # the parent package is absent
        return False
