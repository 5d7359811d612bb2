"""Starts the worker, keeps it warm between questions, and ends it when it passes a limit."""

import json
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from ....core.command import Progress
from ....core.errors import SuiteError
from ....core.processes import detach, spawn
from .protocol import QUERYING, Limits, WorkerCrashError

_MODULE = "features.data.engine.worker"
_IDLE_SECONDS = 300
_MOST_IDLE = 3
_READING_SECONDS = 3600
_CANCEL_SECONDS = 3
_POLL_SECONDS = 0.02
_LESS = "Filter or aggregate more, or raise the {} setting."

# By cache folder, so that profiles never share a worker.
_idle: dict[str, tuple["_Worker", threading.Timer]] = {}
_idle_lock = threading.Lock()


def ask(request: dict[str, Any], limits: Limits, progress: Progress) -> Any:
    worker = _woken(key := limits["cache"])
    if worker is None or worker.process.poll() is not None:
        worker = _Worker()
    try:
        reply = worker.exchange({**request, "limits": limits}, limits, progress)
    except BaseException:
        worker.stop(_CANCEL_SECONDS if request["do"] == "database" else 0)
        raise
    _rest(key, worker)
    if "crash" in reply:
        raise WorkerCrashError(reply["crash"])
    if "error" in reply:
        raise SuiteError(reply["error"])
    return reply["result"]


def start_detached(request: dict[str, Any], limits: Limits) -> None:
    detach(_MODULE, json.dumps({**request, "limits": limits}))


def release(cache: str) -> None:
    """Ends the idle worker, which holds typed copies open and their rows in memory."""
    if worker := _woken(cache):
        worker.stop()


def _woken(key: str) -> "_Worker | None":
    with _idle_lock:
        worker, timer = _idle.pop(key, (None, None))
    if timer:
        timer.cancel()
    return worker


def _rest(key: str, worker: "_Worker") -> None:
    def retire() -> None:
        with _idle_lock:
            if _idle.get(key) != (worker, timer):
                return
            del _idle[key]
        worker.stop()

    timer = threading.Timer(_IDLE_SECONDS, retire)
    timer.daemon = True
    with _idle_lock:
        spare = [_idle.pop(key)] if key in _idle else []
        spare += [_idle.pop(oldest) for oldest in list(_idle)[: 1 - _MOST_IDLE]]
        _idle[key] = worker, timer
    timer.start()
    for other, its_timer in spare:
        its_timer.cancel()
        other.stop()


class _Worker:
    def __init__(self) -> None:
        self.process = spawn(_MODULE, pipes=True)
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as replies:
            for line in replies:
                self._lines.put(line)
        self._lines.put(b"")

    def exchange(
        self, request: dict[str, Any], limits: Limits, progress: Progress
    ) -> dict[str, Any]:
        assert self.process.stdin
        with suppress(OSError):  # a broken pipe, or EINVAL on Windows: its replies end too
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
        stage, fraction, since = "Starting", None, time.monotonic()
        while True:
            try:
                line = self._lines.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                self._enforce(limits, stage, time.monotonic() - since)
                progress(stage, fraction)
                continue
            if not line:
                raise SuiteError("The query process ended unexpectedly. Run: hermes suite doctor")
            message: dict[str, Any] = json.loads(line)
            if "progress" not in message:
                return message
            if message["progress"][0] != stage:
                since = time.monotonic()
            stage, fraction = message["progress"]

    def _enforce(self, limits: Limits, stage: str, seconds: float) -> None:
        """From outside, because DuckDB's own limits miss work such as repeat('x', 2e9)."""
        import psutil

        if seconds > (allowed := limits["seconds"] if stage == QUERYING else _READING_SECONDS):
            raise SuiteError(f"Stopped after {allowed} s. {_LESS.format('data_seconds')}")
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self.process.pid)
            # In a virtual environment on Windows, python.exe only launches the real one.
            family = [process, *process.children()] if sys.platform == "win32" else [process]
            if sum(member.memory_info().rss for member in family) > limits["memory_mb"] * 10**6:
                raise SuiteError(
                    f"Stopped at {limits['memory_mb']:,} MB of memory. "
                    f"{_LESS.format('data_memory_mb')}"
                )

    def stop(self, seconds: float = 0) -> None:
        """It has `seconds` to cancel a query on a server, which it does when its input ends."""
        assert self.process.stdin
        with suppress(OSError, subprocess.TimeoutExpired):
            self.process.stdin.close()
            self.process.wait(seconds)
        self.process.kill()
        self.process.wait()
