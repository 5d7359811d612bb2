"""The sandbox command for Linux (bubblewrap) and macOS (sandbox-exec, not yet run on a Mac)."""

import json
import os
import re
import shutil
import struct
import subprocess
import sys
from collections.abc import Iterable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple


class Interpreter(NamedTuple):
    executable: Path
    import_path: tuple[Path, ...]
    readable: tuple[Path, ...]


def with_libraries(names: Iterable[str]) -> Interpreter:
    # Not the environment as a whole: its folder can be a project, or even a home.
    executable = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    prefixes = Path(sys.base_prefix).resolve(), Path(sys.base_prefix)
    parts = "lib", sys.platlibdir, "Python"  # the last is a macOS framework's library
    readable = [executable, *(prefix / part for prefix in prefixes for part in parts)]
    folders = []
    for name in names:
        if (spec := find_spec(name)) and spec.origin:
            folders.append(folder := Path(spec.origin).parent.resolve().parent)
            readable += sorted(folder.glob(f"{name}*"))  # with its shared libraries
    present = (path for path in readable if path.exists())
    return Interpreter(executable, tuple(dict.fromkeys(folders)), tuple(dict.fromkeys(present)))


_NOBODY = "65534"
_LIBRARIES = ("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/nix/store")
_LINKER = ("/etc/ld.so.cache", "/etc/alternatives")
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_PROFILE = "/etc/apparmor.d/bwrap"
# The calls that get around a namespace or the memory limit, by their number on x86-64 and ARM64.
_REFUSED = {
    "socket": (41, 198),
    "clone": (56, 220),
    "clone3": (435, 435),
    "unshare": (272, 97),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "memfd_create": (319, 279),
    "io_uring_setup": (425, 425),
    "memfd_secret": (447, 447),
}
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}


def bubblewrap_command(python: Interpreter, disk: int, call_filter: int) -> list[str]:
    """`call_filter` is an open file that holds `system_call_filter()`."""
    bwrap = _found("bwrap")
    visible = _read_only([*_LIBRARIES, *_LINKER, *python.readable])
    # Before 0.8 the filter alone forbids namespaces, and a folder with no cap takes no writes.
    is_old = os.uname().machine in _MACHINES and not _takes_limits(bwrap)
    limits = () if is_old else ("--disable-userns", "--size", str(disk))
    sandbox = [
        *(bwrap, "--unshare-all", "--unshare-user", "--die-with-parent"),
        *("--new-session", "--cap-drop", "ALL", "--uid", _NOBODY, "--gid", _NOBODY),
        *("--hostname", "sandbox", "--seccomp", str(call_filter), "--proc", "/proc"),
        *("--dev", "/dev", *limits, "--tmpfs", "/tmp"),
        *visible,  # after /tmp, which would hide an environment that lies there
        *("--remount-ro", "/tmp") * is_old,
        *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"),
    ]
    return sandbox if os.getuid() else [*_as_nobody(bwrap, visible), *sandbox]


def _found(program: str) -> str:
    return os.path.realpath(shutil.which(program) or program)


@lru_cache
def _takes_limits(bwrap: str) -> bool:
    asked = [bwrap, "--disable-userns", "--size", "1", "--tmpfs", "/tmp", "--version"]
    return Path(bwrap).exists() and not subprocess.run(asked, capture_output=True).returncode


def _as_nobody(bwrap: str, visible: list[str]) -> list[str]:
    """The process limit does not bind root. But Python may lie where only root can go, so an
    outer bubblewrap brings it within reach first."""
    setpriv = _found("setpriv")
    return [
        *(bwrap, "--die-with-parent", "--bind", "/proc", "/proc", "--dev", "/dev", "--dir", "/tmp"),
        *visible,
        *_read_only([bwrap, setpriv]),
        *(setpriv, "--reuid", _NOBODY, "--regid", _NOBODY, "--clear-groups"),
    ]


