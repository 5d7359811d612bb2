"""The sandbox-exec command. It has not been run on a Mac."""

import json
import sys
from pathlib import Path

from .interpreter import Interpreter

_SYSTEM = ("/System/Library", "/System/Volumes/Preboot", "/usr/lib", "/private/var/db/dyld")
_ROSETTA = ("/Library/Apple/usr/libexec/oah", "/private/var/db/oah")
_HOMEBREW = ("/opt/homebrew/Cellar", "/usr/local/Cellar")
_DEVICES = ("/", "/dev/null", "/dev/urandom", "/dev/random")
# The processor, and what uname() gives. Not all: kern.procargs2 has other processes' environment.
_FACTS = ("hw.", "machdep.cpu.", "kern.os", "kern.version", "kern.hostname", "kern.usrstack")


def command(python: Interpreter, folder: Path) -> list[str]:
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
