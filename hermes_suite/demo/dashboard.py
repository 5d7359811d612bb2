"""Hermes's own dashboard on a throw-away home, on a free port of the loopback address."""

import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..core.errors import SuiteError
from .hermes import Hermes

_START_SECONDS = 120


@contextmanager
def dashboard(hermes: Hermes, **environment: str) -> Iterator[str]:
    """Yields its address."""
    log = hermes.root / "dashboard.log"
    words = ("dashboard", "--host", "127.0.0.1", "--port", "0", "--no-open", "--skip-build")
    with log.open("wb") as output:
        server = subprocess.Popen(
            hermes.command(*words),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            cwd=hermes.workdir,
            env=hermes.environment | environment,
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not (ready := re.search(rb"READY port=(\d+)\s", said := log.read_bytes())):
            if server.poll() is not None or time.monotonic() > deadline:
                reason = said[-3000:].decode(errors="replace")
                raise SuiteError(f"Hermes's dashboard did not start:\n{reason}")
            time.sleep(0.05)
        yield f"http://127.0.0.1:{int(ready[1])}"
    finally:
        server.kill()
        server.wait()
