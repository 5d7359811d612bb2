"""Every library that the suite uses, whether it is there in a version that fits, and installing it.

`LIBRARIES` is the only list: `make generate` writes it into pyproject.toml.
"""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from .errors import SuiteError
from .files import private_folder, write_atomically
from .profile import Profile
from .settings import PLUGIN_ID


class Library(NamedTuple):
    distribution: str
    floor: str
    ceiling: str
    no_wheel: tuple[str, ...] = ()
    """The systems that have none, as `_system` names them. There it is not installed."""
    extra: str = ""
    """Set for one that is installed only when a feature asks for it."""

    @property
    def requirement(self) -> str:
        return f"{self.distribution}>={self.floor},<{self.ceiling}"


ANDROID, MUSL, MUSL_ARM = "android", "musl-x86_64", "musl-aarch64"
INTEL_MAC, WINDOWS_ARM = "darwin-x86_64", "win32-ARM64"
_PHONE, _NO_GLIBC = (ANDROID,), (ANDROID, MUSL, MUSL_ARM)

LIBRARIES = {
    "backports.zstd": Library("backports.zstd", "1.0", "2", _PHONE),
    "bs4": Library("beautifulsoup4", "4.12", "5"),
    "certifi": Library("certifi", "2023.7", "2100"),  # its versions are dates
    "cryptography": Library("cryptography", "44", "60", _PHONE),
    "duckdb": Library("duckdb", "2.0", "3", _NO_GLIBC),
    "httpx": Library("httpx", "0.27", "1"),
    "inotify_simple": Library("inotify-simple", "2.0", "3"),
    # The first that joins and orders Arabic and Hebrew letters.
    "matplotlib": Library("matplotlib", "3.11", "4", (ANDROID, MUSL_ARM)),
    "numpy": Library("numpy", "1.26", "3", _PHONE),
    "obstore": Library("obstore", "0.12", "1", _PHONE),
    "psutil": Library("psutil", "5.9", "8", _PHONE),
    "pydantic": Library("pydantic", "2.7", "3", _PHONE),
    "pypdfium2": Library("pypdfium2", "5", "6"),
    # The first that tells an error cell from an empty one.
    "python_calamine": Library("python-calamine", "0.12", "1", _PHONE),
    "ruamel.yaml": Library("ruamel.yaml", "0.18.16", "0.20"),
    "tqdm": Library("tqdm", "4.60", "5"),
    "wcwidth": Library("wcwidth", "0.2.6", "1"),
    "xlsxwriter": Library("xlsxwriter", "3.0.9", "4"),
    "huggingface_hub": Library("huggingface-hub", "0.23", "3", _PHONE, "decisions"),
    "onnxruntime": Library("onnxruntime", "1.18", "2", _NO_GLIBC, "decisions"),
    "tokenizers": Library("tokenizers", "0.20", "1", _PHONE, "decisions"),
    # pyproject.toml has no such extra, since Hermes would lock it. `data connect` installs them.
    "psycopg": Library("psycopg", "3.2", "4", (), "databases"),
    "psycopg_binary": Library("psycopg-binary", "3.2", "4", (ANDROID, WINDOWS_ARM), "databases"),
    "pymysql": Library("pymysql", "1.2", "2", (), "databases"),
    "sqlglot": Library("sqlglot", "30.41", "31", (), "databases"),
    "trino": Library("trino", "0.341", "1", _PHONE, "databases"),
}
"""By the module that is imported, which is how a feature names what it needs."""

ONLY_WHERE = {
    "backports.zstd": ("python_version < '3.14'", sys.version_info < (3, 14)),
    "inotify_simple": ("sys_platform == 'linux'", sys.platform == "linux"),
}
"""The marker of each that is not needed everywhere, and whether it holds here."""

MISSING = "Libraries are missing, or their versions do not fit. Install them with:"
_found: set[str] = set()


def missing(modules: Iterable[str]) -> list[str]:
    """Those that are absent, or of a version outside their range."""
    return [module for module in modules if module not in _found and not _fits(module)]


def require(modules: Iterable[str]) -> None:
    """Raise with one command that installs all that are missing."""
    if absent := missing(modules):
        invalidate_caches()  # so that the next try sees what the user has installed meanwhile
        if lacking := [LIBRARIES[name].distribution for name in absent if not has_wheel(name)]:
            raise SuiteError(
                f"This needs {' and '.join(lacking)}, which has no build for this system "
                f"({_system()}). Compile it in Hermes's environment, or use another machine."
            )
        line = "hermes suite doctor --yes" if _is_managed() else install_line(absent)
        raise SuiteError(f"{MISSING}\n  {line}")


def installable() -> list[str]:
    """What is missing of all that comes with the plugin on this system."""
    absent = missing(name for name, library in LIBRARIES.items() if not library.extra)
    return list(filter(has_wheel, absent))


