"""Finds a sandbox that works here, and runs one program in a fresh one."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from ....core.command import Call
from ....core.errors import SuiteError
from ....core.processes import NO_WINDOW
from ....core.profile import Profile
from ....core.text import format_bytes, truncate
from ..settings import HOST_EXEC, MEMORY_MB, SCRIPT_SECONDS
from . import platforms
from .platforms import Interpreter, with_libraries

Kind = Literal["bubblewrap", "sandbox-exec", "none"]

_KINDS: dict[str, Kind] = {"linux": "bubblewrap", "darwin": "sandbox-exec"}
NATIVE: Kind | None = _KINDS.get(sys.platform)
DISK = 64_000_000
MOST_OUTPUT = 20_000_000
_MOST_PRINTED = 1_000_000
_ERRORS_KEPT = 3000
_WALL_PER_CPU = 3  # a busy machine must not fail an honest script
_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


class NoSandbox(SuiteError):
    """The sandbox itself did not start, so nothing is known about the program."""


class Outcome(NamedTuple):
    output: bytes
    errors: str
    failure: str
    """Empty if the program ended well."""


class Sandbox(NamedTuple):
    kind: Kind
    seconds: int = 20
    memory_mb: int = 2000
    check: Callable[[], None] = lambda: None
    """Called while a program runs. Raising ends it."""

    def run(self, program: str, given: bytes = b"", libraries: Sequence[str] = ()) -> Outcome:
        """`program` is Python source, and `given` its standard input."""
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
            stdin, stdout, stderr, call_filter = (
                stack.enter_context(_file_of(content))
                for content in (given, b"", b"", self._call_filter())
            )
            python = with_libraries(libraries)
            command = self._wrapper(python, folder, call_filter) + self._python(python, program)
            streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
            passed = [call_filter.fileno()] if self.kind == "bubblewrap" else []
            home = "/tmp" if self.kind == "bubblewrap" else str(folder)
            with self._process(command, folder, home, pass_fds=passed, **streams) as process:
                failure = self._watch(process, folder, stdout, stderr)
            output, errors = _read(stdout, MOST_OUTPUT), _read(stderr, _ERRORS_KEPT)
        said = errors.decode(errors="replace")
        if not output:
            if not program:
                raise self._not_started(said)
            self.run("", libraries=libraries)  # or did the program take the launcher's mark away?
            failure = failure or "crashed"
        return Outcome(output[1:], said, failure)

    def _call_filter(self) -> bytes:
        return platforms.system_call_filter() if self.kind == "bubblewrap" else b""

    def _wrapper(self, python: Interpreter, folder: Path, call_filter: IO[bytes]) -> list[str]:
        if self.kind == "bubblewrap":
            return platforms.bubblewrap_command(python, DISK, call_filter.fileno())
        return platforms.seatbelt_command(python, folder) if self.kind == "sandbox-exec" else []

    def _python(self, python: Interpreter, program: str) -> list[str]:
        source = Path(__file__).with_name("launcher.py").read_text("utf-8") + program
        limits = self.seconds, self.memory_mb * 1_000_000, DISK
        words = python.executable, "-PSB", "-Xutf8", "-c", source, *limits, *python.import_path
        return list(map(str, words))

    @contextmanager
    def _process(
        self, command: list[str], folder: Path, home: str, **options: Any
    ) -> Iterator["subprocess.Popen[bytes]"]:
        variables = dict.fromkeys(_ONE_THREAD, "1") | {"HOME": home, "TMPDIR": home}
        variables["PYTHONHASHSEED"] = "0"  # or the order of a set would differ in a rerun
        if sys.platform == "win32":
            variables["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=variables,
                start_new_session=True,
                creationflags=NO_WINDOW,
                **options,
            )
        except FileNotFoundError as error:
            raise self._not_started(str(error)) from error
        try:
            yield process
        finally:
            with suppress(OSError):
                if sys.platform != "win32":
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()

    def _watch(
        self, process: "subprocess.Popen[bytes]", folder: Path, stdout: IO[bytes], stderr: IO[bytes]
    ) -> str:
        deadline = time.monotonic() + self.seconds * _WALL_PER_CPU
        while True:
            code = process.poll()
            if _size(stdout) > MOST_OUTPUT or _size(stderr) > _MOST_PRINTED:
                return "gave too much output"
            if code is not None:
                return self._ending(code)
            if time.monotonic() > deadline:
                return f"ran for over {self.seconds * _WALL_PER_CPU} s"
            if self.kind != "bubblewrap" and (excess := self._excess(process.pid, folder)):
                return excess
            self.check()
            time.sleep(0.004)

    def _ending(self, code: int) -> str:
        if sys.platform != "win32" and code in (-signal.SIGXCPU, 128 + signal.SIGXCPU):
            return f"used over {self.seconds} s of CPU time"
        return "crashed" if code else ""

    def _excess(self, pid: int, folder: Path) -> str:
        """What only Linux's sandbox can enforce from within."""
        import psutil

        with suppress(psutil.Error, OSError):
            if psutil.Process(pid).memory_info().rss > self.memory_mb * 1_000_000:
                return f"used over {self.memory_mb:,} MB of memory"
            if sum(path.lstat().st_size for path in folder.rglob("*")) > DISK:
                return f"wrote over {format_bytes(DISK)}"
        return ""

    def _not_started(self, errors: str) -> NoSandbox:
        said = truncate(errors.strip().rpartition("\n")[2], 200)
        if self.kind == "bubblewrap":
            return NoSandbox(platforms.cause(said))
        return NoSandbox(f"The sandbox could not start Python ({said}).")


def native() -> Kind:
    """Raises where the system has none."""
    if not NATIVE:
        raise NoSandbox("There is none for this system. On Windows, run Hermes in WSL 2.")
    return NATIVE


def _file_of(content: bytes) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    file.write(content)
    file.seek(0)
    return file


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _read(file: IO[bytes], last: int) -> bytes:
    file.seek(max(_size(file) - last, 0))
    return file.read(last)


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
    if not (NATIVE or call.profile.get(HOST_EXEC)):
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
