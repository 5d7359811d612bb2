"""Starts a module of this package, or another program, in a process of its own."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""The `creationflags` that keep Windows from opening a console. 0 elsewhere."""


def spawn(
    module: str, *arguments: str, pipes: bool = False, environment: dict[str, str] | None = None
) -> "subprocess.Popen[bytes]":
    # Hermes imports the plugin under a name of its own, and may have extended the import path.
    paths = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    command = [sys.executable, "-P", "-m", f"hermes_suite.{module}", *arguments]
    return start(
        command, (environment or dict(os.environ)) | {"PYTHONPATH": os.pathsep.join(paths)}, pipes
    )


def detach(module: str, *arguments: str) -> None:
    """For work that should finish although this process may be about to end."""
    threading.Thread(target=spawn(module, *arguments).wait, daemon=True).start()


def yield_to_others() -> None:
    if sys.platform != "win32":
        os.nice(19)


def start(
    command: list[str], environment: dict[str, str], pipes: bool = False
) -> "subprocess.Popen[bytes]":
    apart: dict[str, Any] = {"process_group": 0}  # Ctrl-C is for Hermes to interpret
    if sys.platform == "win32":
        apart = {"creationflags": NO_WINDOW}
    stream = subprocess.PIPE if pipes else subprocess.DEVNULL
    return subprocess.Popen(
        command,
        stdin=stream,
        stdout=stream,
        stderr=subprocess.DEVNULL,
        env=environment,
        **apart,
    )
