"""Starts Hermes itself, for a job that needs the model."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

from ..core import processes
from ..core.errors import SuiteError
from ..core.profile import Profile
from .home.secrets import environment_for


def spawn_hermes(profile: Profile, *words: str) -> "subprocess.Popen[bytes]":
    """`hermes WORDS` in that profile, whichever one the user has made their default."""
    environment = environment_for(profile) | {"HERMES_HOME": str(profile.home)}
    if find_spec("hermes_cli"):
        program = [sys.executable, "-P", "-m", "hermes_cli.main"]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    elif on_path := shutil.which("hermes"):
        program = [on_path]
    else:
        raise SuiteError("This needs Hermes's model. Run the same command with: hermes suite")
    return processes.start([*program, "--profile", profile.name, *words], environment)
