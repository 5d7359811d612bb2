"""The parts of this Python that a sandbox must be able to read, and no more."""

import sys
from collections.abc import Iterable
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
