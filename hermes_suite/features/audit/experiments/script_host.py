"""Runs in a sandbox: calls one function of one script. Only its return value comes out."""

import json
import os
import sys
from importlib import import_module
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

import numpy as np

Arrays = dict[str, Any]


def pack(arrays: Arrays) -> bytes:
    """Not npz: this needs no trust to read, and carries nothing but shapes and values."""
    header = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    return b"".join([json.dumps(header).encode(), b"\n", *(a.tobytes() for a in arrays.values())])


def unpack(content: bytes) -> Arrays:
    header, _, body = content.partition(b"\n")
    arrays, offset = {}, 0
    for name, kind, shape in json.loads(header):
        if np.dtype(kind).kind not in "biufc":
            raise ValueError("not numbers")
        array = np.frombuffer(body, kind, int(np.prod(shape)), offset).reshape(shape)
        arrays[str(name)], offset = array.copy(), offset + array.nbytes
    return dict(sorted(arrays.items()))


def _generated(script: Any, seed: int, condition: str) -> bytes:
    arrays = {name: np.asarray(value) for name, value in script.generate(seed, condition).items()}
    for name, array in arrays.items():
        if array.dtype.kind not in "biufc":
            raise TypeError(f"generate must return arrays of numbers, and {name!r} is not one")
    return pack(arrays)


def _measured(script: Any, data: bytes) -> bytes:
    value = script.measure(unpack(data))
    if np.ndim(value) or np.asarray(value).dtype.kind not in "iuf":
        raise TypeError(f"measure must return one number, not {type(value).__name__}")
    return repr(float(value)).encode()


def load_script(source: str) -> ModuleType:
    """From memory, since an old bubblewrap gives no folder to write in."""

    class Loader(SourceFileLoader):
        def get_data(self, path: str) -> bytes:
            return source.encode()

    script = sys.modules["script"] = ModuleType("script")
    script.__loader__ = loader = Loader("script", "script.py")
    # Python's own hook looks for the lines in a file.
    sys.excepthook = lambda *error: import_module("traceback").print_exception(*error)
    loader.exec_module(script)
    return script


def serve_simulation() -> None:
    task, data = json.loads(sys.stdin.buffer.readline()), sys.stdin.buffer.read()
    result = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the script prints is never its result
    script = load_script(task["script"])
    result.write(_measured(script, data) if data else _generated(script, *task["arguments"]))
    result.flush()
    os._exit(0)