def unavailable() -> list[str]:
    """The distributions that are missing and cannot be installed here."""
    return [LIBRARIES[name].distribution for name in missing(LIBRARIES) if not has_wheel(name)]


def has_wheel(module: str) -> bool:
    return _system() not in LIBRARIES[module].no_wheel


def install(profile: Profile, modules: Sequence[str]) -> None:
    """Only for a command that has shown `install_line` to the owner and got a yes."""
    if _is_managed():
        _install_apart(profile, modules)
    else:
        _install_here(modules)
    invalidate_caches()


def install_line(modules: Sequence[str]) -> str:
    if _is_managed():
        return f"{' '.join(_requirements(modules))} (by Hermes's package manager)"
    words = _install_command(modules)
    return " ".join(f'"{word}"' if set(word) & set(" <>") else word for word in words)


def use_own_environment(profile: Profile) -> None:
    """Put what `_install_apart` has installed on the path, last, so that Hermes's pins win."""
    with suppress(FileNotFoundError, NotADirectoryError):
        python, _, packages = (_own_environment(profile) / "path").read_text("utf-8").partition(" ")
        if python == sys.implementation.cache_tag and packages not in sys.path:
            sys.path.append(packages)


def _fits(module: str) -> bool:
    if module in ONLY_WHERE and not ONLY_WHERE[module][1]:
        return True
    library = LIBRARIES[module]
    if not (origin := _origin(module)):
        return False
    version = _installed_version(library, origin.parents[module.count(".")])
    if version and not _numbers(library.floor) <= version < _numbers(library.ceiling):
        return False
    _found.add(module)
    return True


def _origin(module: str) -> Path | None:
    """The package's folder, or the module's file."""
    try:
        spec = find_spec(module)
    except ModuleNotFoundError:  # the parent package is absent
        return None
    places = spec and (spec.submodule_search_locations or [spec.origin or ""])
    return Path(next(iter(places))) if places else None


def _installed_version(library: Library, packages: Path) -> tuple[int, ...]:
    """From the name of its metadata folder: importlib.metadata takes 30 ms to import."""
    name = re.sub(r"[-.]", "[-._]", library.distribution)
    with suppress(OSError):
        for entry in os.listdir(packages):  # noqa: PTH208
            if entry.endswith("-info") and (found := re.match(rf"{name}-(\d.*)", entry, re.I)):
                return _numbers(found[1])
    return ()


def _numbers(version: str) -> tuple[int, ...]:
    release = re.split(r"[^\d.]", version)[0]
    return (*(int(part) for part in release.split(".") if part), 0, 0)[:3]


def _system() -> str:
    import platform
    import sysconfig

    if hasattr(sys, "getandroidapilevel"):
        return ANDROID
    is_musl = "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or "")
    return f"{'musl' if is_musl else sys.platform}-{platform.machine()}"


def _requirements(modules: Iterable[str]) -> list[str]:
    return [LIBRARIES[module].requirement for module in modules]


def _is_managed() -> bool:
    """Hermes's package manager takes this interpreter's own packages off the path."""
    import sysconfig

    return sysconfig.get_path("purelib") not in sys.path and bool(_origin("pm"))


def _install_command(modules: Sequence[str]) -> list[str]:
    if _origin("pip"):
        return [sys.executable, "-m", "pip", "install", *_requirements(modules)]
    return ["uv", "pip", "install", "--python", sys.executable, *_requirements(modules)]


def _install_here(modules: Sequence[str]) -> None:
    import shutil
    import subprocess

    words, cause = _install_command(modules), "neither pip nor uv was found"
    if shutil.which(words[0]):
        words += ["--only-binary", ":all:"]
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode == 0:
            return
        cause = done.stderr.strip().rpartition("\n")[2]
    raise SuiteError(f"Installing failed ({cause}). To try by hand:\n  {install_line(modules)}")


def _own_environment(profile: Profile) -> Path:
    return profile.states / "libraries"


def _install_apart(profile: Profile, modules: Sequence[str]) -> None:
    """Hermes rebuilds its own environment at will. Each new one of ours replaces the last."""
    import sysconfig

    import pm  # type: ignore[import-not-found]

    folder = private_folder(_own_environment(profile))
    earlier = (name for name in LIBRARIES if folder in (_origin(name) or folder).parents)
    wanted = _requirements(sorted({*modules, *earlier}))
    try:
        python = pm.ensure_environment(PLUGIN_ID, wanted, root=folder, explicit=True)
    except pm.InstallError as error:
        raise SuiteError(f"Installing failed ({error}). Put that right and try again.") from error
    base = dict.fromkeys(("base", "platbase"), python.parents[1])
    packages = sysconfig.get_path("purelib", "venv", base)
    write_atomically(folder / "path", f"{sys.implementation.cache_tag} {packages}".encode())
    use_own_environment(profile)