def _read_only(paths: Iterable[str | Path]) -> list[str]:
    # Left to itself, bubblewrap would make the folders above each one private.
    present = [Path(path) for path in paths if Path(path).exists()]
    above = sorted({parent for path in present for parent in path.parents[:-1]})
    return [
        *(word for folder in above for word in ("--dir", str(folder))),
        *(word for path in present for word in ("--ro-bind", str(path), str(path))),
    ]


def system_call_filter() -> bytes:
    """A classic BPF program, as seccomp(2) describes it."""
    load, if_equal, if_at_least, answer = 0x20, 0x15, 0x35, 0x06
    allow, refuse = (answer, 0, 0, 0x7FFF0000), (answer, 0, 0, 0x00050001)
    program = []
    if machine := _MACHINES.get(os.uname().machine):
        column, architecture = machine
        program += [(load, 0, 0, 4), (if_equal, 1, 0, architecture), refuse]
        program += [(load, 0, 0, 0), (if_at_least, 0, 1, 0x40000000), refuse]  # the x32 calls
        for numbers in _REFUSED.values():
            program += [(if_equal, 0, 1, numbers[column]), refuse]
    return b"".join(struct.pack("=HBBI", *step) for step in (*program, allow))


def cause(said: str) -> str:
    """Why bubblewrap did not start, and the fix."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed. Install your system's `bubblewrap` package."
    if os.getuid() == 0 and not shutil.which("setpriv"):
        return "Hermes runs as root, and setpriv is missing. Install the `util-linux` package."
    if "Unknown option" in said:  # on a processor that the filter does not know
        return f"This bubblewrap is too old ({said}). Install version 0.8 or later."
    if not re.search("namespace|[ug]id map|mount proc|not permitted|Permission denied", said):
        return f"bubblewrap could not start Python ({said})."
    if _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
        profile = f"abi <abi/4.0>, profile bwrap {_found('bwrap')} flags=(unconfined) {{ userns, }}"
        return (
            f"AppArmor keeps bubblewrap from making a user namespace ({said}). As root, run:\n"
            f"  echo '{profile}' > {_PROFILE}\n  apparmor_parser -r {_PROFILE}"
        )
    return (
        f"This kernel or container allows bubblewrap no user namespace ({said}). "
        "Allow them, or run Hermes outside the container."
    )


_SYSTEM = ("/System/Library", "/System/Volumes/Preboot", "/usr/lib", "/private/var/db/dyld")
_ROSETTA = ("/Library/Apple/usr/libexec/oah", "/private/var/db/oah")
_HOMEBREW = ("/opt/homebrew/Cellar", "/usr/local/Cellar")
_DEVICES = ("/", "/dev/null", "/dev/urandom", "/dev/random")
# The processor, and what uname() gives. Not all: kern.procargs2 has other processes' environment.
_FACTS = ("hw.", "machdep.cpu.", "kern.os", "kern.version", "kern.hostname", "kern.usrstack")


def seatbelt_command(python: Interpreter, folder: Path) -> list[str]:
    def each(kind: str, *paths: str | Path) -> str:
        return " ".join(f"({kind} {json.dumps(str(path), ensure_ascii=False)})" for path in paths)

    # A framework's executable starts the one in its Python.app.
    programs = python.executable, Path(sys.base_prefix).resolve() / "Resources"
    readable = [*map(Path, _SYSTEM + _ROSETTA + _HOMEBREW), *programs, *python.readable, folder]
    rules = (
        "(version 1) (deny default) (allow file-read-metadata)",
        # The default leaves these open, and the first is another way to that environment.
        "(deny process-info* nvram* iokit-get-properties) (allow process-info* (target self))",
        f"(allow sysctl-read {each('sysctl-name-prefix', *_FACTS)})",
        f"(allow process-exec {each('subpath', *programs)})",
        f"(allow file-read* file-map-executable {each('subpath', *readable)})",
        f"(allow file-read* {each('literal', *_DEVICES, *python.import_path)})",
        f"(allow file-write* {each('subpath', folder)} {each('literal', '/dev/null')})",
    )
    return ["/usr/bin/sandbox-exec", "-p", "\n".join(rules)]
