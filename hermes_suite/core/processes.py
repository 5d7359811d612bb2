"""Starts a module of this package, or Hermes, in a process of its own."""

import os
import shutil
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .errors import SuiteError
from .profile import Profile


def spawn(module: str, *arguments: str, pipes: bool = False) -> "subprocess.Popen[bytes]":
    # Hermes imports the plugin under a name of its own, and may have extended the import path.
    paths = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    command = [sys.executable, "-P", "-m", f"hermes_suite.{module}", *arguments]
    return _start(command, {"PYTHONPATH": os.pathsep.join(paths)}, pipes)


def spawn_hermes(profile: Profile, *words: str) -> "subprocess.Popen[bytes]":
    """`hermes WORDS` in that profile, whichever one the user has made their default."""
    variables = {"HERMES_HOME": str(profile.home)}
    if find_spec("hermes_cli"):
        program = [sys.executable, "-P", "-m", "hermes_cli.main"]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    elif on_path := shutil.which("hermes"):
        program = [on_path]
    else:
        raise SuiteError("This needs Hermes's model. Run the same command with: hermes suite")
    return _start([*program, "--profile", profile.name, *words], variables)


def detach(module: str, *arguments: str) -> None:
    """For work that should finish although this process may be about to end."""
    threading.Thread(target=spawn(module, *arguments).wait, daemon=True).start()


def yield_to_others() -> None:
    if sys.platform != "win32":
        os.nice(19)


def _start(
    command: list[str], variables: dict[str, str], pipes: bool = False
) -> "subprocess.Popen[bytes]":
    apart: dict[str, Any] = {"process_group": 0}  # Ctrl-C is for Hermes to interpret
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NO_WINDOW}
    stream = subprocess.PIPE if pipes else subprocess.DEVNULL
    return subprocess.Popen(
        command,
        stdin=stream,
        stdout=stream,
        stderr=subprocess.DEVNULL,
        env=os.environ | variables,
        **apart,
    )
