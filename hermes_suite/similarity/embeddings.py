"""What a text means, as a vector, from a small model that runs on this machine.

The model and its libraries are optional, and only `download` uses the network.
"""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.dependencies import missing
from ..core.errors import SuiteError
from ..core.paths import typed_path

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Vectors = NDArray[float32]

from typing import NamedTuple

from ..core.command import Call
from ..core.dependencies import has_wheel, install, install_line
from ..core.feature import Setup
from ..core.profile import Profile
from ..core.settings import Setting

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MEGABYTES = 24
WIDTH = 384
LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub", "numpy")
_FILES = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_MOST_TOKENS = 128
_MOST_CHARACTERS = 1500


class Embedder:
    """It knows English, and reads about the first hundred words of a text."""

    def __init__(self, weights: Path, vocabulary: Path) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more would spin between calls, and gain little
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(vocabulary))
        except Exception as error:  # neither library has a kind of its own
            raise SuiteError(f"The model in {vocabulary.parent} is damaged.") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def vector(self, text: str) -> "Vectors":
        """Of length 1, so that a dot product is a cosine."""
        import numpy as np

        readable = text[:_MOST_CHARACTERS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(readable).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean: Any = self._session.run(None, inputs)[0][0].mean(axis=0)
        unit: Vectors = mean / np.linalg.norm(mean)
        return unit

    def vectors(self, texts: Iterable[str]) -> "Vectors":
        """One at a time: in a batch, a quantised model lets each text shift the others."""
        import numpy as np

        return np.array([self.vector(text) for text in texts], dtype=np.float32).reshape(-1, WIDTH)


def embedder(folder: str = "") -> Embedder | None:
    """None until the libraries and the model are there. `folder` replaces the hub's cache."""
    paths = _paths(folder)
    return _loaded(*paths) if paths else None


def is_present(folder: str = "") -> bool:
    return bool(_paths(folder))


def is_whole(folder: str = "") -> bool:
    paths = _paths(folder)
    return bool(paths) and [_digest(path) for path in paths or ()] == list(_FILES.values())


def download() -> None:
    """Into the Hugging Face cache, which all profiles share. It needs no one's account."""
    from huggingface_hub import hf_hub_download

    damaged = is_present()
    try:
        for name in _FILES:
            hf_hub_download(
                REPOSITORY, name, revision=REVISION, force_download=damaged, token=False
            )
    except Exception as error:  # the kinds of the hub and of its HTTP library
        raise SuiteError(
            f"Could not download {REPOSITORY} ({type(error).__name__}). "
            "Check the connection and try again."
        ) from error
    if not is_whole():
        raise SuiteError(f"The download of {REPOSITORY} has the wrong checksum. Try again.")


def downloaded_to() -> Path:
    """By the cache's documented layout, since the hub's look-up is slow to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}", "snapshots", REVISION)


def _paths(folder: str) -> list[Path] | None:
    if missing(LIBRARIES):
        return None
    root = typed_path(Path(), folder) if folder else downloaded_to()
    paths = [root / name for name in _FILES]
    return paths if all(map(Path.is_file, paths)) else None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


_loaded = lru_cache(maxsize=2)(Embedder)


class LocalModel(NamedTuple):
    """`setup` and `check` fit the `Feature` fields. All features share the one download."""

    feature: str
    reason: str
    """A sentence that opens the offer: what the feature gains by the model."""
    folder: Setting[str]
    """Names a copy of the model, in place of the download."""

    @property
    def command(self) -> str:
        return f"hermes suite on {self.feature}"

    def of(self, profile: Profile) -> Embedder | None:
        """A damaged one counts as absent, so that words still match. `check` tells them apart."""
        try:
            return embedder(profile.get(self.folder))
        except SuiteError:
            return None

    def is_present(self, profile: Profile) -> bool:
        """Without loading it."""
        return is_present(profile.get(self.folder))

    def setup(self, call: Call) -> Setup | None:
        libraries = missing(LIBRARIES)
        must_download = not call.profile.get(self.folder) and not is_whole()
        if not all(map(has_wheel, libraries)):
            return None
        steps = []
        if libraries:
            steps.append(f"install its libraries:\n  {install_line(libraries)}")
        if must_download:
            steps.append(f"download {REPOSITORY} ({MEGABYTES} MB) from Hugging Face")

        def carry_out() -> None:
            if libraries:
                call.progress("Installing", None)
                install(call.profile, libraries)
            if must_download and not is_whole():
                call.progress("Downloading", None)
                self._download()

        offer = "\n- ".join([f"{self.reason} Setting it up will:", *steps])
        return Setup(offer, carry_out) if steps else None

    def check(self, call: Call) -> str:
        if is_whole(folder := call.profile.get(self.folder)):
            return f"{REPOSITORY} is in place"
        if not all(map(has_wheel, missing(LIBRARIES))):
            return "it has no build for this system, so only words match"
        if folder and not missing(LIBRARIES):
            raise SuiteError(
                f"{folder} does not hold {REPOSITORY} as the manual describes. "
                f"Correct or remove the setting {self.folder.key}."
            )
        raise SuiteError(f"It is missing or damaged. To fetch it: {self.command}")

    def _download(self) -> None:
        try:
            download()
        except SuiteError as error:
            raise SuiteError(
                f"{error} Until then, {self.feature} only matches words. With no network, name a "
                f"copy of the model in the setting {self.folder.key}."
            ) from error
