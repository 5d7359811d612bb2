"""Which sandbox scripts get here, found by starting one."""

import subprocess
import sys
from importlib.util import find_spec

from ....core.command import Call
from ....core.processes import NO_WINDOW
from ....core.profile import Profile
from ....core.text import truncate
from ..settings import HOST_EXEC, MEMORY_MB, SCRIPT_SECONDS
from . import running
from .interpreter import with_libraries
from .running import NoSandbox, Sandbox, native

_SCIPY = "import scipy.integrate, scipy.optimize, scipy.signal, scipy.stats"


def libraries() -> list[str]:
    return ["numpy", *(["scipy"] if find_spec("scipy") else [])]


def working_sandbox(profile: Profile) -> Sandbox:
    """Raises with the cause if there is none, unless the owner has chosen to do without."""
    sandbox = Sandbox("none", profile.get(SCRIPT_SECONDS), profile.get(MEMORY_MB))
    _compile("import numpy.fft, numpy.linalg, numpy.random")
    try:
        native_one = sandbox._replace(kind=native())
        outcome = native_one.run("import numpy", libraries=["numpy"])
        if outcome.failure:
            said = truncate(outcome.errors.strip().rpartition("\n")[2], 200) or outcome.failure
            raise NoSandbox(f"NumPy does not load in it ({said}). Can every user read its files?")
    except NoSandbox as error:
        if profile.get(HOST_EXEC):
            return sandbox
        raise NoSandbox(f"No sandbox works here, so no experiment can run. {error}") from error
    return native_one


def check(call: Call) -> str:
    """Where the system has no sandbox to mend, that is no fault of the installation."""
    if not (running.NATIVE or call.profile.get(HOST_EXEC)):
        return (
            "this system has none, so audits only check statistics and list claims; WSL 2 has one"
        )
    if (kind := working_sandbox(call.profile).kind) == "none":
        return "none works, and audit_host_exec runs scripts without one"
    return f"{kind} runs scripts with {' and '.join(libraries())}"


def prepare_for(*scripts: str) -> None:
    if any("scipy" in script for script in scripts):
        _compile(_SCIPY)


def _compile(imports: str) -> None:
    """Some installers leave bytecode to the first import. A sandbox cannot store it, and would
    spend seconds of every call on compiling."""
    folders = list(map(str, with_libraries(libraries()).import_path))
    program = f"import sys; sys.path += sys.argv[1:]; {imports}"
    command = [sys.executable, "-IS", "-c", program, *folders]
    subprocess.run(command, capture_output=True, creationflags=NO_WINDOW)
