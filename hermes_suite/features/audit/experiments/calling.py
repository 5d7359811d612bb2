"""One call of `generate` or `measure`, each in a sandbox of its own."""

import json
import math
import os
import re
from pathlib import Path
from threading import BoundedSemaphore
from typing import Literal, NamedTuple

import numpy as np

from ....core.text import truncate
from ..sandbox.choosing import libraries
from ..sandbox.running import Sandbox
from .fallbacks import without_fallbacks
from .inside import Arrays, packed, unpacked

Role = Literal["generate", "measure"]

AT_ONCE = min(os.cpu_count() or 1, 4)
_places = BoundedSemaphore(AT_ONCE)  # shared by the claims that are tested side by side


class Scripts(NamedTuple):
    generate: str
    measure: str


class Crash(Exception):
    """A script gave nothing usable. Unlike a result, this may be repaired."""

    def __init__(self, role: Role, what: str, errors: str = "") -> None:
        super().__init__(f"{role} {what}")
        self.role: Role = role
        self.what, self.errors = what, errors
        self.on_claim = False

    @property
    def summary(self) -> str:
        last = truncate(self.errors.strip().rpartition("\n")[2], 200)
        return f"{self} ({last})" if last and self.what == "crashed" else str(self)

    def blinded(self) -> "Crash":
        """With no text of the script's choosing, which could carry the claim's result."""
        lines = re.findall(r'script\.py", line (\d{1,4}),', self.errors)
        kinds = re.findall(r"(?m)^(?:\w+\.)*([A-Za-z]{0,30}Error)\b", self.errors)
        blind = Crash(self.role, self.what, " at line ".join(kinds[-1:] + lines[-1:]))
        blind.on_claim = True
        return blind


def generate(sandbox: Sandbox, scripts: Scripts, seed: int, condition: str) -> Arrays:
    output = _call(
        sandbox, "generate", {"script": scripts.generate, "arguments": [seed, condition]}
    )
    try:
        return unpacked(output)
    except (ValueError, TypeError, OverflowError, RecursionError, SyntaxError):
        raise Crash("generate", "returned no arrays") from None


def measure(sandbox: Sandbox, scripts: Scripts, data: Arrays, order: int) -> float:
    """The script gets the rows in the `order`th shuffle, and nothing else."""
    rows = np.random.RandomState(order).permutation(len(next(iter(data.values()))))
    shuffled = packed({name: array[rows] for name, array in data.items()})
    try:
        output = _call(sandbox, "measure", {"script": without_fallbacks(scripts.measure)}, shuffled)
    except Crash as crash:  # its author has only seen the arrays described
        forms = "; ".join(f"{name}: {a.dtype} {a.shape}" for name, a in data.items())
        raise Crash("measure", crash.what, f"The arrays are {forms}\n{crash.errors}") from None
    try:
        value = float(output)
    except ValueError:
        raise Crash("measure", "returned no number") from None
    if not math.isfinite(value) or abs(value) > 1e150:
        raise Crash("measure", "returned NaN or an infinite number")
    return value


def _call(sandbox: Sandbox, role: Role, task: dict[str, object], data: bytes = b"") -> bytes:
    program = Path(__file__).with_name("inside.py").read_text("utf-8")
    with _places:
        sandbox.check()
        outcome = sandbox.run(program, json.dumps(task).encode() + b"\n" + data, libraries())
    if outcome.failure:
        raise Crash(role, outcome.failure, outcome.errors)
    return outcome.output
