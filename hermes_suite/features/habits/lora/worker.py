"""The trainer's process, as the suite talks to it."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import Any, NamedTuple, Self

from ....core.command import Progress
from ....core.errors import SuiteError
from ....core.processes import NO_WINDOW
from ....core.text import truncate

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LIBRARIES = ("torch>=2.4,<3", "transformers>=4.56,<6", "peft>=0.17,<1")
"""For an environment of their own, so not in `core.dependencies`."""

# Hermes's environment holds the user's keys, and the trainer needs none of them.
_INHERITED = (
    *("PATH", "HOME", "USER", "LANG", "TMP", "TEMP", "SYSTEMROOT", "LOCALAPPDATA", "XDG_CACHE"),
    *("HF_", "CUDA_", "HIP_", "LD_LIBRARY", "OMP_", "PYTORCH_", "SSL_CERT", "REQUESTS_CA"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
)
# Threads that spin while they wait are many times slower on a machine that is in use.
_DEFAULTS = {"OMP_WAIT_POLICY": "PASSIVE", "HF_HUB_DISABLE_TELEMETRY": "1"}


class Trainer(NamedTuple):
    python: str = ""
    model: str = DEFAULT_MODEL


def how_to_install() -> str:
    system, folder, python = "python3", "~/hermes-train", "~/hermes-train/bin/python"
    if sys.platform == "win32":  # whose shells do not all know ~
        system, folder, python = "python", "hermes-train", r".\hermes-train\Scripts\python.exe"
    libraries = " ".join(f'"{library}"' for library in LIBRARIES)
    return (
        f"Training needs an environment of its own:\n  {system} -m venv {folder}\n"
        f"  {python} -m pip install {libraries}\n  hermes suite habits train --python {python}"
    )


def existing_python(path: str) -> str:
    """On Windows, people leave out the .exe."""
    if found := next(filter(os.path.isfile, (path, f"{path}.exe") if path else ()), ""):
        return found
    cause = f"There is no Python at {path}. " if path else ""
    raise SuiteError(cause + how_to_install())


class Worker:
    """Takes one order at a time."""

    def __init__(self, trainer: Trainer, may_download: bool = False) -> None:
        variables = {k: v for k, v in os.environ.items() if k.upper().startswith(_INHERITED)}
        if not may_download:  # the libraries ask the hub even about a model that is here
            variables["HF_HUB_OFFLINE"] = "1"
            variables.pop("HF_TOKEN", None)  # which may be Hermes's own
        self._process = subprocess.Popen(
            [
                existing_python(trainer.python),
                "-I",
                Path(__file__).with_name("trainer.py"),
                trainer.model,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=_DEFAULTS | variables,
            start_new_session=True,  # Ctrl-C is for Hermes to interpret
            creationflags=NO_WINDOW,
        )
        self._replies = Queue[dict[str, Any]]()
        Thread(target=self._listen, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        assert self._process.stdin
        self._process.kill()
        with suppress(OSError):
            self._process.stdin.close()
        self._process.wait()

    def ask(self, order: str, progress: Progress = lambda *_: None, /, **arguments: object) -> Any:
        """`progress` is also told while nothing happens, so that it can end the wait by raising."""
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it has ended, and its last words say why
            self._process.stdin.write(json.dumps([order, arguments]).encode() + b"\n")
            self._process.stdin.flush()
        reply: dict[str, Any] = {"doing": "Working", "fraction": None}
        while "doing" in reply:
            progress(reply["doing"], reply["fraction"])
            with suppress(Empty):
                reply = self._replies.get(timeout=1)
        if "result" in reply:
            return reply["result"]
        self._replies.put(reply)  # for any later order
        cause = truncate(reply["error"], 300)
        advice = how_to_install() if "ModuleNotFound" in cause else "Put that right and try again."
        raise SuiteError(f"The local model failed ({cause}). {advice}")

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValueError):
                    if isinstance(reply := json.loads(line), dict):
                        self._replies.put(reply)
        self._replies.put({"error": f"its process ended with code {self._process.wait()}"})
